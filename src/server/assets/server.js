// Requests to the server, and what it sends.

import { byId } from "./dom.js";

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {{x: number, y: number, side: number, across: number, down: number}} Blocks */
/** @typedef {"step_back" | "undo" | "redo" | "clear" | {stroke: {cells: Point[], state: number}}} Command */
/**
 * @typedef {object} Board As `Description` in description.rs.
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
 */
/**
 * @typedef {object} Frame As in frame.rs.
 * @property {{board: number, changes: number}} version
 * @property {string} generation
 * @property {string} population
 * @property {Rect | null} bounds
 * @property {Rect} place The cells that the shades cover.
 * @property {string | null} limit What has stopped the stepping.
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {boolean} canStepBack
 * @property {[x: number, y: number, neighbours: number, isAlive: boolean, willLive: boolean][]} counts
 * @property {Point[]} graph
 * @property {Uint8Array} shades
 */
/** @typedef {{board: Board, isDone: boolean, isInherited: boolean}} AnotherBoard As `of_another_board` in frame.rs. */

/** After this many milliseconds with no reply, the page says so. */
const PATIENCE = 4000;

/** The server's reason for not doing something, and the form's field that is at fault, if any. */
export class Refusal extends Error {
  /** @param {{why: string, field?: string | null}} reason */
  constructor({ why, field }) {
    super(why);
    this.field = field;
  }
}

/** No reply came, so the server may or may not have done what was asked. */
export class Silence extends Error {}

/**
 * @param {string} address
 * @param {BodyInit} [body] Makes it a POST.
 * @returns {Promise<Uint8Array>}
 */
export async function ask(address, body, type = "text/plain") {
  const headers = { accept: "application/vnd.teralife+json", "content-type": type };
  const timer = setTimeout(() => (byId("silence").hidden = false), PATIENCE);
  const reply = await fetch(address, { method: body === undefined ? "GET" : "POST", headers, body }).catch(() => undefined);
  const buffer = await reply?.arrayBuffer().catch(() => undefined);
  clearTimeout(timer);
  const isOurs = reply?.headers.get("content-type") === "application/json";
  // A proxy answers with one of these for a server that does not.
  const isSilent = !reply || !buffer || (!isOurs && [502, 503, 504].includes(reply.status));
  byId("silence").hidden = !isSilent;
  if (isSilent) throw new Silence("The server did not answer, so that was not done.");
  const bytes = new Uint8Array(buffer);
  if (reply.ok) return bytes;
  throw new Refusal(isOurs ? JSON.parse(textOf(bytes)) : { why: `The server answered ${reply.status} ${reply.statusText}.` });
}

/** @param {Uint8Array} bytes */
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/**
 * @param {object} request As `FrameRequest` in live.rs.
 * @returns {Promise<Frame | AnotherBoard>} A description, if the visitor now has another board.
 */
export async function askForFrame(request) {
  const bytes = await ask("/live", JSON.stringify(request), "application/json");
  const lineEnd = bytes.indexOf(10);
  return { ...JSON.parse(textOf(bytes.subarray(0, lineEnd))), shades: bytes.subarray(lineEnd + 1) };
}
