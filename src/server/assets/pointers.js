// Mouse and touch input on the canvas: drawing, panning and zooming.

import { DRAWING_FROM } from "./view.js";

/** @import {Point} from "./server.js" */

/** A mouse, and a finger, that has moved less than this many pixels is still where it went down. */
const [MOUSE_SLOP, FINGER_SLOP] = [4, 12];
/** The most cells in a stroke. */
const MAX_CELLS = 4000;

export class Pointers {
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  /** Where the only pointer went down, until it has moved past the slop. @type {Point | undefined} */
  #start;
  /** @type {Point[] | undefined} */
  #stroke;

  /**
   * @param {import("./view.js").View} view
   * @param {() => boolean} isDrawing Whether dragging draws. Otherwise it pans, and only a tap draws.
   * @param {(cells: Point[]) => void} onStroke Gets no cells for a tap from too far away.
   */
  constructor(view, isDrawing, onStroke) {
    this.view = view;
    this.isDrawing = isDrawing;
    this.onStroke = onStroke;
    const { canvas } = view;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId) && this.cancelStroke());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  cancelStroke() {
    if (this.#stroke) this.view.pending.delete(this.#stroke);
    [this.#start, this.#stroke] = [undefined, undefined];
    this.view.draw();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A touchpad's pinch comes as a fine wheel with Ctrl.
    const notches = event.deltaY / (event.deltaMode ? 3 : event.ctrlKey ? 30 : 100);
    this.view.zoomAndPan(2 ** (-notches / 3), [event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.view.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    if (this.#pointers.size > 1 || event.button > 0 || event.shiftKey) return this.cancelStroke();
    this.#start = [event.offsetX, event.offsetY];
    if (this.isDrawing() && this.view.scale >= DRAWING_FROM) this.#extend(this.#start);
  }

  /**
   * Adds the cells on the way to a point of the canvas. Past an edge, the stroke keeps to the edge.
   * @param {Point} point
   */
  #extend(point) {
    const [at, { grid }] = [this.view.at(point).map(Math.floor), this.view.board];
    const to = at.map((at, axis) => (grid ? Math.min(Math.max(at, grid[axis]), grid[axis] + grid[axis + 2] - 1) : at));
    if (!this.#stroke && String(to) !== String(at)) return;
    const stroke = (this.#stroke ??= [[to[0], to[1]]]);
    const [x, y] = stroke[stroke.length - 1];
    const steps = Math.max(Math.abs(to[0] - x), Math.abs(to[1] - y));
    for (let step = 1; step <= steps && stroke.length < MAX_CELLS; step++) {
      stroke.push([x + Math.round(((to[0] - x) * step) / steps), y + Math.round(((to[1] - y) * step) / steps)]);
    }
    this.view.pending.add(stroke);
    this.view.draw();
  }

  /**
   * The middle of the first and last pointer, and how far apart they are.
   * @returns {[Point, number]}
   */
  #pinch() {
    const points = [...this.#pointers.values()];
    const [[x1, y1], [x2, y2]] = [points[0], points[points.length - 1]];
    return [[(x1 + x2) / 2, (y1 + y2) / 2], Math.hypot(x2 - x1, y2 - y1) || 1];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [x, y, start] = [event.offsetX, event.offsetY, this.#start];
    if (!this.#pointers.has(event.pointerId)) return;
    if (start && Math.hypot(x - start[0], y - start[1]) < (event.pointerType === "mouse" ? MOUSE_SLOP : FINGER_SLOP)) return;
    this.#start = undefined;
    const [from, before] = this.#pinch();
    this.#pointers.set(event.pointerId, [x, y]);
    const [to, after] = this.#pinch();
    if (this.#stroke) this.#extend([x, y]);
    else this.view.zoomAndPan(after / before, from, to);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (this.#start && this.view.scale < DRAWING_FROM) this.onStroke([]);
    else if (this.#start) this.#extend(this.#start);
    if (this.#stroke) this.onStroke(this.#stroke);
    [this.#start, this.#stroke] = [undefined, undefined];
  }
}
