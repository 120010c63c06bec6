// The page's controls, and the loop that fetches frames.
//
// One request is under way at a time, and each asks for the view as it is then. So a slow connection or a large board
// gives fewer frames, and never a backlog. What the visitor does goes into a queue of actions, and each request carries
// either the next action or the generations that a run is due.

import { asSentence, byId, clamp, dropFocus, element, isTarget, showMessage, withText } from "./dom.js";
import { connectForms, connectSharing } from "./forms.js";
import { drawGraph } from "./graph.js";
import { Pointers } from "./pointers.js";
import { NoReply, ask, askForFrame, textOf } from "./server.js";
import { ALIVE, COUNTS_FROM, View } from "./view.js";

/** @import {AnotherBoard, Board, Command, Frame} from "./server.js" */

/** About how long a frame should take when running flat out. */
const FRAME_MILLISECONDS = 80;
/** How often an idle page looks for changes. */
const POLL_MILLISECONDS = 1500;
/** An action that got no reply is sent again after this long. */
const RETRY_MILLISECONDS = 1000;
/** Fewer generations than this to a frame would waste most of a large board's speed. */
const LEAST_FLAT_OUT_GENERATIONS = 32;
/** A link's pace is never faster than one step in this time. */
const LEAST_AUTO_SECONDS = 0.1;
/** A run that has fallen behind its pace makes up at most this much time. */
const MAX_CATCH_UP_SECONDS = 0.25;
/** What one press of a zoom button multiplies or divides the scale by. */
const ZOOM_FACTOR = 1.5;
/** The start, the middle and the end of the ramp of ages, counted from the shade `ALIVE`. */
const AGE_RAMP_STOPS = [0, 16, 31];
const SECONDS_A_YEAR = 365 * 86400;

/**
 * @typedef {object} Action The server does each action once, however often it is sent.
 * @property {number} id
 * @property {Command | "step"} command
 */
/**
 * @typedef {object} ScriptState What the server has put in the page. See `html` in server/home_page.rs.
 * @property {Board} board
 * @property {{seconds: number, generations: number | null} | null} auto
 * @property {number[]} speeds
 * @property {number} mostGenerations The server's limit for one request.
 */

/** @type {ScriptState} */
const given = JSON.parse(document.body.dataset.state ?? "");
/** The generations a second at each setting of the slider. */
const SPEEDS = [...given.speeds, Infinity];

const speedSlider = element("speed", HTMLInputElement);
const agesBox = element("ages", HTMLInputElement);
const countsBox = element("counts", HTMLInputElement);
const graphBox = element("graphs", HTMLInputElement);
const drawTool = element("draw", HTMLInputElement);
const penMenu = element("pen", HTMLSelectElement);
const graphCanvas = element("graph", HTMLCanvasElement);

/** The pace that the link asked for, until the slider is moved. */
let auto = given.auto;
let isRunning = auto !== null;
/** Whether the next generations belong to a run that is under way, which undo takes back as a whole. */
let continuesRun = false;
/** Whether the view or the controls have changed since the last request. */
let needsFrame = false;
/** The generations that a paced run is behind by, as of the time `owedAt`. It may be a fraction. */
let owed = 0;
let owedAt = performance.now();
/** The generations to a frame when running flat out. It adapts to how long frames take. */
let flatOutGenerations = 1;
/** The actions that the server has yet to answer, in order. @type {Action[]} */
let queue = [];
/** @type {Frame | undefined} */
let latestFrame;
/** The loop of `fetchFrames`, while there is one. @type {Promise<void> | undefined} */
let fetching;

// The pace of a run.

const chosenSpeed = () => SPEEDS[Number(speedSlider.value)];

/** Returns the generations that a run should step now, and counts them as done. */
function takeDueGenerations() {
  if (!isRunning) return 0;
  const now = performance.now();
  // A link may ask for several generations at a time.
  const batch = auto?.generations ?? 1;
  const rate = auto ? batch / Math.max(auto.seconds, LEAST_AUTO_SECONDS) : chosenSpeed();
  if (rate === Infinity) {
    owed = flatOutGenerations;
  } else {
    const newlyOwed = (rate * (now - owedAt)) / 1000;
    owed = Math.min(owed + newlyOwed, batch + rate * MAX_CATCH_UP_SECONDS);
  }
  const generations = Math.min(batch * Math.floor(owed / batch), given.mostGenerations);
  owed -= generations;
  owedAt = now;
  return generations;
}

