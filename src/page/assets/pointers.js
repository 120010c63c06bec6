// Mouse and touch input on the canvas: drawing, panning and zooming.
//
// One pointer draws or pans, whichever the tool says, and a tap always draws. Two pointers pan and zoom. Any button but
// the first, or Shift, pans. A view that is only looked at has no pen.

import { DRAWING_FROM } from "./view.js";

/** @import {Point} from "./protocol.js" */

/** A mouse that has moved fewer pixels than this since it went down is still making a tap. */
const MOUSE_SLOP = 4;
/** A finger may move this far. */
const FINGER_SLOP = 12;
/** The most cells in a stroke. */
const MAX_STROKE_CELLS = 4000;

/** This many notches of the wheel double the scale, or halve it. */
const NOTCHES_TO_DOUBLE = 3;
/** What a wheel event counts for one notch, if its unit is lines, and if it is pixels. */
const LINES_A_NOTCH = 3;
const PIXELS_A_NOTCH = 100;
/** A touchpad's pinch comes as a wheel with Ctrl, in finer steps. */
const PINCH_PIXELS_A_NOTCH = 30;

/**
 * @typedef {object} Pen
 * @property {() => boolean} isChosen Whether dragging draws. Otherwise it pans.
 * @property {(cells: Point[]) => void} onStroke Gets no cells for a tap from too far away.
 */

export class Pointers {
  /** Where each pointer that is down was last seen, by its ID. @type {Map<number, Point>} */
  #pointers = new Map();
  /** Where the only pointer went down, for as long as it may still be a tap. @type {Point | undefined} */
  #tapAt;
  /** The cells of the stroke that is being drawn. @type {Point[] | undefined} */
  #stroke;

  /**
   * @param {import("./view.js").View} view
   * @param {Pen} [pen] Without one, the wheel is left to scroll the page, unless Ctrl is held.
   */
  constructor(view, pen) {
    this.view = view;
    this.pen = pen;
    const { canvas } = view;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => {
      const wasDown = this.#pointers.delete(event.pointerId);
      if (wasDown) this.cancelStroke();
    });
    // Chromium takes a quick stroke for a fling, despite `touch-action: none`, and spends the next tap on stopping it.
    canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  cancelStroke() {
    if (this.#stroke) this.view.pendingStrokes.delete(this.#stroke);
    this.#tapAt = undefined;
    this.#stroke = undefined;
    this.view.draw();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (!this.pen && !event.ctrlKey) return;
    event.preventDefault();
    const pixelsANotch = event.ctrlKey ? PINCH_PIXELS_A_NOTCH : PIXELS_A_NOTCH;
    const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    const notches = event.deltaY / (isInPixels ? pixelsANotch : LINES_A_NOTCH);
    this.view.zoomAndPan(2 ** (-notches / NOTCHES_TO_DOUBLE), pointOf(event));
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.view.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pointOf(event));
    const onlyMoves = !this.pen || this.#pointers.size > 1 || event.button > 0 || event.shiftKey;
    if (onlyMoves) return this.cancelStroke();
    this.#tapAt = pointOf(event);
    if (this.pen?.isChosen() && this.view.scale >= DRAWING_FROM) this.#drawTo(this.#tapAt);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (!this.#pointers.has(event.pointerId)) return;
    const point = pointOf(event);
    const slop = event.pointerType === "mouse" ? MOUSE_SLOP : FINGER_SLOP;
    if (this.#tapAt && distance(this.#tapAt, point) < slop) return;
    this.#tapAt = undefined;
    const before = this.#pinch();
    this.#pointers.set(event.pointerId, point);
    const after = this.#pinch();
    if (this.#stroke) this.#drawTo(point);
    else this.view.zoomAndPan(after.spread / before.spread, before.middle, after.middle);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const wasDown = this.#pointers.delete(event.pointerId);
    if (!wasDown) return;
    if (this.#tapAt) {
      if (this.view.scale >= DRAWING_FROM) this.#drawTo(this.#tapAt);
      else this.pen?.onStroke([]);
    }
    if (this.#stroke) this.pen?.onStroke(this.#stroke);
    this.#tapAt = undefined;
    this.#stroke = undefined;
  }

  /**
   * Begins a stroke, or adds the cells on a straight line to a point of the canvas. A stroke cannot begin off the grid,
   * and one that is dragged past an edge keeps to that edge.
   * @param {Point} point
   */
  #drawTo(point) {
    const [cellX, cellY] = this.view.placeAt(point).map(Math.floor);
    const [toX, toY] = this.view.nearestOnGrid([cellX, cellY]);
    const isOnGrid = toX === cellX && toY === cellY;
    if (!this.#stroke && !isOnGrid) return;
    this.#stroke ??= [[toX, toY]];
    const stroke = this.#stroke;
    const [fromX, fromY] = stroke[stroke.length - 1];
    const steps = Math.max(Math.abs(toX - fromX), Math.abs(toY - fromY));
    for (let step = 1; step <= steps && stroke.length < MAX_STROKE_CELLS; step++) {
      const x = fromX + Math.round(((toX - fromX) * step) / steps);
      const y = fromY + Math.round(((toY - fromY) * step) / steps);
      stroke.push([x, y]);
    }
    this.view.pendingStrokes.add(stroke);
    this.view.draw();
  }

  /**
   * The point between the first and the last pointer, and how far apart they are. One pointer alone has a spread of 1.
   * @returns {{middle: Point, spread: number}}
   */
  #pinch() {
    const points = [...this.#pointers.values()];
    const first = points[0];
    const last = points[points.length - 1];
    return { middle: [(first[0] + last[0]) / 2, (first[1] + last[1]) / 2], spread: distance(first, last) || 1 };
  }
}

/** @type {(event: MouseEvent) => Point} */
const pointOf = (event) => [event.offsetX, event.offsetY];

/** @type {(from: Point, to: Point) => number} */
const distance = ([fromX, fromY], [toX, toY]) => Math.hypot(toX - fromX, toY - fromY);
