// <tera-life>, a small player for the pattern whose text it encloses.
//
// All the players of a page share one worker. A player does nothing until it comes into sight, and rests while it is out
// of sight.

import { BoardWorker, WorkerFailure } from "./board_worker.js";
import { asSentence, withText } from "./dom.js";
import { Pace } from "./pace.js";
import { Pointers } from "./pointers.js";
import { headerFor } from "./protocol.js";
import { linkWith } from "./sharing.js";
import { View } from "./view.js";
import { viewerSettings, withoutCommands } from "./viewer_commands.js";

/** @import {Board, Frame} from "./protocol.js" */

/** The longest that one player steps before the next has its turn. */
const TURN_MILLISECONDS = 20;
const ZOOM_FACTOR = 1.5;

/** A player needs its size before it can tell whether it is in sight, so its style comes first. */
const STYLE = await new CSSStyleSheet().replace(await (await fetch(new URL("player.css", import.meta.url))).text());

/** @type {BoardWorker | undefined} */
let sharedWorker;
/** Each player keeps its board in a slot of the worker. Slot 0 is for the site's own page. */
let lastSlot = 0;

function worker() {
  if (!sharedWorker || sharedWorker.failure) sharedWorker = new BoardWorker();
  return sharedWorker;
}

const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) /** @type {Player} */ (target).setInSight(isIntersecting);
});

class Player extends HTMLElement {
  #slot = ++lastSlot;
  #parts = makeParts(this.attachShadow({ mode: "open" }));
  #settings = viewerSettings("");
  #pace = new Pace(Number.MAX_SAFE_INTEGER);
  /** @type {View | undefined} */
  #view;
  /** @type {Frame | undefined} */
  #frame;
  /** The worker that has this player's board. There is none until it is opened, or when it is to start again. @type {BoardWorker | undefined} */
  #worker;
  /** The generations since the pattern was opened. */
  #stepped = 0;
  /** The generations that the Step button has asked for. */
  #owed = 0;
  #isRunning = false;
  #isInSight = false;
  #isFetching = false;
  #needsFrame = true;

  constructor() {
    super();
    /** @type {Record<string, () => void>} */
    const clicks = {
      run: () => this.#setRunning(!this.#isRunning),
      step: () => {
        this.#owed += this.#settings.step;
        this.#setRunning(false);
      },
      reset: () => {
        this.#worker = undefined;
        this.#setRunning(false);
      },
      zoomOut: () => this.#view?.zoomAndPan(1 / ZOOM_FACTOR),
      zoomIn: () => this.#view?.zoomAndPan(ZOOM_FACTOR),
      fit: () => this.#view?.fit(this.#view.board.grid ?? this.#frame?.bounds ?? null),
    };
    for (const [name, button] of Object.entries(this.#parts.buttons)) button.addEventListener("click", clicks[name]);
  }

  connectedCallback() {
    // Until the document has been read, the element's text may not all be there.
    if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => sight.observe(this));
    else sight.observe(this);
  }

  disconnectedCallback() {
    sight.unobserve(this);
    this.#isInSight = false;
    this.#worker?.ask("close", { slot: this.#slot }).catch(() => {});
    this.#worker = undefined;
  }

  /** @param {boolean} isInSight */
  setInSight(isInSight) {
    this.#isInSight = isInSight;
    this.#pace.restart();
    this.#refresh();
  }

  /** @param {boolean} runs */
  #setRunning(runs) {
    this.#isRunning = runs;
    this.#parts.buttons.run.textContent = runs ? "Pause" : "Run";
    this.#pace.restart();
    this.#refresh();
  }

  #refresh() {
    this.#needsFrame = true;
    if (!this.#isFetching) void this.#fetchFrames();
  }

