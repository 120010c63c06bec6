// The page's board in its worker, and the record from which it can be made again: after a reload, a crash or a lost GPU.
//
// The record has the board's source, and the strokes and generations since. Both are quick to add to. Now and then a
// copy of the board becomes the source, so that little has to be done again. The largest boards are never copied.

import { BoardWorker, WorkerFailure } from "./board_worker.js";
import { showMessage, showNotes } from "./dom.js";
import { headerFor } from "./protocol.js";
import { becomesTheEarlierBoard, engineFor, keepingInterval, withItsSeed } from "./records.js";
import * as store from "./store.js";

/** @import {AnotherBoard, Blocks, Board, Frame, FrameRequest, NewBoard, Work} from "./protocol.js" */
/** @import {KeptBoard, TabRecord} from "./store.js" */
/** @typedef {{choices: string[], board: Board | null, soupSeed: string | null, generations: number | null, auto: number | null}} Opened */

/**
 * A copy is made when doing the steps again would take at least so many milliseconds, and so many times as long as the last
 * copy took. A copy holds up a run, so there it is rarer.
 */
const COPY_WHEN_PAUSED = { milliseconds: 200, timesACopy: 1 };
const COPY_IN_A_RUN = { milliseconds: 3000, timesACopy: 50 };
/** A grid of more cells than this is never copied. */
const MAX_COPIED_AREA = 2 ** 26;
const COPY_NAME = "copy.tlife";
/** A first screen that was sized for a GPU would crawl on the CPU, so this takes its place. @type {KeptBoard} */
const FIRST_SCREEN_WITH_NO_GPU = { source: { settings: [["size", "2048"], ["seed", "1"]] }, steps: [], recipe: undefined };

export class BoardKeeper {
  worker = new BoardWorker();
  /** @type {TabRecord | undefined} */
  record;
  /** @type {Board | undefined} */
  board;
  /** A board that the page has yet to be told of. @type {AnotherBoard | undefined} */
  #news;
  /** What the page has yet to do to the board. It is kept too. @type {Work[]} */
  #plan = [];
  /** Why no GPU is to be used, once one has failed. */
  #gpuFailure = "";
  #keptAt = 0;
  /** How long the steps since the last copy have taken, and how long that copy took. */
  #steppingMilliseconds = 0;
  #copyMilliseconds = 0;
  /** While a board is being made again: all of it, and how many generations and commands it still lacks. @type {{whole: KeptBoard, lacking: number} | undefined} */
  #restoring;
  #hasUnkeptSteps = false;
  #hasFailedToKeep = false;

  /**
   * Puts a new board in this one's place, if the request describes one.
   * @param {NewBoard} source
   * @returns {Promise<Opened>}
   */
  async open(source, isFirstScreen = false) {
    const opened = await this.#openInWorker(source);
    const { board } = opened;
    if (!board) return opened;
    const old = this.record;
    const canBeUndone = this.board?.hasHistory && board.hasHistory && this.#plan.length === 0;
    const earlier = old && becomesTheEarlierBoard(old, Boolean(canBeUndone)) ? this.#wholeBoard(old.board) : old?.earlier;
    this.record = { board: { ...withItsSeed(source, opened.soupSeed), steps: [], isFirstScreen }, earlier };
    this.#tellOf(board, [], false);
    this.#keep();
    return opened;
  }

