// The loop that fetches frames.
//
// One request is under way at a time, and each asks for the view as it is then. So a slow host or a large board gives
// fewer frames, and never a backlog. Each request also carries some work. That is the first of these that there is:
//
// 1. the next of the visitor's *actions*, such as a stroke or a step;
// 2. the next part of the *plan*, which takes a new board to where its link or its last visit had it;
// 3. the generations that a run is due.

import { showMessage } from "./dom.js";
import { host } from "./host.js";
import { Pace } from "./pace.js";
import { NoReply } from "./protocol.js";
import { chosenSpeed, frameExtras } from "./settings.js";

/** @import {AnotherBoard, Board, BoardPace, Frame, Opening, Work} from "./protocol.js" */

/** The longest that a run steps between frames. A picture from the GPU is quick to make, so it can come more often. */
const RUN_MILLISECONDS = 80;
const RUN_MILLISECONDS_ON_GPU = 20;
/** An action that got no reply is sent again after this long. */
const RETRY_MILLISECONDS = 1000;

/** @typedef {Work & {id: number}} Action The host does each action once, however often it is sent. */
/**
 * @typedef {object} Listener
 * @property {(board: Board, keepsPlace: boolean) => void} onBoard
 * @property {(frame: Frame) => void} onFrame
 * @property {() => void} onChange Is called whenever the loop's state may have changed.
 */

const newId = () => crypto.getRandomValues(new Uint32Array(1))[0];
/** @param {Work | undefined} work */
const strokeOf = (work) => (typeof work?.command === "object" ? work.command.stroke : undefined);

export class FrameLoop {
  /** @type {Frame | undefined} */
  latestFrame;
  /** The actions that the host has yet to answer, in order. @type {Action[]} */
  #actions = [];
  /** Whether the next generations belong to a run that is under way, which undo takes back as a whole. */
  #continuesRun = false;
  /** Whether the view or the controls have changed since the last request. */
  #needsFrame = false;
  /** The loop of `#fetchFrames`, while there is one. @type {Promise<void> | undefined} */
  #fetching;

  /**
   * @param {import("./view.js").View} view
   * @param {Opening} opening
   * @param {Listener} listener
   */
  constructor(view, { catalogue, pace, plan }, listener) {
    this.view = view;
    this.listener = listener;
    this.pace = new Pace(catalogue.mostGenerations);
    /** The board's own pace, until the slider is moved or the board is replaced. @type {BoardPace | undefined} */
    this.boardPace = pace;
    this.isRunning = pace !== undefined;
    this.plan = plan;
  }

  get hasUnsentStrokes() {
    return this.#actions.some(strokeOf);
  }

  /**
   * Runs or pauses. Either way, the rest of any plan is given up.
   * @param {boolean} runs
   */
  setRunning(runs) {
    this.plan = [];
    this.isRunning = runs;
    this.#continuesRun = false;
    this.pace.restart();
    showMessage("");
    return this.refresh();
  }

  /**
   * Queues an action. Any action but a stroke pauses the run.
   * @param {Work} work
   */
  send(work) {
    this.#actions.push({ ...work, id: newId() });
    showMessage("");
    void (strokeOf(work) ? this.refresh() : this.setRunning(false));
  }

  /** Asks for a new frame. The promise settles when there is nothing more to fetch. */
  refresh() {
    this.#needsFrame = true;
    this.listener.onChange();
    this.#fetching ??= this.#fetchFrames();
    return this.#fetching;
  }

  /** Fetches frames for as long as there is anything new to show. */
  async #fetchFrames() {
    let screenIsReady = new Promise(requestAnimationFrame);
    while (this.#needsFrame || this.isRunning || this.#actions.length > 0 || this.plan.length > 0) {
      await screenIsReady;
      // This wait goes on beside the request, so a request that takes longer than a frame is followed at once by the next.
      screenIsReady = new Promise(requestAnimationFrame);
      const work = this.#actions.at(0) ?? this.plan.at(0);
      const generations = work ? (work.generations ?? 0) : this.#takeDueGenerations();
      if (!this.#needsFrame && generations === 0 && !work) continue;
      this.#needsFrame = false;
      await this.#fetchFrame(work, generations).catch((error) => this.#recover(error, work));
      this.listener.onChange();
    }
    this.#fetching = undefined;
  }

