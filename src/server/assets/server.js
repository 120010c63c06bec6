// Requests to the server, and what it sends.

import { byId } from "./dom.js";

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */
/** @typedef {[x: number, y: number]} Point */
/**
 * @typedef {object} Blocks The squares of cells that a frame's pixels show.
 * @property {number} x The first cell's column.
 * @property {number} y The first cell's row.
 * @property {number} side The cells along a block. It is a power of two.
 * @property {number} across
 * @property {number} down
 */
/** @typedef {"step_back" | "undo" | "redo" | "clear" | {stroke: {cells: Point[], state: number}}} Command */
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
 */
/**
 * @typedef {object} Frame As `BoardFrame` in page/frame.rs.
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
/** @typedef {{board: Board, isDone: boolean, isInherited: boolean}} AnotherBoard As `of_another_board` in page/frame.rs. */

/** After this long with no reply, the page says so. */
const PATIENCE_MILLISECONDS = 4000;
/** A proxy answers with one of these for a server that does not answer. */
const PROXY_STATUSES = [502, 503, 504];
/** Accepting this type makes the server give its errors as JSON. */
const ERRORS_AS_JSON = "application/vnd.teralife+json";

/** The server's reason for not doing something, and the form's field that is at fault, if any. */
export class Refusal extends Error {
  /** @param {{why: string, field?: string | null}} reason */
  constructor({ why, field }) {
    super(why);
    this.field = field;
  }
}

/** No reply came, so the server may or may not have done what was asked. */
export class NoReply extends Error {}

/**
 * Returns the body of the reply, or throws a `Refusal` or a `NoReply`.
 * @param {string} address
 * @param {BodyInit} [body] Makes it a POST.
 * @returns {Promise<Uint8Array>}
 */
export async function ask(address, body, type = "text/plain") {
  const headers = { accept: ERRORS_AS_JSON, "content-type": type };
  const timer = setTimeout(() => (byId("silence").hidden = false), PATIENCE_MILLISECONDS);
  const reply = await fetch(address, { method: body === undefined ? "GET" : "POST", headers, body }).catch(() => undefined);
  const buffer = await reply?.arrayBuffer().catch(() => undefined);
  clearTimeout(timer);
  const isJson = reply?.headers.get("content-type") === "application/json";
  const isSilent = !reply || !buffer || (!isJson && PROXY_STATUSES.includes(reply.status));
  byId("silence").hidden = !isSilent;
  if (isSilent) throw new NoReply("The server did not answer, so that was not done.");
  const bytes = new Uint8Array(buffer);
  if (reply.ok) return bytes;
  if (isJson) throw new Refusal(JSON.parse(textOf(bytes)));
  throw new Refusal({ why: `The server answered ${reply.status} ${reply.statusText}.` });
}

/** @param {Uint8Array} bytes */
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/**
 * @param {object} request As `FrameRequest` in page/request.rs.
 * @returns {Promise<Frame | AnotherBoard>} A description, if the visitor now has another board.
 */
export async function askForFrame(request) {
  const bytes = await ask("/live", JSON.stringify(request), "application/json");
  const lineEnd = bytes.indexOf("\n".charCodeAt(0));
  const header = JSON.parse(textOf(bytes.subarray(0, lineEnd)));
  return { ...header, shades: bytes.subarray(lineEnd + 1) };
}
