// The page's controls and frame requests. One request is in flight at a time, and each asks for the view as it is
// then, so a slow connection or a large board gives fewer frames and never a backlog.

import { asSentence, byId, element, isFor, showMessage, withText } from "./dom.js";
import { connectForms, connectSharing } from "./forms.js";
import { drawGraph } from "./graph.js";
import { Pointers } from "./pointers.js";
import { Silence, ask, askForFrame, textOf } from "./server.js";
import { ALIVE, COUNTS_FROM, View } from "./view.js";

/** @import {AnotherBoard, Board, Command, Frame} from "./server.js" */

/** In milliseconds: about how long a frame should take flat out, and how often an idle page looks for changes. */
const [FRAME, POLL] = [80, 1500];
/** The milliseconds after which an action that got no reply is sent again. */
const RETRY = 1000;

/** @typedef {{id: number, command: Command | "step"}} Action The server does each `id` once, however often it is sent. */

/** @type {{board: Board, auto: {seconds: number, generations: number | null} | null, speeds: number[], mostGenerations: number}} */
const given = JSON.parse(document.body.dataset.state ?? "");
/** Generations a second. */
const SPEEDS = [...given.speeds, Infinity];
const [speed, ages, counts, graphs, draw] = ["speed", "ages", "counts", "graphs", "draw"].map((id) => element(id, HTMLInputElement));
const [pen, graph] = [element("pen", HTMLSelectElement), element("graph", HTMLCanvasElement)];

/** The pace that the link asked for, until the slider is moved. */
let auto = given.auto;
let [running, continues, stale] = [auto !== null, false, false];
/** Generations that are due, when that was last computed, and the generations a frame when flat out. */
let [owed, updatedAt, stride] = [0, performance.now(), 1];
/** The actions that the server has yet to answer, in order. @type {Action[]} */
let queue = [];
/** @type {Frame | undefined} */
let latest;
/** The loop of `fetchFrames`, while there is one. @type {Promise<void> | undefined} */
let fetching;

/** @returns {number} The generations of a run to step now. */
function due() {
  if (!running) return 0;
  const [now, batch] = [performance.now(), auto?.generations ?? 1];
  const rate = auto ? batch / Math.max(auto.seconds, 0.1) : SPEEDS[Number(speed.value)];
  owed = rate === Infinity ? stride : Math.min(owed + (rate * (now - updatedAt)) / 1000, batch + rate / 4);
  const generations = Math.min(batch * Math.floor(owed / batch), given.mostGenerations);
  [owed, updatedAt] = [owed - generations, now];
  return generations;
}

/**
 * @param {Action | undefined} next
 * @param {number} generations
 */
async function fetchFrame(next, generations) {
  const [blocks, start] = [view.blocks(), performance.now()];
  const action = next?.command === "step" ? { generations: 1 } : { command: next?.command, generations, continues };
  // Undo takes back a run as a whole, but a command in the middle of one by itself.
  continues = next === undefined && (continues || generations > 0);
  const wanted = { ages: ages.checked, counts: counts.checked && view.scale >= COUNTS_FROM, graph: graphs.checked };
  const reply = await askForFrame({ board: view.board.id, ...blocks, ...wanted, ...action, action: next?.id });
  if ("board" in reply) return changeBoard(reply, next);
  dequeue(next);
  if (reply.limit) {
    running = false;
    showMessage(reply.limit);
  }
  view.show((latest = reply), blocks);
  byId("status").textContent = `generation ${reply.generation}, population ${reply.population}`;
  for (const [id, can] of Object.entries({ undo: reply.canUndo, redo: reply.canRedo, back: reply.canStepBack })) {
    element(id, HTMLButtonElement).disabled = !can;
  }
  drawGraph(graph, reply.graph);
  showControls();
  // Fewer than 32 generations at a time would waste most of a large board's speed.
  if (generations > 0) stride = Math.min(Math.max(performance.now() - start < FRAME ? 2 * stride : stride / 2, 32), given.mostGenerations);
}

