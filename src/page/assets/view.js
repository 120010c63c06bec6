// The canvas: its position and zoom, and the drawing of a frame.
//
// The last frame is moved and scaled at once, so the view responds before the host does. A *scale* is in CSS pixels a
// cell, and a point of the canvas is in CSS pixels from its top-left corner.

import { clamp, contextOf, usesAFinger } from "./dom.js";
import { Picture } from "./picture.js";

/** @import {Blocks, Board, Frame, Point, Rect} from "./protocol.js" */

/** The closest view. */
const MAX_SCALE = 256;
/** A pattern is fitted no closer than this scale, or on a large canvas than this many cells to its shorter side. */
const MAX_PATTERN_SCALE = 28;
const LEAST_CELLS_AROUND_A_PATTERN = 28;
/** The furthest view of an unbounded world. */
const MIN_SCALE = 2 ** -28;
/** The least scale at which a finger can hit a cell. */
const FINGER_SCALE = 12;
/** From this scale, a fitted view has a whole number of pixels a cell, so that every cell is the same size. */
const WHOLE_PIXELS_FROM = 3;
/** The scales from which there are grid lines, drawing is allowed, and neighbours are counted. */
const LINES_FROM = 4;
export const DRAWING_FROM = 3;
export const COUNTS_FROM = 14;

/** The share of the canvas that a fitted rectangle takes. */
const FITTED_SHARE = 0.94;
/** In an unbounded world it takes only this share of that, which leaves the pattern room to grow. */
const UNBOUNDED_FITTED_SHARE = 0.85;
/** What is fitted in an unbounded world that has no cells. @type {Rect} */
const EMPTY_VIEW = [-8, -8, 16, 16];
/** Where the middle of the view may go in an unbounded world. Numbers are exact well beyond it. @type {Rect} */
const REACHABLE = [-(2 ** 50), -(2 ** 50), 2 ** 51, 2 ** 51];

/** A block of a frame is at least this many CSS pixels wide. */
const LEAST_BLOCK_PIXELS = 1.2;
/** On a large canvas, blocks are made wider, so that a frame has at most about this many. */
const MAX_BLOCKS = 1e6;
/** The same two limits for a picture from the visitor's GPU. Its least width is in physical pixels. */
const LEAST_PICTURE_BLOCK_PIXELS = 0.75;
const MAX_PICTURE_BLOCKS = 3.8e6;
/** The host takes blocks of up to 2 to this power cells a side. */
const MAX_BLOCK_LEVEL = 30;
/** Blocks of fewer physical pixels than this are smoothed, and larger ones have sharp edges. */
const SHARP_FROM = 3;
/** Smoothing would dim a lone block that is lit. */
const LIT_SHARP_FROM = 1;
/** `zoomTowardsCells` zooms by at most this factor at a time, so that the block that it aims at stays in view. */
const MAX_ZOOM_TOWARDS_CELLS = 64;

/** Some of the shades in a frame. See `Shade` in view/palette.rs. */
export const DEAD = 0;
const OUTSIDE = 1;
const LINE = 2;
/** A newborn cell. */
export const ALIVE = 64;

/** @typedef {{frame: Frame, blocks: Blocks}} Shown A frame, and the blocks that were asked for. */