  /**
   * Makes a kept board again, in place of this one.
   * @param {TabRecord} record
   */
  async restore({ board: kept, earlier }, isSameBoard = false) {
    const board = /** @type {Board} */ ((await this.#openInWorker(kept.source)).board);
    this.record = { board: { ...kept, steps: [] }, earlier };
    this.#tellOf(board, structuredClone(kept.steps), isSameBoard);
    this.#restoring = { whole: kept, lacking: kept.steps.reduce((sum, work) => sum + (work.generations ?? 1), 0) };
    return board;
  }

  /** Exchanges this board and the earlier one. */
  async bringBackEarlier() {
    if (!this.record?.earlier) return;
    await this.restore({ board: this.record.earlier, earlier: this.#wholeBoard(this.record.board) });
    this.#keep();
  }

  /**
   * Has the page step the board that has just been opened or restored.
   * @param {number} generations
   */
  planGenerations(generations) {
    this.#plan.push({ generations });
    this.#keep();
  }

  /**
   * Has the page run the board that has just been opened.
   * @param {import("./protocol.js").BoardPace} pace
   */
  runAt(pace) {
    if (this.#news) this.#news.pace = pace;
  }

  /** The board that was last opened or restored, for a page that is starting. */
  takeNews() {
    const news = this.#news;
    this.#news = undefined;
    return news;
  }

  /**
   * @param {FrameRequest & Blocks} request
   * @returns {Promise<Frame | AnotherBoard>}
   */
  async askForFrame(request) {
    const beginsToStep = Boolean(request.generations) && !this.worker.failure;
    try {
      return this.takeNews() ?? (await this.#frameFromWorker(request));
    } catch (error) {
      if (!(error instanceof WorkerFailure)) throw error;
      await this.#recover(error, beginsToStep);
      return /** @type {AnotherBoard} */ (this.takeNews());
    }
  }

  /** @param {FrameRequest & Blocks} request */
  async #frameFromWorker(request) {
    const record = this.record;
    const began = performance.now();
    const reply = await this.worker.askForFrame(request);
    // A board that was opened meanwhile has a record of its own.
    if (record !== this.record) return this.takeNews() ?? reply;
    if ("board" in reply) this.board = reply.board;
    if (request.generations) this.#steppingMilliseconds += performance.now() - began;
    const isPlanned = request.action === undefined;
    const stepped = "stepped" in reply ? reply.stepped : 0;
    if (this.#restoring && isPlanned) this.#restoring.lacking -= request.command ? 1 : stepped;
    if (request.command) await this.#noteCommand(request.command);
    this.noteGenerations(stepped);
    return reply;
  }

  /** @param {import("./protocol.js").Command} command */
  async #noteCommand(command) {
    const kept = /** @type {TabRecord} */ (this.record).board;
    Object.assign(kept, { recipe: undefined, isEdited: true, isFirstScreen: false });
    this.#keptAt = -Infinity;
    this.#hasUnkeptSteps = true;
    // Going back needs the board's past, which a board that is made again does not have.
    const canBeDoneAgain = command === "clear" || typeof command === "object";
    if (canBeDoneAgain) kept.steps.push({ command });
    else await this.#copy();
  }

  /** @param {number} generations */
  noteGenerations(generations) {
    if (generations === 0 || !this.record) return;
    const { steps } = this.record.board;
    const last = steps.at(-1);
    if (last?.generations && Number.isSafeInteger(last.generations + generations)) last.generations += generations;
    else steps.push({ generations });
    this.#hasUnkeptSteps = true;
  }

  /**
   * Writes the record, if that is due.
   * @param {{plan: Work[], isRunning: boolean}} state
   */
  async keepIfDue({ plan, isRunning }) {
    this.#hasUnkeptSteps ||= plan.length !== this.#plan.length;
    this.#plan = plan;
    if (plan.length === 0) this.#endRestoring();
    const isStepping = isRunning || plan.length > 0;
    const isTooSoon = isStepping && performance.now() < this.#keptAt + keepingInterval(this.record);
    if (this.#hasUnkeptSteps && !isTooSoon) this.#keep();

    const { milliseconds, timesACopy } = isStepping ? COPY_IN_A_RUN : COPY_WHEN_PAUSED;
    const [, , width, height] = this.board?.grid ?? [0, 0, 0, 0];
    const isWorthACopy = this.#steppingMilliseconds >= Math.max(milliseconds, timesACopy * this.#copyMilliseconds);
    if (!isWorthACopy || width * height > MAX_COPIED_AREA) return;
    // If that fails, the record is still whole, and the next frame meets the same failure.
    await this.#copy().then(() => this.#keep(), () => {});
  }

  /** If the visitor has stopped a board on its way back, the whole of it becomes the earlier board. */
  #endRestoring() {
    const restoring = this.#restoring;
    this.#restoring = undefined;
    if (!this.record || !restoring || restoring.lacking <= 0) return;
    if (!becomesTheEarlierBoard({ ...this.record, board: restoring.whole }, false)) return;
    this.record.earlier = restoring.whole;
    showNotes(["The board was on its way back to where you left it. The button Earlier board takes it the whole way."]);
  }

  /** Makes a copy of the board the record's source. */
  async #copy() {
    const record = /** @type {TabRecord} */ (this.record);
    const began = performance.now();
    this.#steppingMilliseconds = 0;
    const { bytes } = await this.worker.ask({ file: "tlife" });
    // The worker answers in order, so every step that has been noted by now is in the copy.
    const settings = engineFor(record.board.source.settings, this.board);
    Object.assign(record.board, { source: { settings, files: [{ name: COPY_NAME, bytes }] }, steps: [] });
    this.#copyMilliseconds = performance.now() - began;
  }

  #keep() {
    if (!this.record) return;
    this.#keptAt = performance.now();
    this.#hasUnkeptSteps = false;
    store.keep({ ...this.record, board: this.#wholeBoard(this.record.board) }).catch((error) => {
      if (!this.#hasFailedToKeep) showMessage(`This browser cannot keep the board (${error?.name}), so a reload will lose it. Download it instead.`);
      this.#hasFailedToKeep = true;
    });
  }

  /**
   * @param {KeptBoard} kept
   * @returns {KeptBoard} With the steps that are still planned.
   */
  #wholeBoard(kept) {
    return { ...kept, facts: this.board?.facts ?? kept.facts, steps: structuredClone([...kept.steps, ...this.#plan]) };
  }

  /**
   * Makes the board again in a new worker, with no GPU if one may be at fault.
   * @param {WorkerFailure} failure
   * @param {boolean} wasStepping Whether the worker failed in the middle of a run.
   */
  async #recover(failure, wasStepping) {
    const blamesGpu = failure.isTheGpus || this.board?.isOnGpu;
    this.#restartWorker(blamesGpu ? failure.message : "");
    if (!this.record) return;
    const kept = this.#wholeBoard(this.record.board);
    if (blamesGpu && kept.isFirstScreen) Object.assign(kept, FIRST_SCREEN_WITH_NO_GPU);
    // The last run may be what used up the memory, and would do so again.
    const dropsLastRun = wasStepping && !blamesGpu;
    while (dropsLastRun && kept.steps.at(-1)?.generations) kept.steps.pop();
    const board = await this.restore({ ...this.record, board: kept }, blamesGpu && !kept.isFirstScreen);
    if (!blamesGpu) board.notes.push(`teralife has failed (${failure.message}), so the board has been made again${dropsLastRun ? " without its last run" : ""}`);
    const isFromACopy = kept.source.files?.[0]?.name === COPY_NAME;
    if (failure.isAWrongCell && isFromACopy) board.notes.push("the generations that this GPU stepped before may be wrong too");
  }

  /** Starts a new worker, with no board, if the last has failed. */
  replaceFailedWorker() {
    if (this.worker.failure) this.#restartWorker("");
  }

  /** @param {string} gpuFailure */
  #restartWorker(gpuFailure) {
    this.worker.end();
    this.worker = new BoardWorker();
    this.board = undefined;
    this.#gpuFailure ||= gpuFailure;
    if (this.#gpuFailure) this.worker.ask({ giveUpGpu: this.#gpuFailure }).catch(() => {});
  }

  /**
   * If the GPU fails at it, the board is made on the CPU.
   * @param {NewBoard} source
   * @returns {Promise<Opened>}
   */
  async #openInWorker(source) {
    const open = async () => (await this.worker.ask({ open: headerFor(source) }, { files: source.files })).header;
    try {
      return await open();
    } catch (error) {
      if (!(error instanceof WorkerFailure && error.isTheGpus)) throw error;
      this.#restartWorker(error.message);
      // If this is refused too, the next frame meets the failure, and makes the old board again.
      return open().catch((refusal) => {
        this.worker.end(error);
        throw refusal;
      });
    }
  }

  /** @type {(board: Board, plan: Work[], isInherited: boolean) => void} */
  #tellOf(board, plan, isInherited) {
    this.board = board;
    this.#plan = plan;
    this.#restoring = undefined;
    this.#steppingMilliseconds = 0;
    this.#copyMilliseconds = 0;
    this.#news = { board, isDone: false, isInherited, plan };
  }
}
