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
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {boolean} canStepBack
 * @property {[x: number, y: number, neighbours: number, isAlive: boolean, willLive: boolean][]} counts
 * @property {Point[]} graph
 * @property {Uint8Array} shades
 */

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

/**
 * @param {string} address
 * @param {BodyInit} [body] Makes it a POST.
 * @returns {Promise<Uint8Array>}
 */
export async function ask(address, body, type = "text/plain") {
  const headers = { accept: "application/vnd.teralife+json", "content-type": type };
  const timer = setTimeout(() => (byId("silence").hidden = false), PATIENCE);
  let reply, bytes;
  try {
    reply = await fetch(address, { method: body === undefined ? "GET" : "POST", headers, body });
    bytes = new Uint8Array(await reply.arrayBuffer());
  } catch {
    throw new Refusal({ why: "The server did not answer, so that was not done." });
  } finally {
    clearTimeout(timer);
    byId("silence").hidden = bytes !== undefined;
  }
  if (reply.ok) return bytes;
  const isOurs = reply.headers.get("content-type") === "application/json";
  throw new Refusal(isOurs ? JSON.parse(textOf(bytes)) : { why: `The server answered ${reply.status} ${reply.statusText}.` });
}

/** @param {Uint8Array} bytes */
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/**
 * @param {object} request As `FrameRequest` in live.rs.
 * @returns {Promise<Frame | {board: Board}>} A description, if the visitor now has another board.
 */
export async function askForFrame(request) {
  const bytes = await ask("/live", JSON.stringify(request), "application/json");
  const lineEnd = bytes.indexOf(10);
  return { ...JSON.parse(textOf(bytes.subarray(0, lineEnd))), shades: bytes.subarray(lineEnd + 1) };
}
