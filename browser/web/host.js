// The site's worker as the page's host, and the controls that only the site has.

import { BoardKeeper } from "./board_keeper.js";
import { BoardWorker, WorkerFailure } from "./board_worker.js";
import { byId, showError, showNotes } from "./dom.js";
import { headerFor, textOf } from "./protocol.js";
import { shareDialog } from "./sharing.js";
import { PACES, measureSides, openSoup } from "./soups.js";
import { askedEngine, start } from "./starting.js";

/** @import {Frame, Host, Page} from "./protocol.js" */

/** A download's bytes are kept for this long, while the browser saves them. */
const DOWNLOAD_MILLISECONDS = 60_000;

/** The thumbnails wait for the first board to catch up, but no longer than this. */
const THUMBNAILS_WAIT_MILLISECONDS = 2000;

const keeper = new BoardKeeper();
/** @type {Frame | undefined} */
let latestFrame;
/** @type {Page} */
let page;
let beginThumbnails = () => {};
const thumbnailsTurn = new Promise((resolve) => (beginThumbnails = () => resolve(undefined)));

/**
 * Does some work with the worker. If the worker fails at it, the next frame makes the board again.
 * @template T
 * @param {() => Promise<T>} work
 */
async function recovering(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof WorkerFailure) void page.refresh();
    throw error;
  }
}

/**
 * Makes a button do some work, during which it cannot be pressed.
 * @param {Element} button
 * @param {() => Promise<unknown>} work
 */
function onClick(button, work) {
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    if (document.body.ariaBusy) return;
    document.body.ariaBusy = "true";
    await recovering(work).catch(showError);
    document.body.ariaBusy = null;
  });
}

/** @param {string} name Such as `board.rle`. */
async function download(name) {
  const { bytes } = await keeper.worker.ask({ file: name.split(".").at(-1) });
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

async function verify() {
  await page.pause();
  showNotes(["Verifying…"]);
  try {
    const { header } = await keeper.worker.ask("verify");
    keeper.noteGenerations(header.stepped);
    showNotes([header.text]);
  } catch (error) {
    showNotes([]);
    // The board then goes to the CPU, with a note that says why.
    if (!(error instanceof WorkerFailure)) throw error;
  }
  void page.refresh();
}

/** The device is timed each time that one of these is wanted, since its GPU may have been lost. */
function connectSoups() {
  for (const size of /** @type {const} */ (["smooth", "largest"])) {
    onClick(byId(`${size}-soup`), async () => {
      await page.pause();
      const sides = await measureSides(keeper, askedEngine);
      // Asked for by name, the GPU refuses a soup that it cannot hold, and does not leave it to the CPU.
      await openSoup(keeper, { side: sides[size], engine: sides.engine === "gpu" ? "gpu" : askedEngine });
      keeper.runAt(PACES[size]);
      page.showNewBoard();
    });
  }
}

/** @type {Host} */
export const host = {
  drawsOnGpu: true,

  start: () => start(keeper).catch((error) => Promise.reject(new Error(`teralife could not start in this browser: ${error.message}`))),

  connect(given) {
    page = given;
    setTimeout(beginThumbnails, THUMBNAILS_WAIT_MILLISECONDS);
    connectSoups();
    onClick(byId("verify"), verify);
    onClick(byId("earlier"), () => keeper.bringBackEarlier().then(page.showNewBoard));
    for (const link of byId("downloads").querySelectorAll("a")) onClick(link, () => download(link.getAttribute("href") ?? ""));
    // A link to the site that differs only in its fragment does not load the page again by itself.
    addEventListener("hashchange", () => location.reload());
    // It is missing on a plain HTTP host, where the page then needs the network.
    navigator.serviceWorker?.register("offline.js").catch(() => {});
  },

  askForFrame: (request) => keeper.askForFrame(request),

  afterFrame(state) {
    latestFrame = state.frame;
    byId("verify").hidden = !keeper.board?.isOnGpu;
    if (state.plan.length === 0) beginThumbnails();
    void keeper.keepIfDue(state);
    const earlier = keeper.record?.earlier;
    Object.assign(byId("earlier"), { hidden: !earlier, title: earlier?.facts ?? "" });
  },

  create: (newBoard) => recovering(async () => (await keeper.open(newBoard)).choices),

  async thumbnail(name) {
    await thumbnailsTurn;
    const { bytes } = await keeper.worker.ask({ thumbnail: name });
    return URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
  },

  // Identifying cannot be cut into slices, so it has a worker of its own, which can be ended.
  async identify(signal) {
    const { bytes } = await recovering(() => keeper.worker.ask("copyToIdentify"));
    signal.throwIfAborted();
    const helper = new BoardWorker();
    signal.addEventListener("abort", () => helper.end());
    const files = [{ name: "board.tlife", bytes }];
    try {
      const engine = keeper.board?.grid ? "cpu" : "auto";
      await helper.ask({ open: headerFor({ settings: [["engine", engine]], files }) }, { files });
      return textOf((await helper.ask("identify")).bytes);
    } finally {
      helper.end();
    }
  },

  share() {
    const downloadFile = () => void recovering(() => download("board.tlife")).catch(showError);
    return recovering(() => shareDialog(keeper, /** @type {Frame} */ (latestFrame), downloadFile));
  },

  addressWith(parameters) {
    const query = String(new URLSearchParams(askedEngine === "auto" ? parameters : [["engine", askedEngine], ...parameters]));
    return location.pathname + (query && `?${query}`);
  },
};
