// The text about the board: its facts, its generation, its speed and its legends.

import { asSentence, byId, element, showNotes, withText } from "./dom.js";
import { drawGraph } from "./graph.js";
import { agesBox, chosenSpeed, countsBox, drawTool, graphBox, penMenu, showsCounts } from "./settings.js";
import { ALIVE } from "./view.js";

/** @import {Board, Frame} from "./protocol.js" */
/** @import {FrameLoop} from "./frames.js" */
/** @import {View} from "./view.js" */

/** The start, the middle and the end of the ramp of ages, counted from the shade `ALIVE`. */
const AGE_RAMP_STOPS = [0, 16, 31];
/** The speed that is shown is the mean over about this long. */
const RATE_MILLISECONDS = 1000;
/** Cells that are skipped count as updated. A higher rate than this only means that the board is at rest. */
const MAX_SHOWN_RATE = 1e15;

const graphCanvas = element("graph", HTMLCanvasElement);
/** The generations that have been stepped since the time `since`, while the board is running. @type {{generations: number, since: number} | undefined} */
let timing;

/** @param {View} view It has the board. */
export function showBoard(view) {
  const { board } = view;
  byId("facts").textContent = board.facts;
  showNotes(board.notes.map(asSentence));
  const heading = board.name ? [withText("h2", board.name)] : [];
  byId("about").replaceChildren(...heading, ...board.comments.map((line) => withText("p", line)));
  byId("download-note").textContent = board.downloadNote;
  byId("given").textContent = board.given;
  byId("offer").hidden = !board.given;
  byId("rate").textContent = "";
  timing = undefined;
  penMenu.replaceChildren(...board.states.map((label, index) => new Option(label, String(index + 1))));
  penMenu.hidden = board.states.length < 2;
  showAgeLegend(view);
}

/** @param {View} view */
function showAgeLegend(view) {
  const legend = view.board.ages;
  let whyDisabled = "";
  if (!legend) whyDisabled = "This rule's cells have no ages";
  else if (legend.isFixed) whyDisabled = "Always on under a maximum age";
  agesBox.disabled = whyDisabled !== "";
  agesBox.labels?.[0].setAttribute("title", whyDisabled);
  byId("age-labels").replaceChildren(...(legend?.labels ?? []).map((label) => withText("span", label)));
  const stops = AGE_RAMP_STOPS.map((step) => view.colour(ALIVE + step));
  byId("age-ramp").style.background = `linear-gradient(90deg, ${stops.join()})`;
  byId("too-old").hidden = !legend?.isFixed;
}

/**
 * @param {Frame} frame
 * @param {Board} board
 */
export function showFrame(frame, board) {
  byId("status").textContent = `generation ${frame.generation}, population ${frame.population}`;
  element("undo", HTMLButtonElement).disabled = !frame.canUndo;
  element("redo", HTMLButtonElement).disabled = !frame.canRedo;
  element("back", HTMLButtonElement).disabled = !frame.canStepBack;
  if (graphBox.checked) drawGraph(graphCanvas, frame.graph);
  if (board.grid) showRate(frame.stepped, board.grid, board.engine);
}

/**
 * Shows the cell updates a second, by the wall clock.
 * @param {number} stepped
 * @param {import("./protocol.js").Rect} grid
 * @param {string} engine
 */
function showRate(stepped, [, , width, height], engine) {
  if (!timing) return;
  timing.generations += stepped;
  const milliseconds = performance.now() - timing.since;
  if (milliseconds < RATE_MILLISECONDS || timing.generations === 0) return;
  const rate = (width * height * timing.generations * 1000) / milliseconds;
  const inWords = rate.toLocaleString("en", { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 3 });
  byId("rate").textContent = rate > MAX_SHOWN_RATE ? "" : `${inWords} cell updates a second on the ${engine.toUpperCase()}`;
  timing = { generations: 0, since: performance.now() };
}

/**
 * @param {FrameLoop} loop
 * @param {string} hint What to say if there is nothing more pressing.
 */
export function showControls(loop, hint) {
  const { view } = loop;
  const planned = loop.plan.reduce((sum, work) => sum + (work.generations ?? 0), 0);
  const hasPlan = loop.plan.length > 0;
  const isStepping = loop.isRunning || hasPlan;
  timing = isStepping ? (timing ?? { generations: 0, since: performance.now() }) : undefined;
  if (!isStepping) byId("rate").textContent = "";
  setText("run", hasPlan ? "Stop" : loop.isRunning ? "Pause" : "Run");
  setText("pace", loop.boardPace?.label ?? (chosenSpeed() === Infinity ? "flat out" : `${chosenSpeed()} gen/s`));

  const legend = view.board.ages;
  const showsAges = legend && (agesBox.checked || legend.isFixed) && view.showsSingleCells();
  byId("age-legend").hidden = !showsAges;
  byId("count-legend").hidden = !showsCounts(view);
  const progress = planned > 0 ? `Catching up: ${planned.toLocaleString("en")} generations to go` : "Catching up";
  const text = (hasPlan && progress) || whyUnseen(view, loop.latestFrame) || hint;
  setText("hint", text);
  byId("hint").hidden = !text;
  graphCanvas.hidden = !graphBox.checked;
  view.canvas.classList.toggle("moves", !drawTool.checked);
}

/**
 * Replacing a button's text at every frame would make some browsers miss its clicks.
 * @type {(id: string, text: string) => void}
 */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Says why the visitor cannot see what they have asked for, or is empty.
 * @param {View} view
 * @param {Frame | undefined} frame
 */
function whyUnseen(view, frame) {
  if (frame?.bounds && !view.shows(frame.bounds)) return "The cells are out of view: press Fit";
  if (countsBox.checked && !showsCounts(view)) return "Zoom in to see neighbour counts";
  if (agesBox.checked && view.board.ages && !view.showsSingleCells()) return "Zoom in to see ages";
  return "";
}
