// What the page and its host say to each other. The host is the server, or the site's worker.

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {[name: string, value: string][]} Settings The parameters of an address, or the fields of a form. */
/**
 * @typedef {object} Blocks The squares of cells that a frame's pixels show.
 * @property {number} x The first cell's column.
 * @property {number} y The first cell's row.
 * @property {number} side The cells along a block. It is a power of two.
 * @property {number} across
 * @property {number} down
 */
/** @typedef {"step_back" | "undo" | "redo" | "clear" | {stroke: {cells: Point[], state: number}}} Command */
/** @typedef {{command: Command, generations?: undefined} | {command?: undefined, generations: number}} Work */
/**
 * @typedef {object} Catalogue As in page/catalogue.rs.
 * @property {{name: string, kind: string}[]} patterns
 * @property {string[]} rules
 * @property {number[]} speeds
 * @property {number} mostGenerations
 */
/**
 * @typedef {object} Board As `Description` in page/description.rs.
 * @property {number} id
 * @property {Rect | null} grid
 * @property {Rect | null} bounds
 * @property {string} facts
 * @property {string | null} name
 * @property {string[]} comments
 * @property {string[]} notes
 * @property {string | null} downloadNote
 * @property {string | null} given
 * @property {number[][]} colours
 * @property {string[]} states
 * @property {{labels: string[], isFixed: boolean} | null} ages
 * @property {boolean} hasHistory
 * @property {string} engine
 * @property {boolean} isOnGpu
 */
/**
 * @typedef {object} FrameRequest With some `Blocks`, it is as in page/request.rs.
 * @property {number} board
 * @property {number} [action]
 * @property {Command} [command]
 * @property {number} [generations]
 * @property {boolean} [continues]
 * @property {number} [milliseconds]
 * @property {boolean} [ages]
 * @property {boolean} [counts]
 * @property {boolean} [graph]
 */
/** @typedef {[x: number, y: number, neighbours: number, isAlive: boolean, willLive: boolean, diesOfAge: boolean]} Count */
/** @typedef {[generation: number, least: number, greatest: number]} GraphColumn */
/**
 * @typedef {object} Frame As `BoardFrame` in page/frame.rs.
 * @property {{board: number, changes: number}} version
 * @property {string} generation
 * @property {string} population
 * @property {Rect | null} bounds
 * @property {Rect} place The cells that the pixels cover.
 * @property {boolean} isLit Whether every block that has a cell is bright.
 * @property {number} stepped The generations that the request has done.
 * @property {string | null} limit What has stopped the stepping.
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {boolean} canStepBack
 * @property {Count[]} counts
 * @property {GraphColumn[]} graph
 * @property {Uint8Array} shades One for each block, unless there is a picture.
 * @property {ImageBitmap} [picture] The blocks as the visitor's GPU has drawn them.
 */
/**
 * @typedef {object} AnotherBoard As `of_another_board` in page/frame.rs.
 * @property {Board} board
 * @property {boolean} isDone
 * @property {boolean} isInherited
 * @property {Work[]} [plan] What is still to be done to it.
 * @property {BoardPace} [pace] If there is one, the board is to run.
 */
/** @typedef {{field?: string | null, why: string}} Reason */
/** @typedef {{name: string, bytes: Uint8Array<ArrayBuffer>}} NamedFile */
/**
 * @typedef {object} NewBoard As `NewBoardRequest` in page/new_board.rs.
 * @property {Settings} settings
 * @property {NamedFile[]} [files]
 * @property {string} [member]
 */
/**
 * @typedef {object} BoardPace A pace that belongs to one board, in place of the slider's.
 * @property {number} rate Generations a second.
 * @property {number} batch The generations that are stepped together.
 * @property {string} label
 * @property {Settings} address The parameters that bring it back after a reload.
 */
/**
 * @typedef {object} Opening What the page starts from.
 * @property {Catalogue} catalogue
 * @property {Board} board
 * @property {BoardPace} [pace] If there is one, the board is running.
 * @property {Work[]} plan What is still to be done to the board.
 * @property {Reason[]} reasons Why the address could not be followed.
 * @property {Settings} address
 * @property {string} [invitation] It is shown until the visitor zooms.
 */
/**
 * @typedef {object} Page What a host may ask of the page.
 * @property {() => Promise<void>} pause Pauses, and waits until the host has every change.
 * @property {() => Promise<void>} refresh
 * @property {() => void} showNewBoard
 */
/**
 * @typedef {object} Host What `host.js` exports. Its promises may fail with a `Refusal` or a `NoReply`.
 * @property {() => Promise<Opening>} start
 * @property {(page: Page) => void} connect Is called once, when the page is ready.
 * @property {boolean} drawsOnGpu Whether a board on a GPU comes as pictures, which cost little however large.
 * @property {(request: FrameRequest & Blocks) => Promise<Frame | AnotherBoard>} askForFrame
 * @property {(state: {frame: Frame, plan: Work[], isRunning: boolean}) => void} afterFrame
 * @property {(newBoard: NewBoard) => Promise<string[]>} create If the file is an archive of several patterns, it makes no
 *   board, and gives their names.
 * @property {(name: string) => Promise<string>} thumbnail The address of a built-in pattern's picture.
 * @property {(signal: AbortSignal) => Promise<string>} identify
 * @property {() => Promise<Element>} share The contents of a dialog, with any link as `#link`.
 * @property {(parameters: Settings) => string} addressWith An address that shows the board as it is.
 */

/** A link's pace is never faster than one step in this time. */
const LEAST_AUTO_SECONDS = 0.1;

/** The host's reasons for not doing something. */
export class Refusal extends Error {
  /** @param {Reason[]} reasons */
  constructor(reasons) {
    super(reasons.map(({ why }) => why).join("\n"));
    this.reasons = reasons;
  }
}

/** No reply came, so the host may or may not have done what was asked. */
export class NoReply extends Error {}

/** @param {Uint8Array} bytes */
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/**
 * A message, as in page/message.rs.
 * @param {object} header
 * @param {NamedFile[]} files
 */
export function joinMessage(header, files = []) {
  const parts = [new TextEncoder().encode(`${JSON.stringify(header)}\n`), ...files.map(({ bytes }) => bytes)];
  const message = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let end = 0;
  for (const part of parts) {
    message.set(part, end);
    end += part.length;
  }
  return message;
}

/** @param {Uint8Array<ArrayBuffer>} message */
export function splitMessage(message) {
  const lineEnd = message.indexOf("\n".charCodeAt(0));
  return { header: JSON.parse(textOf(message.subarray(0, lineEnd))), bytes: message.subarray(lineEnd + 1) };
}

/**
 * The header of a request for a new board. Its files follow it in the message.
 * @param {NewBoard} newBoard
 */
export function headerFor({ settings, files = [], member }) {
  return { settings, member, files: files.map(({ name, bytes }) => ({ name, length: bytes.length })) };
}

/**
 * The pace that an address asks for with `auto`.
 * @param {number} seconds
 * @param {number | null} generations For each step.
 * @returns {BoardPace}
 */
export function paceOfAddress(seconds, generations) {
  const batch = generations || 1;
  /** @type {Settings} */
  const address = [["auto", String(seconds)], ["generation", String(generations ?? 0)]];
  return { rate: batch / Math.max(seconds, LEAST_AUTO_SECONDS), batch, label: `every ${seconds} s`, address };
}
