// The keyboard: the keys that stand for buttons, and the cursor that draws with no pointer.

import { byId, dropFocus, isTarget, themeColour } from "./dom.js";

/** @import {Point} from "./protocol.js" */

/** The cursor zooms in to this scale, if the view is further out. */
const CURSOR_SCALE = 8;
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** The ID of the button that each key stands for. @type {Record<string, string>} */
const BUTTONS = { enter: "run", " ": "step", backspace: "back", f: "fit", i: "identify", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" };

export class Keys {
  /** The cursor's cell. There is none until a key asks for it. @type {Point | undefined} */
  #cursor;

  /**
   * @param {import("./view.js").View} view
   * @param {(cells: Point[]) => void} onStroke
   */
  constructor(view, onStroke) {
    this.view = view;
    this.onStroke = onStroke;
    document.addEventListener("keydown", (event) => this.#press(event));
    view.canvas.addEventListener("pointerdown", () => this.hideCursor());
    // A control that was clicked gives the keys back to the board. One that was reached with Tab keeps them.
    document.addEventListener("pointerup", (event) => {
      const isOnTheBoardsControls = event.target instanceof Element && event.target.closest("footer, main");
      if (isOnTheBoardsControls && !isTarget(event, "select, option")) setTimeout(dropFocus);
    });
  }

  hideCursor() {
    this.#cursor = undefined;
    byId("cursor").hidden = true;
    this.view.draw();
  }

  /** @param {CanvasRenderingContext2D} context */
  drawCursor(context) {
    if (!this.#cursor) return;
    Object.assign(context, { strokeStyle: themeColour("accent"), lineWidth: 2 });
    context.strokeRect(...this.view.onCanvas([...this.#cursor, 1, 1]));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (isTarget(event, "input:not([type]), textarea, select, dialog *")) return;
    const act = this.#actionFor(event);
    if (!act) return;
    event.preventDefault();
    act();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined} Nothing, if the key is left to the browser.
   */
  #actionFor(event) {
    const key = event.key.toLowerCase();
    /** @param {string | undefined} id */
    const click = (id) => (id ? () => byId(id).click() : undefined);
    if (event.altKey) return undefined;
    if (event.ctrlKey || event.metaKey) return click({ z: event.shiftKey ? "redo" : "undo", y: "redo" }[key]);
    const pressesFocusedControl = ["enter", " "].includes(key) && isTarget(event, "input, button, a");
    if (pressesFocusedControl) return undefined;
    if (event.key in ARROWS && !isTarget(event, "[type=range], [type=radio], aside *")) return () => this.#move(ARROWS[event.key], event.shiftKey);
    if (key === "d") return () => this.#draw();
    if (key === "escape") return () => this.hideCursor();
    return click(BUTTONS[key]);
  }

  /**
   * Moves the cursor, or shows it if it is hidden.
   * @param {Point} step
   * @param {boolean} draws
   */
  #move([across, down], draws) {
    const from = this.#cursor;
    const [x, y] = this.#showCursorAt(from ? [from[0] + across, from[1] + down] : this.#middle());
    const isAtAnEdge = x === from?.[0] && y === from[1];
    if (draws && !isAtAnEdge) this.#draw();
  }

  /** Draws or erases the cursor's cell. */
  #draw() {
    this.onStroke([this.#showCursorAt(this.#cursor ?? this.#middle())]);
  }

  /** @returns {Point} */
  #middle() {
    return [Math.floor(this.view.x), Math.floor(this.view.y)];
  }

  /**
   * Puts the cursor on the cell that is nearest to this one, and brings it into view. Returns that cell.
   * @param {Point} cell
   */
  #showCursorAt(cell) {
    const { view } = this;
    const [x, y] = (this.#cursor = view.nearestOnGrid(cell));
    const isWellInView = view.shows([x - 1, y - 1, 1, 1]) && view.shows([x + 1, y + 1, 1, 1]);
    if (!isWellInView || view.scale < CURSOR_SCALE) view.lookAt([x + 0.5, y + 0.5], Math.max(view.scale, CURSOR_SCALE));
    Object.assign(byId("cursor"), { textContent: `Cell ${x}, ${y}. D draws or erases, and so does Shift with an arrow.`, hidden: false });
    view.draw();
    return this.#cursor;
  }
}