  #takeDueGenerations() {
    if (!this.isRunning) return 0;
    return this.pace.takeDue(this.boardPace ?? { rate: chosenSpeed(), batch: 1 }, this.view.board.grid !== null);
  }

  /**
   * @param {(Work & {id?: number}) | undefined} work There is none in a run.
   * @param {number} generations
   */
  async #fetchFrame(work, generations) {
    const { view } = this;
    const blocks = view.blocks();
    const isAction = work?.id !== undefined;
    const continues = this.#continuesRun && !isAction;
    // Undo takes back a run as a whole, but an action in the middle of a run by itself.
    this.#continuesRun = !isAction && !work?.command && (continues || generations > 0);
    const runMilliseconds = view.getsPictures() ? RUN_MILLISECONDS_ON_GPU : RUN_MILLISECONDS;
    const request = { board: view.board.id, action: work?.id, command: work?.command, generations, continues };
    const reply = await host.askForFrame({ ...request, ...blocks, ...frameExtras(view), milliseconds: work ? undefined : runMilliseconds });
    if ("board" in reply) return this.#changeBoard(reply, work);

    if (work) this.#countAsDone(work, reply.stepped);
    else if (generations > 0) this.pace.adapt(generations, reply.stepped);
    if (reply.limit) {
      this.#stopAfter(work);
      showMessage(reply.limit);
    }
    this.latestFrame = reply;
    view.show(reply, blocks);
    if (work && !isAction) view.follow(reply.bounds);
    this.listener.onFrame(reply);
    host.afterFrame({ frame: reply, plan: this.plan, isRunning: this.isRunning });
  }

  /**
   * @param {Work & {id?: number}} work
   * @param {number} stepped
   */
  #countAsDone(work, stepped) {
    if (work.command || stepped >= work.generations) return this.#forget(work);
    work.generations -= stepped;
    // What is left of an action is a new one.
    if (work.id !== undefined) work.id = newId();
  }

  /**
   * Forgets work that needs no more sending.
   * @param {Work | undefined} work
   */
  #forget(work) {
    this.#actions = this.#actions.filter((other) => other !== work);
    this.plan = this.plan.filter((other) => other !== work);
    const stroke = strokeOf(work);
    if (stroke) this.view.pendingStrokes.delete(stroke.cells);
  }

  /** @param {Work | undefined} work What the host could not do. */
  #stopAfter(work) {
    this.#forget(work);
    this.plan = [];
    this.isRunning = false;
  }

  /**
   * Pauses after a failure. An action that was refused is dropped, and one that got no reply stays to be sent again.
   * @param {Error} error
   * @param {Work | undefined} work
   */
  async #recover(error, work) {
    if (error instanceof NoReply) {
      this.isRunning = false;
      this.listener.onChange();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      return;
    }
    this.#stopAfter(work);
    this.view.draw();
    showMessage(error.message);
  }

  /**
   * Takes up a board that is new to the page. There are three ways to get one.
   * @param {AnotherBoard} reply
   * @param {Work | undefined} sent
   */
  #changeBoard({ board, isDone, isInherited, plan, pace }, sent) {
    if (isDone) {
      // This page's own work has replaced the board, so the work after it is meant for the new one.
      this.#forget(sent);
    } else if (!isInherited) {
      // A form or another tab has replaced the board. Of the actions that wait, only undo and redo still make sense.
      if (this.hasUnsentStrokes) showMessage("The board was replaced before your last strokes reached it.");
      const isUndoOrRedo = (/** @type {Action} */ action) => action.command === "undo" || action.command === "redo";
      this.#actions.filter((action) => action === sent || !isUndoOrRedo(action)).forEach((action) => this.#forget(action));
      this.#stopAfter(undefined);
    }
    // An inherited board is the same one with a new ID, after its host has been restarted.
    const isSameBoard = isDone ? sent?.command === "clear" : isInherited;
    if (!isSameBoard) this.boardPace = undefined;
    if (plan) this.plan = plan;
    if (pace) Object.assign(this, { boardPace: pace, isRunning: true });
    this.latestFrame = undefined;
    this.listener.onBoard(board, isSameBoard);
  }
}