export class View {
  /** The place in the middle of the canvas, in cells. */
  x = 0;
  y = 0;
  scale = 1;
  showsGridLines = true;
  /** Whether the host sends a board on a GPU as pictures. */
  hostDrawsOnGpu = false;
  /** Draws over the cells. @type {(context: CanvasRenderingContext2D, frame: Frame) => void} */
  drawOverlay = () => {};
  /** Strokes that are drawn over the frame, until the host has them. */
  pendingStrokes = /** @type {Set<Point[]>} */ (new Set());
  /** @type {Shown | undefined} */
  #shown;
  #picture = new Picture();
  /** Whether each pending stroke is expected to erase. @type {WeakMap<Point[], boolean>} */
  #erasing = new WeakMap();
  /** Fits the view again when the canvas changes its size. There is none once the view has been moved. @type {(() => void) | undefined} */
  #refit;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Board} board
   * @param {() => void} onMove Is called whenever the view needs a new frame.
   */
  constructor(canvas, board, onMove) {
    this.canvas = canvas;
    this.board = board;
    this.onMove = onMove;
    new ResizeObserver(() => (this.#refit ? this.#refit() : this.#moved())).observe(canvas);
  }

  /**
   * Shows another board: all of it, or only its pattern if the whole would be too small to see.
   * @param {Board} board
   * @param {boolean} keepsPlace Whether the view stays where it is instead.
   */
  open(board, keepsPlace) {
    this.board = board;
    this.#shown = undefined;
    this.#picture.useColours(board.colours);
    if (keepsPlace) this.#moved();
    else this.#fitBoard(board.bounds);
  }

  /**
   * Fits the board again for new bounds of its cells, unless the view has been moved.
   * @param {Rect | null} bounds
   */
  follow(bounds) {
    if (this.#refit) this.#fitBoard(bounds);
  }

  /** @param {Rect | null} bounds */
  #fitBoard(bounds) {
    const { grid } = this.board;
    if (!grid || this.#scaleToFit(grid) < LINES_FROM) this.fit(bounds ?? grid);
    else this.fit(grid, usesAFinger() ? FINGER_SCALE : 0);
  }

  /** @param {Rect} rect */
  #scaleToFit([, , width, height]) {
    // A canvas that is not shown has no size.
    return FITTED_SHARE * Math.min((this.canvas.clientWidth || 1) / width, (this.canvas.clientHeight || 1) / height);
  }

  /**
   * Centres a rectangle, and shows all of it unless that needs less than `leastScale`.
   * @param {Rect | null} wanted
   */
  fit(wanted, leastScale = 0) {
    const rect = wanted ?? EMPTY_VIEW;
    const [left, top, width, height] = rect;
    const share = this.board.grid ? 1 : UNBOUNDED_FITTED_SHARE;
    const shorterSide = Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    const mostForAPattern = Math.max(MAX_PATTERN_SCALE, shorterSide / LEAST_CELLS_AROUND_A_PATTERN);
    const scale = clamp(this.#scaleToFit(rect) * share, leastScale, rect === this.board.grid ? MAX_SCALE : mostForAPattern);
    this.x = left + width / 2;
    this.y = top + height / 2;
    this.scale = scale >= WHOLE_PIXELS_FROM ? Math.floor(scale) : Math.max(scale, MIN_SCALE);
    this.#refit = () => this.fit(wanted, leastScale);
    this.#moved();
  }

  /**
   * Puts a place in the middle of the canvas.
   * @param {Point} place
   */
  lookAt([x, y], scale = this.scale) {
    Object.assign(this, { x, y, scale: this.#allowedScale(scale) });
    this.#refit = undefined;
    this.#moved();
  }

  /**
   * Zooms in on the cells that are nearest to the middle. From afar, a frame says only roughly where they are. So this
   * may go only a part of the way, and is then to be called again with the next frame.
   * @param {number} wantedScale
   */
  zoomTowardsCells(wantedScale) {
    if (!this.#shown) return;
    const { frame, blocks } = this.#shown;
    const [left, top] = frame.place;
    const nearest = this.#picture.nearestCells([(this.x - left) / blocks.side, (this.y - top) / blocks.side]);
    if (!nearest && frame.bounds && this.#refit === undefined) return this.fit(frame.bounds);
    if (!nearest) return this.lookAt([this.x, this.y], wantedScale);
    const [column, row] = nearest;
    const scale = Math.min(wantedScale, MAX_ZOOM_TOWARDS_CELLS * this.scale);
    this.lookAt([left + (column + 0.5) * blocks.side, top + (row + 0.5) * blocks.side], scale);
  }

  /**
   * The place, in cells, under a point of the canvas.
   * @param {Point} point
   * @returns {Point}
   */
  placeAt([x, y]) {
    const { clientWidth, clientHeight } = this.canvas;
    return [this.x + (x - clientWidth / 2) / this.scale, this.y + (y - clientHeight / 2) / this.scale];
  }

  /**
   * @param {Point} cell
   * @returns {Point}
   */
  nearestOnGrid([x, y]) {
    const [left, top, width, height] = this.board.grid ?? REACHABLE;
    return [clamp(x, left, left + width - 1), clamp(y, top, top + height - 1)];
  }

  /** The places at the canvas's edges. */
  #edges() {
    const [left, top] = this.placeAt([0, 0]);
    const [right, bottom] = this.placeAt([this.canvas.clientWidth, this.canvas.clientHeight]);
    return { left, top, right, bottom };
  }

  /**
   * Whether any of a rectangle is in view.
   * @param {Rect} rect
   */
  shows([x, y, width, height]) {
    const { left, top, right, bottom } = this.#edges();
    return x < right && left < x + width && y < bottom && top < y + height;
  }

  /**
   * Zooms by `factor`, and moves what was under the point `from` to the point `to`.
   * @param {number} factor
   * @param {Point} from
   * @param {Point} to
   */
  zoomAndPan(factor, from = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2], to = from) {
    const [heldX, heldY] = this.placeAt(from);
    const scale = this.#allowedScale(this.scale * factor);
    const [toX, toY] = to;
    this.lookAt([heldX - (toX - this.canvas.clientWidth / 2) / scale, heldY - (toY - this.canvas.clientHeight / 2) / scale], scale);
  }

  /** @param {number} wanted */
  #allowedScale(wanted) {
    const { grid } = this.board;
    return clamp(wanted, grid ? Math.min(this.#scaleToFit(grid) / 2, FINGER_SCALE) : MIN_SCALE, MAX_SCALE);
  }

  /** Keeps the middle of the view on the board, redraws the last frame, and asks for a new one. */
  #moved() {
    const [left, top, width, height] = this.board.grid ?? REACHABLE;
    this.x = clamp(this.x, left, left + width);
    this.y = clamp(this.y, top, top + height);
    this.draw();
    this.onMove();
  }

  getsPictures() {
    return this.hostDrawsOnGpu && this.board.isOnGpu;
  }

  showsSingleCells() {
    return this.blocks().side === 1;
  }

  /**
   * The blocks to ask the host for. They cover the part of the board that is in view.
   * @returns {Blocks}
   */
  blocks() {
    const area = this.canvas.clientWidth * this.canvas.clientHeight;
    const leastPixels = this.getsPictures()
      ? Math.max(LEAST_PICTURE_BLOCK_PIXELS / devicePixelRatio, Math.sqrt(area / MAX_PICTURE_BLOCKS))
      : Math.max(LEAST_BLOCK_PIXELS, Math.sqrt(area / MAX_BLOCKS));
    const side = 2 ** clamp(Math.ceil(Math.log2(leastPixels / this.scale)), 0, MAX_BLOCK_LEVEL);
    const { left, top, right, bottom } = this.#edges();
    const columns = this.#blocksAlong(0, left, right, side);
    const rows = this.#blocksAlong(1, top, bottom, side);
    return { x: columns.firstCell, y: rows.firstCell, side, across: columns.count, down: rows.count };
  }

  /**
   * The blocks that cover the places from `start` to `end`. There is always at least one.
   * @param {0 | 1} axis Across or down.
   * @param {number} start
   * @param {number} end
   * @param {number} side
   */
  #blocksAlong(axis, start, end, side) {
    const { grid } = this.board;
    // A grid's blocks are counted from its edge, so that panning does not change them.
    const origin = grid?.[axis] ?? 0;
    const from = grid ? Math.max(start - origin, 0) : start;
    // In an unbounded world the host moves the blocks back to its tree's squares, so one more is needed.
    const to = grid ? Math.min(end - origin, grid[axis + 2]) : end + side;
    const firstBlock = Math.floor(from / side);
    return { firstCell: origin + firstBlock * side, count: Math.max(Math.ceil(to / side) - firstBlock, 1) };
  }

  /**
   * @param {Frame} frame
   * @param {Blocks} blocks Those that the frame was asked for with.
   */
  show(frame, blocks) {
    this.#picture.show(frame, blocks);
    this.#shown = { frame, blocks };
    this.draw();
  }

  /**
   * A shade's colour, for CSS.
   * @param {number} shade
   */
  colour(shade) {
    return `rgb(${this.board.colours[shade].join(" ")})`;
  }

  /**
   * Where a rectangle of cells is on the canvas.
   * @param {Rect} rect
   * @returns {Rect}
   */
  onCanvas([x, y, across, down]) {
    const { scale } = this;
    const [left, top] = this.placeAt([0, 0]);
    return [(x - left) * scale, (y - top) * scale, across * scale, down * scale];
  }

  draw() {
    const context = contextOf(this.canvas);
    this.#drawEmptyBoard(context);
    if (!this.#shown) return;
    const { frame, blocks } = this.#shown;
    const area = this.onCanvas(frame.place);
    context.imageSmoothingEnabled = blocks.side * this.scale * devicePixelRatio < (frame.isLit ? LIT_SHARP_FROM : SHARP_FROM);
    context.drawImage(this.#picture.image, ...area);
    for (const cells of this.pendingStrokes) this.#drawStroke(context, cells, this.#shown);
    if (this.showsGridLines && this.scale >= LINES_FROM && blocks.side === 1) this.#drawGridLines(context, area, blocks);
    this.drawOverlay(context, frame);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} shade
   * @param {Rect} area A part of the canvas.
   */
  #fill(context, shade, area) {
    context.fillStyle = this.colour(shade);
    context.fillRect(...area);
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawEmptyBoard(context) {
    const { grid } = this.board;
    this.#fill(context, grid ? OUTSIDE : DEAD, [0, 0, this.canvas.clientWidth, this.canvas.clientHeight]);
    if (!grid) return;
    const [left, top, width, height] = this.onCanvas(grid);
    this.#fill(context, LINE, [left - 1, top - 1, width + 2, height + 2]);
    this.#fill(context, DEAD, [left, top, width, height]);
  }

  /**
   * Guesses what the host will make of a stroke. Under a rule of two states, it erases if it begins on a live cell.
   * @param {CanvasRenderingContext2D} context
   * @param {Point[]} cells
   * @param {Shown} shown
   */
  #drawStroke(context, cells, { blocks }) {
    const [x, y] = cells[0];
    const erases = this.#erasing.get(cells) ?? (this.board.states.length === 1 && this.#picture.hasCellsAt([x - blocks.x, y - blocks.y]));
    this.#erasing.set(cells, erases);
    for (const cell of cells) this.#fill(context, erases ? DEAD : ALIVE, this.onCanvas([...cell, 1, 1]));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Rect} area Where the frame is on the canvas.
   * @param {Blocks} blocks
   */
  #drawGridLines(context, [left, top, width, height], blocks) {
    // One physical pixel, but at least half a CSS pixel.
    const thickness = 1 / Math.min(devicePixelRatio, 2);
    /** @param {number} at */
    const onAPixel = (at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    for (let column = 1; column < blocks.across; column++) {
      this.#fill(context, LINE, [onAPixel(left + column * this.scale), top, thickness, height]);
    }
    for (let row = 1; row < blocks.down; row++) {
      this.#fill(context, LINE, [left, onAPixel(top + row * this.scale), width, thickness]);
    }
  }
}
