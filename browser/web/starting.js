// Decides which board the page starts with: the address's, the one that was kept, or else a running soup.

import { Refusal, paceOfAddress } from "./protocol.js";
import { DAMAGED_LINK, boardInAddress } from "./sharing.js";
import { PACES, invitationTo, measureSides, openSoup } from "./soups.js";
import * as store from "./store.js";

/** @import {BoardKeeper, Opened} from "./board_keeper.js" */
/** @import {AnotherBoard, Opening, Reason} from "./protocol.js" */

const REPLACED_NOTE = "this link has replaced the board that you had; the button Earlier board brings that one back";

/** The engine that the address names, for the soups that the site offers. */
export const askedEngine = ["gpu", "cpu"].find((name) => name === new URLSearchParams(location.search).get("engine")) ?? "auto";

/**
 * @param {BoardKeeper} keeper
 * @returns {Promise<Opening>}
 */
export async function start(keeper) {
  const { header: catalogue } = await keeper.worker.ask("catalogue");
  // With no database, the page still works, and says so when it first fails to keep the board.
  const { record, isThisTabs } = await store.load().catch(() => ({ record: undefined, isThisTabs: false }));
  keeper.record = record;

  /** @type {Reason[]} */
  const reasons = [];
  const { address, opened } = await followAddress(keeper, reasons);
  if (opened?.board && record?.board.isEdited && isThisTabs) opened.board.notes.push(REPLACED_NOTE);
  const wantsKeptBoard = record && (isThisTabs || !record.board.isFirstScreen);
  if (!keeper.board && wantsKeptBoard) await restoreUnlessItFails(keeper, record);
  if (!keeper.board) await openFirstScreen(keeper);

  if (opened?.generations) keeper.planGenerations(opened.generations);
  const { board, plan = [] } = /** @type {AnotherBoard} */ (keeper.takeNews());
  const isFirstScreen = keeper.record?.board.isFirstScreen;
  const asksForSteps = typeof opened?.generations === "number";
  let pace = isFirstScreen && !asksForSteps ? PACES.smooth : undefined;
  if (typeof opened?.auto === "number") pace = paceOfAddress(opened.auto, opened.generations);
  const invitation = isFirstScreen && board.grid ? invitationTo(board.grid) : undefined;
  return { catalogue, board, pace, plan, reasons, address, invitation };
}

/**
 * @param {BoardKeeper} keeper
 * @param {Reason[]} reasons It gets those for which the address is refused.
 * @returns {Promise<{address: Opening["address"], opened?: Opened}>}
 */
async function followAddress(keeper, reasons) {
  /** @type {Opening["address"]} */
  let address = [];
  let hasBoard = false;
  try {
    const source = boardInAddress();
    address = source.settings;
    hasBoard = Boolean(source.files?.length);
    return { address, opened: await keeper.open(source) };
  } catch (error) {
    /** @param {Reason} reason */
    const reworded = (reason) => (hasBoard && reason.field === "pattern" ? { why: `${DAMAGED_LINK} (${reason.why})` } : reason);
    if (error instanceof Refusal) reasons.push(...error.reasons.map(reworded));
    else reasons.push({ why: /** @type {Error} */ (error).message });
    keeper.replaceFailedWorker();
    return { address };
  }
}

/**
 * A board that cannot be made again, as for want of memory, stays in the record as the earlier one.
 * @param {BoardKeeper} keeper
 * @param {store.TabRecord} record
 */
async function restoreUnlessItFails(keeper, record) {
  try {
    await keeper.restore(record);
  } catch (error) {
    keeper.replaceFailedWorker();
    await openFirstScreen(keeper);
    keeper.board?.notes.push(`your last board could not be opened: ${/** @type {Error} */ (error).message}. Earlier board tries it again`);
  }
}

/** @param {BoardKeeper} keeper */
async function openFirstScreen(keeper) {
  const { smooth } = await measureSides(keeper, askedEngine);
  await openSoup(keeper, { side: smooth, engine: askedEngine, isFirstScreen: true });
}
