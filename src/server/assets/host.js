// The server as the page's host.

import { byId } from "./dom.js";
import { NoReply, Refusal, headerFor, joinMessage, paceOfAddress, splitMessage, textOf } from "./protocol.js";

/** @import {Board, Catalogue, Frame, Host, Reason} from "./protocol.js" */

/**
 * @typedef {object} ScriptState What the server has put in the page. See `html` in server/home_page.rs.
 * @property {Catalogue} catalogue
 * @property {Board} board
 * @property {{seconds: number, generations: number | null} | null} auto
 * @property {Reason[]} reasons
 */

/** After this long with no reply, the page says so. */
const PATIENCE_MILLISECONDS = 4000;
/** How often an idle page looks for changes. */
const POLL_MILLISECONDS = 1500;
/** A proxy answers with one of these for a server that does not answer. */
const PROXY_STATUSES = [502, 503, 504];
/** Accepting this type makes the server give its errors as JSON. */
const ERRORS_AS_JSON = "application/vnd.teralife+json";
const SECONDS_A_YEAR = 365 * 86400;

/** The version of the board that the page shows. @type {Frame["version"] | undefined} */
let shownVersion;
/** When the last frame came. */
let shownAt = 0;

/**
 * Returns the body of the reply, or throws a `Refusal` or a `NoReply`.
 * @param {string} address
 * @param {{body?: BodyInit, type?: string, signal?: AbortSignal}} options A body makes it a POST. A request with a signal
 *   may take any time.
 */
async function ask(address, { body, type = "application/octet-stream", signal } = {}) {
  const headers = { accept: ERRORS_AS_JSON, "content-type": type };
  const timer = signal ? undefined : setTimeout(() => (byId("silence").hidden = false), PATIENCE_MILLISECONDS);
  const reply = await fetch(address, { method: body === undefined ? "GET" : "POST", headers, body, signal }).catch(() => undefined);
  const buffer = await reply?.arrayBuffer().catch(() => undefined);
  clearTimeout(timer);
  signal?.throwIfAborted();
  const isJson = reply?.headers.get("content-type") === "application/json";
  const isSilent = !reply || !buffer || (!isJson && PROXY_STATUSES.includes(reply.status));
  byId("silence").hidden = !isSilent;
  if (isSilent) throw new NoReply("The server did not answer, so that was not done.");
  const bytes = new Uint8Array(buffer);
  if (reply.ok) return bytes;
  if (isJson) throw new Refusal(JSON.parse(textOf(bytes)).reasons);
  throw new Refusal([{ why: `The server answered ${reply.status} ${reply.statusText}.` }]);
}

/**
 * Notices another tab's changes, and a server that has gone or come back.
 * @param {() => unknown} refresh
 */
async function poll(refresh) {
  if (performance.now() - shownAt > POLL_MILLISECONDS && !document.hidden) {
    const reply = await ask("/version").then(textOf, () => undefined);
    if (reply && !isShown(JSON.parse(reply))) refresh();
  }
  setTimeout(poll, POLL_MILLISECONDS, refresh);
}

/** @param {Frame["version"] | null} version It is null if the server has no board for this visitor. */
function isShown(version) {
  return version?.board === shownVersion?.board && version?.changes === shownVersion?.changes;
}

/** @type {Host} */
export const host = {
  drawsOnGpu: false,

  async start() {
    // With this cookie, loading the page again does not advance the board.
    document.cookie = `teralife-script=1; max-age=${SECONDS_A_YEAR}; samesite=lax`;
    /** @type {ScriptState} */
    const { auto, ...state } = JSON.parse(document.body.dataset.state ?? "");
    const pace = auto ? paceOfAddress(auto.seconds, auto.generations) : undefined;
    return { ...state, pace, plan: [], address: [...new URLSearchParams(location.search)] };
  },

  connect: ({ refresh }) => void setTimeout(poll, POLL_MILLISECONDS, refresh),

  async askForFrame(request) {
    const { header, bytes } = splitMessage(await ask("/live", { body: JSON.stringify(request), type: "application/json" }));
    return { ...header, shades: bytes };
  },

  afterFrame({ frame }) {
    shownVersion = frame.version;
    shownAt = performance.now();
  },

  async create(newBoard) {
    const reply = await ask("/new", { body: joinMessage(headerFor(newBoard), newBoard.files) });
    return JSON.parse(textOf(reply)).choices;
  },

  thumbnail: async (name) => `/thumbnails/${name}`,

  identify: async (signal) => textOf(await ask("/identify", { body: "", signal })),

  async share() {
    // The reply is the page that a browser with no script would get. Its main part goes in the dialog.
    const page = new DOMParser().parseFromString(textOf(await ask("/share", { body: "" })), "text/html");
    return /** @type {Element} */ (page.getElementById("shared"));
  },

  addressWith: (parameters) => `/?${new URLSearchParams(parameters.length > 0 ? parameters : { generation: "0" })}`,
};