/** Fetches frames for as long as there is anything new to show. */
async function fetchFrames() {
  while (stale || running || queue.length > 0) {
    await new Promise(requestAnimationFrame);
    const next = queue.at(0);
    const generations = next ? 0 : due();
    if (!stale && generations === 0 && !next) continue;
    stale = false;
    await fetchFrame(next, generations).catch((error) => recover(error, next));
  }
  fetching = undefined;
}

/**
 * Pauses after a failure. An action that was refused is dropped, and one that got no reply stays to be sent again.
 * @param {Error} error
 * @param {Action | undefined} action
 */
async function recover(error, action) {
  running = false;
  showControls();
  if (error instanceof Silence) return new Promise((resolve) => setTimeout(resolve, RETRY));
  dequeue(action);
  view.draw();
  showMessage(error.message);
}

function refresh() {
  stale = true;
  showControls();
  return (fetching ??= fetchFrames());
}

/** @param {Action} action */
const isStroke = (action) => typeof action.command === "object";

/** @param {Action | undefined} action It needs no more sending. */
function dequeue(action) {
  queue = queue.filter((other) => other !== action);
  if (typeof action?.command === "object") view.pending.delete(action.command.stroke.cells);
}

/** @param {boolean} runs */
function setRunning(runs) {
  [running, continues, owed, updatedAt] = [runs, false, 0, performance.now()];
  showMessage("");
  return refresh();
}

/** @param {Command | "step"} command */
function send(command) {
  queue.push({ id: crypto.getRandomValues(new Uint32Array(1))[0], command });
  showMessage("");
  void (typeof command === "object" ? refresh() : setRunning(false));
}

/**
 * Takes up a board that is new to the page. The actions that wait still hold if it was this page that replaced the
 * last board, or if the server has only been restarted.
 * @param {AnotherBoard} reply
 * @param {Action | undefined} sent
 */
function changeBoard({ board, isDone, isInherited }, sent) {
  if (isDone) {
    dequeue(sent);
  } else if (!isInherited) {
    if (queue.some(isStroke)) showMessage("The board was replaced before your last strokes reached it.");
    queue.filter((action) => action === sent || (action.command !== "undo" && action.command !== "redo")).forEach(dequeue);
    running = false;
    pointers.cancelStroke();
  }
  showBoard(board, isDone ? sent?.command === "clear" : isInherited);
}

/**
 * @param {Board} board
 * @param {boolean} keepsPlace
 */
function showBoard(board, keepsPlace) {
  view.open(board, keepsPlace);
  byId("facts").textContent = board.facts;
  byId("notes").replaceChildren(...board.notes.map((note) => withText("p", asSentence(note), "note")));
  byId("about").replaceChildren(...(board.name ? [withText("h2", board.name)] : []), ...board.comments.map((line) => withText("p", line)));
  byId("download-note").textContent = board.downloadNote;
  [byId("given").textContent, byId("offer").hidden] = [board.given, !board.given];
  pen.replaceChildren(...board.states.map((label, index) => new Option(label, String(index + 1))));
  pen.hidden = board.states.length < 2;
  ages.disabled = !board.ages || board.ages.isFixed;
  ages.labels?.[0].setAttribute("title", !board.ages ? "This rule's cells have no ages" : board.ages.isFixed ? "Always on under a maximum age" : "");
  byId("age-labels").replaceChildren(...(board.ages?.labels ?? []).map((label) => withText("span", label)));
  byId("age-ramp").style.background = `linear-gradient(90deg, ${[0, 16, 31].map((step) => view.colour(ALIVE + step)).join()})`;
}

