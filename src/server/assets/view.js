// The canvas: its position and zoom, and drawing a frame.
// The last frame is moved and scaled at once, so the view responds before the server does.

import { contextOf, themeColour } from "./dom.js";

/** @import {Blocks, Board, Frame, Point, Rect} from "./server.js" */

/** In CSS pixels a cell: the closest view, the closest that a fit goes, the furthest on the plane, and what a finger can hit. */
const [CLOSEST, CLOSEST_FIT, FURTHEST, FINGER] = [64, 28, 2 ** -28, 12];
/** Where grid lines, drawing and neighbour counts begin, in the same unit. */
export const [LINES_FROM, DRAWING_FROM, COUNTS_FROM] = [4, 3, 14];
/** The shades of a dead cell, of what is past the edge, of a grid line, and of a newborn cell. */
export const [DEAD, OUTSIDE, LINE, ALIVE] = [0, 1, 2, 64];

export class View {
  /** The cell in the middle, and CSS pixels a cell. */
  x = 0;
  y = 0;
  scale = 1;
  /** Strokes that the server has yet to show. */
  pending = /** @type {Set<Point[]>} */ (new Set());
  /** @type {{frame: Frame, blocks: Blocks} | undefined} */
  #shown;
  #image = document.createElement("canvas");

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Board} board
   * @param {() => void} onMove
   */
  constructor(canvas, board, onMove) {
    this.canvas = canvas;
    this.board = board;
    this.onMove = onMove;
    new ResizeObserver(() => this.#moved()).observe(canvas);
  }

  /**
   * Shows another board: all of it, or its pattern where that would be too small to see.
   * @param {Board} board
   */
  open(board, keepsPlace = false) {
    [this.board, this.#shown] = [board, undefined];
    if (keepsPlace) return this.#moved();
    const { grid, bounds } = board;
    const isPhone = matchMedia("(max-width: 46rem)").matches;
    if (!grid || this.#scaleFor(grid) < LINES_FROM) this.fit(bounds ?? grid);
    else this.fit(grid, isPhone ? FINGER : 0);
  }

  /** @param {Rect} rect */
  #scaleFor([, , width, height]) {
    return 0.94 * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  /** @param {Rect | null} wanted */
  fit(wanted, leastScale = 0) {
    const rect = wanted ?? [-8, -8, 16, 16];
    const scale = Math.min(Math.max(this.#scaleFor(rect) * (this.board.grid ? 1 : 0.85), leastScale), CLOSEST_FIT);
    [this.x, this.y] = [rect[0] + rect[2] / 2, rect[1] + rect[3] / 2];
    this.scale = scale >= 3 ? Math.floor(scale) : Math.max(scale, FURTHEST);
    this.#moved();
  }

  /** @param {Rect} rect Whether any of it is in view. */
  shows([x, y, width, height]) {
    const [[left, top], [right, bottom]] = [this.at([0, 0]), this.at([this.canvas.clientWidth, this.canvas.clientHeight])];
    return x < right && left < x + width && y < bottom && top < y + height;
  }

  /**
   * The place, in cells, under a point of the canvas.
   * @param {Point} point
   * @returns {Point}
   */
  at([x, y]) {
    const { clientWidth, clientHeight } = this.canvas;
    return [this.x + (x - clientWidth / 2) / this.scale, this.y + (y - clientHeight / 2) / this.scale];
  }

  /**
   * Zooms by `factor`, and moves what was under `from` to `to`.
   * @param {number} factor
   * @param {Point} from
   * @param {Point} to
   */
  zoomAndPan(factor, from = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2], to = from) {
    const [held, { grid }] = [this.at(from), this.board];
    this.scale = Math.min(Math.max(this.scale * factor, grid ? Math.min(this.#scaleFor(grid) / 2, FINGER) : FURTHEST), CLOSEST);
    const now = this.at(to);
    [this.x, this.y] = [this.x + held[0] - now[0], this.y + held[1] - now[1]];
    this.#moved();
  }

  #moved() {
    const [left, top, width, height] = this.board.grid ?? [-(2 ** 50), -(2 ** 50), 2 ** 51, 2 ** 51];
    this.x = Math.min(Math.max(this.x, left), left + width);
    this.y = Math.min(Math.max(this.y, top), top + height);
    this.draw();
    this.onMove();
  }

  /**
   * The part of the board that is in view, in blocks of more than a pixel.
   * @returns {Blocks}
   */
  blocks() {
    const [{ clientWidth, clientHeight }, { grid }] = [this.canvas, this.board];
    const pixels = Math.max(1.2, Math.sqrt((clientWidth * clientHeight) / 1e6));
    const side = 2 ** Math.min(Math.max(0, Math.ceil(Math.log2(pixels / this.scale))), 30);
    const [first, last] = [this.at([0, 0]), this.at([clientWidth, clientHeight])];
    const [[x, across], [y, down]] = [0, 1].map((axis) => {
      const edge = grid?.[axis] ?? 0;
      const [from, to] = grid ? [Math.max(first[axis] - edge, 0), Math.min(last[axis] - edge, grid[axis + 2])] : [first[axis], last[axis] + side];
      const start = Math.floor(from / side);
      return [edge + start * side, Math.max(Math.ceil(to / side) - start, 1)];
    });
    return { x, y, side, across, down };
  }

  /**
   * @param {Frame} frame
   * @param {Blocks} blocks
   */
  show(frame, blocks) {
    const colours = new Uint32Array(Uint8Array.from(this.board.colours.flatMap((colour) => [...colour, 255])).buffer);
    const data = new ImageData(blocks.across, blocks.down);
    const pixels = new Uint32Array(data.data.buffer);
    for (let index = 0; index < pixels.length; index++) pixels[index] = colours[frame.shades[index]];
    [this.#image.width, this.#image.height] = [blocks.across, blocks.down];
    this.#image.getContext("2d")?.putImageData(data, 0, 0);
    this.#shown = { frame, blocks };
    this.draw();
  }

  /** @param {number} shade */
  colour(shade) {
    return `rgb(${this.board.colours[shade].join(" ")})`;
  }

  /**
   * Where some cells are on the canvas.
   * @param {Rect} rect
   * @returns {Rect}
   */
  #place([x, y, across, down]) {
    const [scale, [left, top]] = [this.scale, this.at([0, 0])];
    return [(x - left) * scale, (y - top) * scale, across * scale, down * scale];
  }

  draw() {
    const [context, { grid }, hair] = [contextOf(this.canvas), this.board, 1 / Math.min(devicePixelRatio, 2)];
    /** @type {(shade: number, rect: Rect) => void} */
    const fill = (shade, rect) => {
      context.fillStyle = this.colour(shade);
      context.fillRect(...rect);
    };
    fill(grid ? OUTSIDE : DEAD, [0, 0, this.canvas.clientWidth, this.canvas.clientHeight]);
    if (grid) {
      const board = this.#place(grid);
      fill(LINE, [board[0] - 1, board[1] - 1, board[2] + 2, board[3] + 2]);
      fill(DEAD, board);
    }
    if (!this.#shown) return;
    const { frame, blocks } = this.#shown;
    const [left, top, width, height] = this.#place(frame.place);
    context.imageSmoothingEnabled = blocks.side * this.scale * devicePixelRatio < 3;
    context.drawImage(this.#image, left, top, width, height);
    for (const cells of this.pending) {
      const [x, y] = [cells[0][0] - blocks.x, cells[0][1] - blocks.y];
      const shade = frame.shades[y * blocks.across + x] >= ALIVE && this.board.states.length === 1 ? DEAD : ALIVE;
      for (const cell of cells) fill(shade, this.#place([...cell, 1, 1]));
    }
    if (this.scale >= LINES_FROM && blocks.side === 1) {
      /** @param {number} at */
      const onAPixel = (at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
      for (let line = 1; line < blocks.across; line++) fill(LINE, [onAPixel(left + line * this.scale), top, hair, height]);
      for (let line = 1; line < blocks.down; line++) fill(LINE, [left, onAPixel(top + line * this.scale), width, hair]);
    }
    if (this.scale >= COUNTS_FROM) this.#drawCounts(context, frame.counts);
  }

  /**
   * A birth has a disc and a death a diamond, so that colour is not the only difference.
   * @param {CanvasRenderingContext2D} context
   * @param {Frame["counts"]} counts
   */
  #drawCounts(context, counts) {
    const [birth, death, faint] = ["accent", "hot", "faint"].map(themeColour);
    const radius = 0.42 * this.scale;
    Object.assign(context, { font: `600 ${0.5 * this.scale}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
    for (const [column, row, neighbours, isAlive, willLive] of counts) {
      const [x, y] = this.#place([column + 0.5, row + 0.5, 0, 0]);
      context.beginPath();
      if (willLive && !isAlive) context.arc(x, y, radius, 0, 2 * Math.PI);
      if (isAlive && !willLive) for (const [across, down] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) context.lineTo(x + 1.1 * radius * across, y + 1.1 * radius * down);
      context.fillStyle = isAlive ? death : birth;
      context.fill();
      context.fillStyle = isAlive || willLive ? this.colour(DEAD) : faint;
      context.fillText(String(neighbours), x, y + 0.03 * this.scale);
    }
  }
}
