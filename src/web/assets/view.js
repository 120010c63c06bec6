// The canvas: its position and zoom, touch and mouse input, and drawing a frame.
// The last frame is moved and scaled at once, so the view responds before the server does.

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */
/** @typedef {{x: number, y: number, side: number, across: number, down: number}} Blocks */

/** The closest view, the closest that a fit goes, and where grid lines begin, in CSS pixels a cell. */
const [CLOSEST, CLOSEST_FIT, LINES_FROM] = [64, 28, 7];
/** The shades of a dead cell, of what is past the edge, and of a grid line. */
const [DEAD, OUTSIDE, LINE] = [0, 1, 2];
/** A pointer that moves less than this many pixels has clicked. */
const SLOP = 5;

export class View {
  /** The cell in the middle, and CSS pixels a cell. */
  x = 0;
  y = 0;
  scale = 1;
  /** @type {{blocks: Blocks, image: HTMLCanvasElement} | undefined} */
  #frame;
  /** @type {Map<number, [number, number]>} */
  #pointers = new Map();
  #travel = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Rect} grid
   * @param {number[][]} colours
   * @param {{moved: () => void, clicked: (cell: [number, number]) => void}} listener
   */
  constructor(canvas, grid, colours, listener) {
    this.canvas = canvas;
    this.grid = grid;
    this.colours = colours;
    this.listener = listener;
    this.pixels = new Uint32Array(Uint8Array.from(colours.flatMap((colour) => [...colour, 255])).buffer);
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    new ResizeObserver(() => this.#moved()).observe(canvas);
  }

  /** @param {Rect} rect */
  #scaleFor([, , width, height]) {
    return 0.94 * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  /**
   * Shows the whole grid, or a rectangle of it where that would be too small to see.
   * @param {Rect} wanted
   */
  fit(wanted) {
    const rect = this.#scaleFor(this.grid) >= 4 ? this.grid : wanted;
    const scale = Math.min(this.#scaleFor(rect), CLOSEST_FIT);
    [this.x, this.y] = [rect[0] + rect[2] / 2, rect[1] + rect[3] / 2];
    this.scale = scale >= 3 ? Math.floor(scale) : scale;
    this.#moved();
  }

  /**
   * The place, in cells, under a point of the canvas.
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  #at(x, y) {
    const { clientWidth, clientHeight } = this.canvas;
    return [this.x + (x - clientWidth / 2) / this.scale, this.y + (y - clientHeight / 2) / this.scale];
  }

  /**
   * The part of the grid that is in view, in blocks of more than a pixel.
   * @returns {Blocks}
   */
  blocks() {
    const { clientWidth, clientHeight } = this.canvas;
    const pixels = Math.max(1.2, Math.sqrt((clientWidth * clientHeight) / 1e6));
    const side = 2 ** Math.max(0, Math.ceil(Math.log2(pixels / this.scale)));
    const [first, last] = [this.#at(0, 0), this.#at(clientWidth, clientHeight)];
    const [[x, across], [y, down]] = [0, 1].map((axis) => {
      const [edge, length] = [this.grid[axis], this.grid[axis + 2]];
      const start = Math.floor(Math.max(first[axis] - edge, 0) / side);
      const end = Math.ceil(Math.min(last[axis] - edge, length) / side);
      return [edge + start * side, Math.max(end - start, 1)];
    });
    return { x, y, side, across, down };
  }

  /**
   * @param {Blocks} blocks
   * @param {Uint8Array} shades
   */
  show(blocks, shades) {
    const image = this.#frame?.image ?? document.createElement("canvas");
    const data = new ImageData(blocks.across, blocks.down);
    const pixels = new Uint32Array(data.data.buffer);
    for (let index = 0; index < pixels.length; index++) pixels[index] = this.pixels[shades[index]];
    [image.width, image.height] = [blocks.across, blocks.down];
    image.getContext("2d")?.putImageData(data, 0, 0);
    this.#frame = { blocks, image };
    this.#draw();
  }

  #draw() {
    const { canvas, grid } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const context = canvas.getContext("2d");
    if (!context) return;
    const [scale, [left, top]] = [this.scale * devicePixelRatio, this.#at(0, 0)];
    /** @type {(rect: Rect) => Rect} */
    const place = ([x, y, across, down]) => [(x - left) * scale, (y - top) * scale, across * scale, down * scale];
    /** @type {(shade: number, rect: Rect) => void} */
    const fill = (shade, rect) => {
      context.fillStyle = `rgb(${this.colours[shade].join(" ")})`;
      context.fillRect(...rect);
    };
    const board = place(grid);
    fill(OUTSIDE, [0, 0, width, height]);
    fill(LINE, [board[0] - 1, board[1] - 1, board[2] + 2, board[3] + 2]);
    fill(DEAD, board);
    if (!this.#frame) return;
    const { x, y, side, across, down } = this.#frame.blocks;
    const shown = place([x, y, across * side, down * side]);
    context.imageSmoothingEnabled = side * scale < 3;
    context.drawImage(this.#frame.image, ...shown);
    if (this.scale >= LINES_FROM && side === 1) {
      for (let line = 1; line < across; line++) fill(LINE, [Math.round(shown[0] + line * scale), shown[1], 1, shown[3]]);
      for (let line = 1; line < down; line++) fill(LINE, [shown[0], Math.round(shown[1] + line * scale), shown[2], 1]);
    }
  }

  #moved() {
    const [left, top, width, height] = this.grid;
    this.x = Math.min(Math.max(this.x, left), left + width);
    this.y = Math.min(Math.max(this.y, top), top + height);
    this.#draw();
    this.listener.moved();
  }

  /**
   * Zooms by `factor`, and moves what was under `from` to `to`.
   * @param {number} factor
   * @param {[number, number]} from
   * @param {[number, number]} to
   */
  #zoomAndPan(factor, from, to) {
    const held = this.#at(...from);
    this.scale = Math.min(Math.max(this.scale * factor, this.#scaleFor(this.grid) / 2), CLOSEST);
    const now = this.#at(...to);
    [this.x, this.y] = [this.x + held[0] - now[0], this.y + held[1] - now[1]];
    this.#moved();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A touchpad's pinch comes as a fine wheel with Ctrl.
    const notches = event.deltaY / (event.deltaMode ? 3 : event.ctrlKey ? 30 : 100);
    this.#zoomAndPan(2 ** (-notches / 3), [event.offsetX, event.offsetY], [event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button > 1) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#travel = this.#pointers.size > 0 || event.button > 0 ? Infinity : 0;
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  }

  /**
   * The middle of the first and last pointer, and how far apart they are.
   * @returns {[[number, number], number]}
   */
  #pinch() {
    const points = [...this.#pointers.values()];
    const [[x1, y1], [x2, y2]] = [points[0], points[points.length - 1]];
    return [[(x1 + x2) / 2, (y1 + y2) / 2], Math.hypot(x2 - x1, y2 - y1) || 1];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (!this.#pointers.has(event.pointerId)) return;
    const [from, before] = this.#pinch();
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    const [to, after] = this.#pinch();
    this.#travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
    this.#zoomAndPan(after / before, from, to);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#pointers.delete(event.pointerId) || this.#travel >= SLOP) return;
    const [x, y] = this.#at(event.offsetX, event.offsetY).map(Math.floor);
    const [left, top, width, height] = this.grid;
    if (x >= left && x < left + width && y >= top && y < top + height) this.listener.clicked([x, y]);
  }
}
