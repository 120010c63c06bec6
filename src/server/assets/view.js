// The canvas: its position and zoom, and the drawing of a frame.
//
// The last frame is moved and scaled at once, so the view responds before the server does. A *scale* is in CSS pixels a
// cell, and a point of the canvas is in CSS pixels from its top-left corner.

import { clamp, contextOf, themeColour } from "./dom.js";

/** @import {Blocks, Board, Frame, Point, Rect} from "./server.js" */

/** The closest view. */
const MAX_SCALE = 64;
/** The closest view that fitting gives. */
const MAX_FITTED_SCALE = 28;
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
/** The same width as in page.css. */
const PHONE = "(max-width: 46rem)";

/** A block of a frame is at least this many CSS pixels wide. */
const LEAST_BLOCK_PIXELS = 1.2;
/** On a large canvas, blocks are made wider, so that a frame has at most about this many. */
const MAX_BLOCKS = 1e6;
/** The server takes blocks of up to 2 to this power cells a side. */
const MAX_BLOCK_LEVEL = 30;
/** Blocks of fewer physical pixels than this are smoothed, and larger ones have sharp edges. */
const SHARP_FROM = 3;

/** Some of the shades in a frame. See `Shade` in view/palette.rs. */
const DEAD = 0;
const OUTSIDE = 1;
const LINE = 2;
/** A newborn cell. Every shade from here up is a single cell that is not dead. */
export const ALIVE = 64;

/** @typedef {{frame: Frame, blocks: Blocks}} Shown A frame, and the blocks that were asked for. */

