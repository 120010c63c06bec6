// Starts the page, and connects its parts. `host.js` is the server's or the site's, and the other scripts are the same
// for both. `frames.js` is the place to read next.

import { drawCounts } from "./counts.js";
import { byId, dropFocus, element, showError, showMessage, showNotes } from "./dom.js";
import { showBoard, showControls, showFrame } from "./facts.js";
import { connectForms, openPanel } from "./forms.js";
import { FrameLoop } from "./frames.js";
import { host } from "./host.js";
import { Keys } from "./keys.js";
import { Pointers } from "./pointers.js";
import { connectSettings, countsBox, drawTool, penMenu, showsCounts, speedSlider } from "./settings.js";
import { connectTasks, stopIdentifying } from "./tasks.js";
import { COUNTS_FROM, View } from "./view.js";

/** What one press of a zoom button multiplies or divides the scale by. */
const ZOOM_FACTOR = 1.5;

document.body.classList.add("scripted");
const opening = await host.start().catch((error) => {
  showError(error);
  throw error;
});

/** Whether the view is on its way in to some cells, so that their neighbours can be counted. */
let isZoomingToCounts = false;
let invitation = opening.invitation ?? "";
/** The address that the browser has been given. */
let address = "";

const view = new View(element("canvas", HTMLCanvasElement), opening.board, () => void loop.refresh());
const loop = new FrameLoop(view, opening, { onBoard, onFrame, onChange });
const pointers = new Pointers(view, { isChosen: () => drawTool.checked, onStroke });
const keys = new Keys(view, onStroke);
const pause = () => loop.setRunning(false);

/** @type {import("./frames.js").Listener["onBoard"]} */
function onBoard(board, keepsPlace) {
  if (!keepsPlace) {
    pointers.cancelStroke();
    keys.hideCursor();
    stopIdentifying();
    if (board !== opening.board) invitation = "";
  }
  view.open(board, keepsPlace);
  showBoard(view);
}

/** @type {import("./frames.js").Listener["onFrame"]} */
function onFrame(frame) {
  showFrame(frame, view.board);
  zoomToCounts();
}

function onChange() {
  if (view.showsSingleCells() && view.scale > 2) invitation = "";
  showControls(loop, invitation);
  // With this address, loading the page again shows the board as it is, and goes on with a link's pace.
  const wanted = host.addressWith((loop.isRunning && loop.boardPace?.address) || []);
  if (wanted !== address) history.replaceState(null, "", (address = wanted));
}

/** @param {import("./protocol.js").Point[]} cells There are none for a tap from too far away. */
function onStroke(cells) {
  if (cells.length === 0) showMessage("Zoom in until single cells show, and then draw.");
  else loop.send({ command: { stroke: { cells, state: Number(penMenu.value) } } });
}

function zoomToCounts() {
  isZoomingToCounts &&= countsBox.checked && !showsCounts(view);
  if (isZoomingToCounts) view.zoomTowardsCells(ZOOM_FACTOR * COUNTS_FROM);
}

/** @param {HTMLInputElement} changed */
function onSetting(changed) {
  if (changed === speedSlider) loop.boardPace = undefined;
  if (changed === countsBox) isZoomingToCounts = true;
  void loop.refresh();
}

function showNewBoard() {
  openPanel(false);
  // The keys then go to the board.
  dropFocus();
  loop.plan = [];
  void pause();
}

function clearBoard() {
  if (view.board.hasHistory || confirm("This board is too large for undo. Clear it?")) loop.send({ command: "clear" });
}

function connectButtons() {
  /** What a click does, by the element's ID. @type {Record<string, () => unknown>} */
  const clicks = {
    run: () => loop.setRunning(!loop.isRunning && loop.plan.length === 0),
    step: () => loop.send({ generations: 1 }),
    back: () => loop.send({ command: "step_back" }),
    undo: () => loop.send({ command: "undo" }),
    redo: () => loop.send({ command: "redo" }),
    clear: clearBoard,
    fit: () => view.fit(view.board.grid ?? loop.latestFrame?.bounds ?? null),
    "zoom-in": () => view.zoomAndPan(ZOOM_FACTOR),
    "zoom-out": () => view.zoomAndPan(1 / ZOOM_FACTOR),
    draw: onChange,
    move: onChange,
    notes: () => getSelection()?.isCollapsed && showNotes([]),
    message: () => showMessage(""),
    "open-panel": () => openPanel(true),
    "close-panel": () => openPanel(false),
  };
  for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
}

view.hostDrawsOnGpu = host.drawsOnGpu;
view.drawOverlay = (context, frame) => {
  if (showsCounts(view)) drawCounts(context, view, frame.counts);
  keys.drawCursor(context);
};
connectSettings(opening.catalogue.speeds, onSetting);
onBoard(opening.board, false);
connectButtons();
connectForms(opening, showNewBoard);
connectTasks(loop);
host.connect({ pause, refresh: () => loop.refresh(), showNewBoard });
addEventListener("beforeunload", (event) => {
  if (loop.hasUnsentStrokes) event.preventDefault();
});