function showControls() {
  const [rate, legend] = [SPEEDS[Number(speed.value)], view.board.ages];
  byId("run").textContent = running ? "Pause" : "Run";
  byId("pace").textContent = auto ? `every ${auto.seconds} s` : rate === Infinity ? "flat out" : `${rate} gen/s`;
  const [hasCells, hasCounts] = [view.blocks().side === 1, view.scale >= COUNTS_FROM];
  const isTooFar = counts.checked && !hasCounts ? "neighbour counts" : ages.checked && legend && !hasCells ? "ages" : "";
  byId("age-legend").hidden = !(legend && (ages.checked || legend.isFixed) && hasCells);
  byId("count-legend").hidden = !(counts.checked && hasCounts);
  const hint = latest?.bounds && !view.shows(latest.bounds) ? "The cells are out of view: press Fit" : isTooFar && `Zoom in to see ${isTooFar}`;
  Object.assign(byId("zoom-hint"), { textContent: hint, hidden: !hint });
  graph.hidden = !graphs.checked;
  view.canvas.classList.toggle("moves", !draw.checked);
}

/** Notices another tab's changes, and a server that has gone or come back. */
async function poll() {
  if (!fetching && !document.hidden) {
    const version = await ask("/version").then(textOf, () => undefined);
    const { board, changes } = JSON.parse(version ?? "null") ?? {};
    if (version && (board !== latest?.version.board || changes !== latest?.version.changes)) await refresh();
  }
  setTimeout(poll, POLL);
}

document.body.classList.add("scripted");
// A reload, coming back to the page and opening its address again then show the board as it is.
document.cookie = `teralife-script=1; max-age=${365 * 86400}; samesite=lax`;
history.replaceState(null, "", "/?generation=0");
for (const input of [speed, ages, counts, graphs]) {
  const [key, kept] = [input === speed ? "value" : "checked", sessionStorage.getItem(input.id)];
  if (kept) Reflect.set(input, key, JSON.parse(kept));
  input.addEventListener("input", () => {
    sessionStorage.setItem(input.id, JSON.stringify(Reflect.get(input, key)));
    if (input === speed) auto = null;
    if (input === counts && counts.checked && view.scale < COUNTS_FROM) view.zoomAndPan((1.5 * COUNTS_FROM) / view.scale);
    void refresh();
  });
}
graph.hidden = !graphs.checked;

const view = new View(element("canvas", HTMLCanvasElement), given.board, refresh);
const pointers = new Pointers(view, () => draw.checked, (cells) => {
  if (cells.length === 0) showMessage("Zoom in until single cells show, and then draw.");
  else send({ stroke: { cells, state: Number(pen.value) } });
});
showBoard(given.board, false);
addEventListener("beforeunload", (event) => queue.some(isStroke) && event.preventDefault());
connectForms(() => void setRunning(false));
connectSharing(() => setRunning(false));
setTimeout(poll, POLL);

/** @type {Record<string, () => unknown>} */
const actions = {
  run: () => setRunning(!running),
  step: () => send("step"),
  back: () => send("step_back"),
  undo: () => send("undo"),
  redo: () => send("redo"),
  clear: () => (view.board.hasHistory || confirm("This board is too large for undo. Clear it?")) && send("clear"),
  fit: () => view.fit(view.board.grid ?? latest?.bounds ?? null),
  "zoom-in": () => view.zoomAndPan(1.5),
  "zoom-out": () => view.zoomAndPan(1 / 1.5),
  draw: showControls,
  move: showControls,
  notes: () => byId("notes").replaceChildren(),
  message: () => showMessage(""),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
// A control that was clicked gives the keys back to the board. One that was reached with Tab keeps them.
document.addEventListener("pointerup", (event) => {
  if (event.target instanceof Element && event.target.closest("footer, main") && !isFor(event, "select, option")) {
    setTimeout(() => document.activeElement instanceof HTMLElement && document.activeElement.blur());
  }
});
document.addEventListener("keydown", (event) => {
  /** @type {Record<string, string>} */
  const keys = event.ctrlKey || event.metaKey
    ? { z: event.shiftKey ? "redo" : "undo", y: "redo" }
    : { enter: "run", " ": "step", backspace: "back", f: "fit", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" };
  const action = keys[event.key.toLowerCase()];
  const isTaken = isFor(event, "input:not([type]), textarea, select, dialog *") || (/^(Enter| )$/.test(event.key) && isFor(event, "input, button, a"));
  if (!action || isTaken) return;
  event.preventDefault();
  byId(action).click();
});