export class View {
  /** The place in the middle of the canvas, in cells. */
  x = 0;
  y = 0;
  scale = 1;
  /** Strokes that are drawn over the frame, until the server has them. */
  pendingStrokes = /** @type {Set<Point[]>} */ (new Set());
  /** @type {Shown | undefined} */
  #shown;
  /** The shown frame, with a pixel for each block. */
  #image = document.createElement("canvas");

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Board} board
   * @param {() => void} onMove Is called whenever the view needs a new frame.
   */
  constructor(canvas, board, onMove) {
    this.canvas = canvas;
    this.board = board;
    this.onMove = onMove;
    new ResizeObserver(() => this.#moved()).observe(canvas);
  }

  /**
   * Shows another board: all of it, or only its pattern if the whole would be too small to see.
   * @param {Board} board
   * @param {boolean} keepsPlace Whether the view stays where it is instead.
   */
  open(board, keepsPlace) {
    this.board = board;
    this.#shown = undefined;
    if (keepsPlace) return this.#moved();
    const { grid, bounds } = board;
    if (!grid || this.#scaleToFit(grid) < LINES_FROM) this.fit(bounds ?? grid);
    else this.fit(grid, matchMedia(PHONE).matches ? FINGER_SCALE : 0);
  }

  /** @param {Rect} rect */
  #scaleToFit([, , width, height]) {
    return FITTED_SHARE * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  /**
   * Centres a rectangle, and shows all of it unless that needs less than `leastScale`.
   * @param {Rect | null} wanted
   */
  fit(wanted, leastScale = 0) {
    const rect = wanted ?? EMPTY_VIEW;
    const [left, top, width, height] = rect;
    const share = this.board.grid ? 1 : UNBOUNDED_FITTED_SHARE;
    const scale = clamp(this.#scaleToFit(rect) * share, leastScale, MAX_FITTED_SCALE);
    this.x = left + width / 2;
    this.y = top + height / 2;
    this.scale = scale >= WHOLE_PIXELS_FROM ? Math.floor(scale) : Math.max(scale, MIN_SCALE);
    this.#moved();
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
    const { grid } = this.board;
    const [heldX, heldY] = this.placeAt(from);
    const leastScale = grid ? Math.min(this.#scaleToFit(grid) / 2, FINGER_SCALE) : MIN_SCALE;
    this.scale = clamp(this.scale * factor, leastScale, MAX_SCALE);
    const [nowX, nowY] = this.placeAt(to);
    this.x = this.x + heldX - nowX;
    this.y = this.y + heldY - nowY;
    this.#moved();
  }

  /** Keeps the middle of the view on the board, redraws the last frame, and asks for a new one. */
  #moved() {
    const [left, top, width, height] = this.board.grid ?? REACHABLE;
    this.x = clamp(this.x, left, left + width);
    this.y = clamp(this.y, top, top + height);
    this.draw();
    this.onMove();
  }

  /**
   * The blocks to ask the server for. They cover the part of the board that is in view.
   * @returns {Blocks}
   */
  blocks() {
    const { clientWidth, clientHeight } = this.canvas;
    const leastPixels = Math.max(LEAST_BLOCK_PIXELS, Math.sqrt((clientWidth * clientHeight) / MAX_BLOCKS));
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
    // In an unbounded world the server moves the blocks back to its tree's squares, so one more is needed.
    const to = grid ? Math.min(end - origin, grid[axis + 2]) : end + side;
    const firstBlock = Math.floor(from / side);
    return { firstCell: origin + firstBlock * side, count: Math.max(Math.ceil(to / side) - firstBlock, 1) };
  }

  /**
   * @param {Frame} frame
   * @param {Blocks} blocks Those that the frame was asked for with.
   */
  show(frame, blocks) {
    const opaqueColours = Uint8Array.from(this.board.colours.flatMap((colour) => [...colour, 255]));
    const pixelOfShade = new Uint32Array(opaqueColours.buffer);
    const imageData = new ImageData(blocks.across, blocks.down);
    const pixels = new Uint32Array(imageData.data.buffer);
    for (let index = 0; index < pixels.length; index++) pixels[index] = pixelOfShade[frame.shades[index]];
    this.#image.width = blocks.across;
    this.#image.height = blocks.down;
    this.#image.getContext("2d")?.putImageData(imageData, 0, 0);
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
  #onCanvas([x, y, across, down]) {
    const { scale } = this;
    const [left, top] = this.placeAt([0, 0]);
    return [(x - left) * scale, (y - top) * scale, across * scale, down * scale];
  }

  draw() {
    const context = contextOf(this.canvas);
    this.#drawEmptyBoard(context);
    if (!this.#shown) return;
    const { frame, blocks } = this.#shown;
    const area = this.#onCanvas(frame.place);
    context.imageSmoothingEnabled = blocks.side * this.scale * devicePixelRatio < SHARP_FROM;
    context.drawImage(this.#image, ...area);
    for (const cells of this.pendingStrokes) this.#drawStroke(context, cells, this.#shown);
    if (this.scale >= LINES_FROM && blocks.side === 1) this.#drawGridLines(context, area, blocks);
    if (this.scale >= COUNTS_FROM) this.#drawCounts(context, frame.counts);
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
    const [left, top, width, height] = this.#onCanvas(grid);
    this.#fill(context, LINE, [left - 1, top - 1, width + 2, height + 2]);
    this.#fill(context, DEAD, [left, top, width, height]);
  }

  /**
   * Guesses what the server will make of a stroke. Under a rule of two states, it erases if it begins on a live cell.
   * @param {CanvasRenderingContext2D} context
   * @param {Point[]} cells
   * @param {Shown} shown
   */
  #drawStroke(context, cells, { frame, blocks }) {
    const [x, y] = cells[0];
    const firstShade = frame.shades[(y - blocks.y) * blocks.across + (x - blocks.x)];
    const erases = firstShade >= ALIVE && this.board.states.length === 1;
    for (const cell of cells) this.#fill(context, erases ? DEAD : ALIVE, this.#onCanvas([...cell, 1, 1]));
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

  /**
   * Writes each cell's count of neighbours. A birth also gets a disc and a death a diamond, so that colour is not the
   * only difference between them.
   * @param {CanvasRenderingContext2D} context
   * @param {Frame["counts"]} counts
   */
  #drawCounts(context, counts) {
    const birthColour = themeColour("accent");
    const deathColour = themeColour("hot");
    const faintColour = themeColour("faint");
    const discRadius = 0.42 * this.scale;
    const diamondRadius = 1.1 * discRadius;
    const fontSize = 0.5 * this.scale;
    const textDrop = 0.03 * this.scale;
    Object.assign(context, { font: `600 ${fontSize}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
    for (const [column, row, neighbours, isAlive, willLive] of counts) {
      const [x, y] = this.#onCanvas([column + 0.5, row + 0.5, 0, 0]);
      context.beginPath();
      if (willLive && !isAlive) context.arc(x, y, discRadius, 0, 2 * Math.PI);
      if (isAlive && !willLive) traceDiamond(context, x, y, diamondRadius);
      context.fillStyle = isAlive ? deathColour : birthColour;
      context.fill();
      context.fillStyle = isAlive || willLive ? this.colour(DEAD) : faintColour;
      context.fillText(String(neighbours), x, y + textDrop);
    }
  }
}

/** @type {(context: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
function traceDiamond(context, x, y, radius) {
  context.lineTo(x + radius, y);
  context.lineTo(x, y + radius);
  context.lineTo(x - radius, y);
  context.lineTo(x, y - radius);
}
