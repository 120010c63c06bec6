// A frame's pixels, as an image that a canvas can draw.

/** @import {Blocks, Frame, Point} from "./protocol.js" */

export class Picture {
  /** The image of a frame that came as shades. It is used again for each such frame. */
  #canvas = document.createElement("canvas");
  /** A pixel for each block. @type {HTMLCanvasElement | ImageBitmap} */
  image = this.#canvas;
  /** The pixels, each as the bytes of its colour. Those of an image from the GPU are read only when needed. @type {Uint32Array | undefined} */
  #pixels;
  /** The pixel of each shade. */
  #pixelOfShade = new Uint32Array();

  /** @param {number[][]} colours The colour of each shade. The first is that of a dead cell. */
  useColours(colours) {
    this.#pixelOfShade = new Uint32Array(Uint8Array.from(colours.flatMap((colour) => [...colour, 255])).buffer);
  }

  /**
   * @param {Frame} frame
   * @param {Blocks} blocks
   */
  show({ shades, picture }, { across, down }) {
    if (this.image instanceof ImageBitmap) this.image.close();
    this.image = picture ?? this.#canvas;
    this.#pixels = undefined;
    if (picture) return;
    const imageData = new ImageData(across, down);
    const pixels = new Uint32Array(imageData.data.buffer);
    const pixelOfShade = this.#pixelOfShade;
    for (let index = 0; index < pixels.length; index++) pixels[index] = pixelOfShade[shades[index]];
    this.#pixels = pixels;
    this.#sizedContext(across, down).putImageData(imageData, 0, 0);
  }

  /** @type {(width: number, height: number) => CanvasRenderingContext2D} */
  #sizedContext(width, height) {
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    return /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  }

  #readPixels() {
    const { width, height } = this.image;
    const context = this.#sizedContext(width, height);
    context.drawImage(this.image, 0, 0);
    return new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
  }

  /**
   * Whether the block in a column and a row has any cell that is not dead.
   * @param {Point} block
   */
  hasCellsAt([column, row]) {
    const { width, height } = this.image;
    if (column < 0 || column >= width || row < 0 || row >= height) return false;
    this.#pixels ??= this.#readPixels();
    return this.#pixels[row * width + column] !== this.#pixelOfShade[0];
  }

  /**
   * The block with cells that is nearest to a place, if there is any.
   * @param {Point} place In blocks.
   * @returns {Point | undefined}
   */
  nearestCells([x, y]) {
    /** @type {Point | undefined} */
    let nearest;
    let leastSquare = Infinity;
    for (let row = 0; row < this.image.height; row++) {
      for (let column = 0; column < this.image.width; column++) {
        const square = (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2;
        if (square < leastSquare && this.hasCellsAt([column, row])) [nearest, leastSquare] = [[column, row], square];
      }
    }
    return nearest;
  }
}