/** @param {number} milliseconds How long the last frame of a run took. */
function adaptFlatOutGenerations(milliseconds) {
  const wanted = milliseconds < FRAME_MILLISECONDS ? 2 * flatOutGenerations : flatOutGenerations / 2;
  flatOutGenerations = clamp(wanted, LEAST_FLAT_OUT_GENERATIONS, given.mostGenerations);
}

/** @param {boolean} runs */
function setRunning(runs) {
  isRunning = runs;
  continuesRun = false;
  owed = 0;
  owedAt = performance.now();
  showMessage("");
  return refresh();
}

// Actions.

/** @param {Action | undefined} action */
const strokeOf = (action) => (typeof action?.command === "object" ? action.command.stroke : undefined);

const hasUnsentStrokes = () => queue.some(strokeOf);

/**
 * Queues an action. Any action but a stroke pauses the run.
 * @param {Command | "step"} command
 */
function send(command) {
  const action = { id: crypto.getRandomValues(new Uint32Array(1))[0], command };
  queue.push(action);
  showMessage("");
  if (strokeOf(action)) void refresh();
  else void setRunning(false);
}

/**
 * Forgets an action that needs no more sending.
 * @param {Action | undefined} action
 */
function dequeue(action) {
  queue = queue.filter((other) => other !== action);
  const stroke = strokeOf(action);
  if (stroke) view.pendingStrokes.delete(stroke.cells);
}

// Fetching frames.

/** Asks for a new frame. The promise settles when there is nothing more to fetch. */
function refresh() {
  needsFrame = true;
  showControls();
  fetching ??= fetchFrames();
  return fetching;
}

/** Fetches frames for as long as there is anything new to show. */
async function fetchFrames() {
  while (needsFrame || isRunning || queue.length > 0) {
    await new Promise(requestAnimationFrame);
    const action = queue.at(0);
    const generations = action ? 0 : takeDueGenerations();
    if (!needsFrame && generations === 0 && !action) continue;
    needsFrame = false;
    await fetchFrame(action, generations).catch((error) => recover(error, action));
  }
  fetching = undefined;
}

/**
 * @param {Action | undefined} action
 * @param {number} generations Those of a run. There are none with an action.
 */
async function fetchFrame(action, generations) {
  const blocks = view.blocks();
  const began = performance.now();
  const work = action?.command === "step" ? { generations: 1 } : { command: action?.command, generations, continues: continuesRun };
  // Undo takes back a run as a whole, but an action in the middle of a run by itself.
  continuesRun = action === undefined && (continuesRun || generations > 0);
  const extras = { ages: agesBox.checked, counts: countsBox.checked && view.scale >= COUNTS_FROM, graph: graphBox.checked };
  const reply = await askForFrame({ board: view.board.id, ...blocks, ...extras, ...work, action: action?.id });
  if ("board" in reply) return changeBoard(reply, action);

  dequeue(action);
  if (reply.limit) {
    isRunning = false;
    showMessage(reply.limit);
  }
  latestFrame = reply;
  view.show(reply, blocks);
  byId("status").textContent = `generation ${reply.generation}, population ${reply.population}`;
  element("undo", HTMLButtonElement).disabled = !reply.canUndo;
  element("redo", HTMLButtonElement).disabled = !reply.canRedo;
  element("back", HTMLButtonElement).disabled = !reply.canStepBack;
  drawGraph(graphCanvas, reply.graph);
  showControls();
  if (generations > 0) adaptFlatOutGenerations(performance.now() - began);
}

/**
 * Pauses after a failure. An action that was refused is dropped, and one that got no reply stays to be sent again.
 * @param {Error} error
 * @param {Action | undefined} action
 */
async function recover(error, action) {
  isRunning = false;
  showControls();
  if (error instanceof NoReply) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    return;
  }
  dequeue(action);
  view.draw();
  showMessage(error.message);
}

/**
 * Takes up a board that is new to the page. There are three ways to get one.
 * @param {AnotherBoard} reply
 * @param {Action | undefined} sent
 */