  async #fetchFrames() {
    this.#isFetching = true;
    try {
      while (this.#isInSight && (this.#needsFrame || this.#isRunning || this.#owed > 0)) {
        await new Promise(requestAnimationFrame);
        await this.#fetchFrame();
      }
    } catch (error) {
      if (error instanceof WorkerFailure) this.#worker = undefined;
      this.#stop(/** @type {Error} */ (error).message);
    }
    this.#isFetching = false;
  }

  async #fetchFrame() {
    const { gps, step, loop = Infinity } = this.#settings;
    const due = this.#owed || (this.#isRunning ? this.#pace.takeDue({ rate: gps * step, batch: step }, false) : 0);
    if (due === 0 && !this.#needsFrame) return;
    // The generation at which it loops is shown as the start.
    const startsAgain = !this.#worker || this.#worker.failure || this.#stepped + due >= loop;
    if (startsAgain) await this.#open();
    this.#needsFrame = false;
    const view = /** @type {View} */ (this.#view);
    const blocks = view.blocks();
    const generations = startsAgain ? 0 : due;
    const request = { board: view.board.id, generations, continues: true, milliseconds: TURN_MILLISECONDS, ...blocks };
    const frame = /** @type {Frame} */ (await worker().askForFrame(request, this.#slot));
    if (generations > 0) this.#pace.adapt(generations, frame.stepped);
    this.#stepped += frame.stepped;
    this.#owed = startsAgain ? 0 : Math.max(this.#owed - frame.stepped, 0);
    this.#frame = frame;
    view.show(frame, blocks);
    this.#parts.status.textContent = `gen ${frame.generation}`;
    if (frame.limit) this.#stop(frame.limit);
  }

  /** Opens the pattern at its first generation. */
  async #open() {
    const text = patternIn(this);
    if (!text) throw new Error("this <tera-life> has no pattern in it");
    const opener = worker();
    const settings = headerFor({ settings: [["start_with", "pattern"], ["pattern", text]] });
    void opener.ask("close", { slot: this.#slot }).catch(() => {});
    /** @type {Board} */
    const board = (await opener.ask({ open: settings }, { slot: this.#slot })).header.board;
    this.#worker = opener;
    this.#stepped = 0;
    this.#parts.error.hidden = true;
    if (this.#view) this.#view.board = board;
    else this.#showFirst(board, text);
  }

  /**
   * @param {Board} board
   * @param {string} text
   */
  #showFirst(board, text) {
    const { canvas, name, comments, link } = this.#parts;
    name.textContent = board.name ?? "";
    comments.textContent = board.comments.map(withoutCommands).join(" ").trim();
    link.href = linkWith([["pattern", text]]);

    const { scale, x, y, hasGrid, startsRunning } = (this.#settings = viewerSettings(text));
    const view = (this.#view = new View(canvas, board, () => this.#refresh()));
    new Pointers(view);
    view.showsGridLines = hasGrid;
    view.open(board, true);
    view.fit(board.bounds);
    if (scale !== undefined || x !== undefined || y !== undefined) view.lookAt([view.x + (x ?? 0), view.y + (y ?? 0)], scale);
    if (startsRunning && !matchMedia("(prefers-reduced-motion)").matches) this.#setRunning(true);
  }

  /** @param {string} why */
  #stop(why) {
    Object.assign(this.#parts.error, { textContent: asSentence(why), hidden: false });
    this.#parts.buttons.run.textContent = "Run";
    this.#isRunning = false;
    this.#owed = 0;
  }
}

/**
 * An element's text, without the indentation of its HTML. Forums turn line ends into <br> or into paragraphs.
 * @param {Element} element
 */
function patternIn(element) {
  const copy = document.createElement("div");
  copy.append(...[...element.childNodes].map((node) => node.cloneNode(true)));
  for (const tag of copy.querySelectorAll("br, p, div")) {
    const isFollowedByALineEnd = /^\s*\n/.test(tag.nextSibling?.textContent ?? "");
    if (!isFollowedByALineEnd) tag.after("\n");
  }
  return (copy.textContent ?? "").split("\n").map((line) => line.trim()).join("\n").trim();
}

/**
 * Fills a player's shadow root, and returns the parts that change.
 * @param {ShadowRoot} root
 */
function makeParts(root) {
  /** @type {(tag: string, className: string, ...children: Element[]) => HTMLElement} */
  const around = (tag, className, ...children) => {
    const parent = withText(tag, "", className);
    parent.append(...children);
    return parent;
  };
  /** @type {(text: string, label?: string) => HTMLElement} */
  const button = (text, label) => Object.assign(withText("button", text, text.toLowerCase()), label && { ariaLabel: label, title: label });
  const parts = {
    name: withText("b", "", "name"),
    comments: withText("span", "", "comments"),
    canvas: Object.assign(document.createElement("canvas"), { role: "img", ariaLabel: "The pattern" }),
    error: Object.assign(withText("p", "", "error"), { role: "alert", hidden: true }),
    buttons: {
      run: button("Run"),
      step: button("Step"),
      reset: button("Reset"),
      zoomOut: button("−", "Zoom out"),
      zoomIn: button("+", "Zoom in"),
      fit: button("Fit"),
    },
    status: Object.assign(withText("output", ""), { ariaLive: "off" }),
    link: Object.assign(document.createElement("a"), { textContent: "Open", title: "Open it in teralife", target: "_blank" }),
  };
  root.adoptedStyleSheets = [STYLE];
  root.append(
    around(
      "div",
      "player",
      around("header", "", parts.name, parts.comments),
      around("div", "board", parts.canvas, parts.error),
      around("footer", "", ...Object.values(parts.buttons), parts.status, parts.link),
    ),
  );
  return parts;
}

if (!customElements.get("tera-life")) customElements.define("tera-life", Player);
