// What goes into a tab's record, and how often it is written.

/** @import {Board, NewBoard, Settings} from "./protocol.js" */
/** @import {KeptBoard, TabRecord} from "./store.js" */

/** A run's record is written this often, or less often if its files would pass this rate. */
const KEEP_MILLISECONDS = 1000;
const KEPT_BYTES_A_MILLISECOND = 2000;

/**
 * Whether a board that is being replaced is to be kept, in place of the one that is kept now. Undo does not outlast a
 * reload, so the visitor's own work always is.
 * @param {TabRecord} record
 * @param {boolean} canBeUndone
 */
export function becomesTheEarlierBoard({ board, earlier }, canBeUndone) {
  return board.isEdited || !(canBeUndone || board.isFirstScreen || earlier?.isEdited);
}

/**
 * The least time between two writings of a run's record.
 * @param {TabRecord | undefined} record
 */
export function keepingInterval(record) {
  const files = [record?.board, record?.earlier].flatMap((kept) => kept?.source.files ?? []);
  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 0);
  return Math.max(KEEP_MILLISECONDS, bytes / KEPT_BYTES_A_MILLISECOND);
}

/**
 * A soup's source needs its seed to give the same cells again.
 * @param {NewBoard} source
 * @param {string | null} soupSeed
 * @returns {Pick<KeptBoard, "source" | "recipe">}
 */
export function withItsSeed(source, soupSeed) {
  const settings = source.settings.filter(([name, value]) => value.trim() && !["generation", "auto"].includes(name));
  if (soupSeed === null) return { source: { ...source, settings } };
  /** @type {Settings} */
  const seeded = [...settings.filter(([name]) => name !== "seed"), ["seed", soupSeed]];
  return { source: { ...source, settings: seeded }, recipe: source.files?.length ? undefined : seeded };
}

/**
 * The settings for a copy of a board. It needs only the engine, and undo may have brought back a grid that cannot have that.
 * @param {Settings} settings
 * @param {Board | undefined} board
 */
export function engineFor(settings, board) {
  return settings.filter(([name, value]) => name === "engine" && value === board?.engine);
}