function changeBoard({ board, isDone, isInherited }, sent) {
  if (isDone) {
    // This page's own action has replaced the board, so the actions after it are meant for the new one.
    dequeue(sent);
    showBoard(board, { keepsPlace: sent?.command === "clear" });
  } else if (isInherited) {
    // The server has been restarted. The board is the same, with a new ID.
    showBoard(board, { keepsPlace: true });
  } else {
    // A form or another tab has replaced the board. Of the actions that wait, only undo and redo still make sense.
    if (hasUnsentStrokes()) showMessage("The board was replaced before your last strokes reached it.");
    const isUndoOrRedo = (/** @type {Action} */ action) => action.command === "undo" || action.command === "redo";
    queue.filter((action) => action === sent || !isUndoOrRedo(action)).forEach(dequeue);
    isRunning = false;
    pointers.cancelStroke();
    showBoard(board, { keepsPlace: false });
  }
}

/** Notices another tab's changes, and a server that has gone or come back. */
async function poll() {
  if (!fetching && !document.hidden) {
    const reply = await ask("/version").then(textOf, () => undefined);
    if (reply && !isShown(JSON.parse(reply))) await refresh();
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

/** @param {Frame["version"] | null} version It is null if the server has no board for this visitor. */
function isShown(version) {
  return version?.board === latestFrame?.version.board && version?.changes === latestFrame?.version.changes;
}

// Showing the board's facts, and the controls.

/**
 * @param {Board} board
 * @param {{keepsPlace: boolean}} options Whether the view stays where it is.
 */
function showBoard(board, { keepsPlace }) {
  view.open(board, keepsPlace);
  byId("facts").textContent = board.facts;
  byId("notes").replaceChildren(...board.notes.map((note) => withText("p", asSentence(note), "note")));
  const heading = board.name ? [withText("h2", board.name)] : [];
  byId("about").replaceChildren(...heading, ...board.comments.map((line) => withText("p", line)));
  byId("download-note").textContent = board.downloadNote;
  byId("given").textContent = board.given;
  byId("offer").hidden = !board.given;
  penMenu.replaceChildren(...board.states.map((label, index) => new Option(label, String(index + 1))));
  penMenu.hidden = board.states.length < 2;
  showAgeLegend(board.ages);
}

/** @param {Board["ages"]} legend */
function showAgeLegend(legend) {
  let whyDisabled = "";
  if (!legend) whyDisabled = "This rule's cells have no ages";
  else if (legend.isFixed) whyDisabled = "Always on under a maximum age";
  agesBox.disabled = whyDisabled !== "";
  agesBox.labels?.[0].setAttribute("title", whyDisabled);
  byId("age-labels").replaceChildren(...(legend?.labels ?? []).map((label) => withText("span", label)));
  const stops = AGE_RAMP_STOPS.map((step) => view.colour(ALIVE + step));
  byId("age-ramp").style.background = `linear-gradient(90deg, ${stops.join()})`;
}

const showsSingleCells = () => view.blocks().side === 1;

function showControls() {
  byId("run").textContent = isRunning ? "Pause" : "Run";
  byId("pace").textContent = paceInWords();
  const legend = view.board.ages;
  const showsAges = legend && (agesBox.checked || legend.isFixed) && showsSingleCells();
  byId("age-legend").hidden = !showsAges;
  byId("count-legend").hidden = !(countsBox.checked && view.scale >= COUNTS_FROM);
  const hint = zoomHint();
  Object.assign(byId("zoom-hint"), { textContent: hint, hidden: !hint });
  graphCanvas.hidden = !graphBox.checked;
  view.canvas.classList.toggle("moves", !drawTool.checked);
}

function paceInWords() {
  if (auto) return `every ${auto.seconds} s`;
  return chosenSpeed() === Infinity ? "flat out" : `${chosenSpeed()} gen/s`;
}

/** Says why the visitor cannot see what they have asked for, or is empty. */
function zoomHint() {
  if (latestFrame?.bounds && !view.shows(latestFrame.bounds)) return "The cells are out of view: press Fit";
  if (countsBox.checked && view.scale < COUNTS_FROM) return "Zoom in to see neighbour counts";
  if (agesBox.checked && view.board.ages && !showsSingleCells()) return "Zoom in to see ages";
  return "";
}

// Connecting the controls.

/**
 * Gives a control the setting that it last had in this tab, and keeps its changes.
 * @param {HTMLInputElement} input
 * @param {"value" | "checked"} property
 * @param {() => void} [onChange]
 */
function connectSetting(input, property, onChange) {
  const kept = sessionStorage.getItem(input.id);
  if (kept) Reflect.set(input, property, JSON.parse(kept));
  input.addEventListener("input", () => {
    sessionStorage.setItem(input.id, JSON.stringify(input[property]));
    onChange?.();
    void refresh();
  });
}

function connectSettings() {
  connectSetting(speedSlider, "value", () => (auto = null));
  connectSetting(agesBox, "checked");
  connectSetting(countsBox, "checked", () => {
    if (countsBox.checked && view.scale < COUNTS_FROM) view.zoomAndPan((ZOOM_FACTOR * COUNTS_FROM) / view.scale);
  });
  connectSetting(graphBox, "checked");
  graphCanvas.hidden = !graphBox.checked;
}

function clearBoard() {
  if (view.board.hasHistory || confirm("This board is too large for undo. Clear it?")) send("clear");
}

function connectButtons() {
  /** What a click does, by the element's ID. @type {Record<string, () => unknown>} */
  const clicks = {
    run: () => setRunning(!isRunning),
    step: () => send("step"),
    back: () => send("step_back"),
    undo: () => send("undo"),
    redo: () => send("redo"),
    clear: clearBoard,
    fit: () => view.fit(view.board.grid ?? latestFrame?.bounds ?? null),
    "zoom-in": () => view.zoomAndPan(ZOOM_FACTOR),
    "zoom-out": () => view.zoomAndPan(1 / ZOOM_FACTOR),
    draw: showControls,
    move: showControls,
    notes: () => byId("notes").replaceChildren(),
    message: () => showMessage(""),
  };
  for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
}

/**
 * The ID of the button that a key stands for, if there is one.
 * @param {KeyboardEvent} event
 * @returns {string | undefined}
 */
function buttonForKey(event) {
  /** @type {Record<string, string>} */
  const buttons = event.ctrlKey || event.metaKey
    ? { z: event.shiftKey ? "redo" : "undo", y: "redo" }
    : { enter: "run", " ": "step", backspace: "back", f: "fit", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" };
  return buttons[event.key.toLowerCase()];
}

function connectKeys() {
  // A control that was clicked gives the keys back to the board. One that was reached with Tab keeps them.
  document.addEventListener("pointerup", (event) => {
    const isOnTheBoardsControls = event.target instanceof Element && event.target.closest("footer, main");
    if (isOnTheBoardsControls && !isTarget(event, "select, option")) setTimeout(dropFocus);
  });
  document.addEventListener("keydown", (event) => {
    const button = buttonForKey(event);
    const isTyping = isTarget(event, "input:not([type]), textarea, select, dialog *");
    const pressesFocusedControl = ["Enter", " "].includes(event.key) && isTarget(event, "input, button, a");
    if (!button || isTyping || pressesFocusedControl) return;
    event.preventDefault();
    byId(button).click();
  });
}

/** @param {import("./server.js").Point[]} cells There are none for a tap from too far away. */
function finishStroke(cells) {
  if (cells.length === 0) showMessage("Zoom in until single cells show, and then draw.");
  else send({ stroke: { cells, state: Number(penMenu.value) } });
}

// Starting.

document.body.classList.add("scripted");
// With this cookie and this address, loading the page again shows the board as it is, and does not advance it.
document.cookie = `teralife-script=1; max-age=${SECONDS_A_YEAR}; samesite=lax`;
history.replaceState(null, "", "/?generation=0");
connectSettings();

const view = new View(element("canvas", HTMLCanvasElement), given.board, refresh);
const pointers = new Pointers(view, () => drawTool.checked, finishStroke);
showBoard(given.board, { keepsPlace: false });
addEventListener("beforeunload", (event) => {
  if (hasUnsentStrokes()) event.preventDefault();
});
connectForms(() => void setRunning(false));
connectSharing(() => setRunning(false));
connectButtons();
connectKeys();
setTimeout(poll, POLL_MILLISECONDS);
