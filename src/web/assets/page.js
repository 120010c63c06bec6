// The page's controls and frame requests. One request is in flight at a time, and each asks for the view as it is
// then, so a slow connection or a large board gives fewer frames and never a backlog.

import { View } from "./view.js";

/** @typedef {import("./view.js").Rect} Rect */

/** Flat out, a frame should take about this many milliseconds. */
const FRAME = 80;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {{grid: Rect, bounds: Rect, colours: number[][], states: string[], speeds: number[], mostGenerations: number}} */
const board = JSON.parse(document.body.dataset.state ?? "");
/** Generations a second. */
const SPEEDS = [...board.speeds, Infinity];
const [speed, ages, upload] = ["speed", "ages", "upload"].map((id) => element(id, HTMLInputElement));
const [run, message] = [element("run", HTMLButtonElement), element("message", HTMLElement)];

let [running, stale, fetching] = [false, false, false];
/** Generations that are due, when that was last computed, and the generations a frame when flat out. */
let [owed, updatedAt, stride] = [0, 0, 1];
/** @type {[number, number][]} */
const toggles = [];
const pen = element("pen", HTMLSelectElement);
pen.append(...board.states.map((label, index) => new Option(label, String(index + 1))));
element("pen-choice", HTMLElement).hidden = board.states.length < 2;

/** @param {string} text */
function showMessage(text) {
  [message.textContent, message.hidden] = [text, !text];
}

/** @param {unknown} error */
function showError(error) {
  showMessage(error instanceof TypeError ? "The server does not answer." : String(/** @type {Error} */ (error).message));
}

/**
 * @param {string} address
 * @param {RequestInit} request
 * @returns {Promise<Response>}
 */
async function ask(address, request) {
  const reply = await fetch(address, request);
  if (reply.status >= 400) throw new Error(await reply.text());
  return reply;
}

/** @returns {number} The generations to step now. */
function due() {
  const [now, rate] = [performance.now(), SPEEDS[Number(speed.value)]];
  if (running) owed = rate === Infinity ? stride : Math.min(owed + (rate * (now - updatedAt)) / 1000, 1 + rate / 4);
  const generations = Math.min(Math.floor(owed), board.mostGenerations);
  [owed, updatedAt] = [owed - generations, now];
  return generations;
}

/** @param {number} generations */
async function fetchFrame(generations) {
  const [blocks, start] = [view.blocks(), performance.now()];
  const body = JSON.stringify({ ...blocks, generations, ages: ages.checked, state: Number(pen.value), toggles: toggles.splice(0, 100) });
  const reply = await ask("/live", { method: "POST", headers: { "content-type": "application/json" }, body });
  const [size, generation, population] = ["size", "generation", "population"].map((key) => reply.headers.get(`teralife-${key}`));
  // Another tab has made a new board.
  if (size !== board.grid.slice(2).join("x")) location.assign("/?generation=0");
  view.show(blocks, new Uint8Array(await reply.arrayBuffer()));
  element("status", HTMLElement).textContent = `generation ${generation}, population ${population}`;
  // Fewer than 32 generations at a time would waste most of a large board's speed.
  const took = performance.now() - start;
  stride = Math.min(Math.max(took < FRAME ? 2 * stride : stride / 2, 32), board.mostGenerations);
}

/** Fetches frames for as long as there is anything new to show. */
async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  try {
    while (stale || running || owed >= 1 || toggles.length > 0) {
      await new Promise(requestAnimationFrame);
      const generations = due();
      if (!stale && generations === 0 && toggles.length === 0) continue;
      stale = false;
      await fetchFrame(generations);
    }
  } catch (error) {
    [running, owed, run.textContent] = [false, 0, "Run"];
    showError(error);
  }
  fetching = false;
}

/**
 * @param {boolean} runs
 * @param {number} steps
 */
function setGoing(runs, steps) {
  [running, owed, updatedAt] = [runs, (running ? 0 : owed) + steps, performance.now()];
  run.textContent = runs ? "Pause" : "Run";
  showMessage("");
  void refresh();
}

/** @param {BodyInit} pattern */
async function open(pattern) {
  try {
    await ask("/pattern", { method: "POST", body: pattern, redirect: "manual" });
    location.assign("/?generation=0");
  } catch (error) {
    showError(error);
  }
}

/** @param {[number, number]} cell */
function toggle(cell) {
  showMessage(view.scale < 3 ? "Zoom in until single cells show, and then click." : "");
  if (view.scale >= 3) toggles.push(cell);
  void refresh();
}

function showPace() {
  const rate = SPEEDS[Number(speed.value)];
  element("pace", HTMLElement).textContent = rate === Infinity ? "flat out" : `${rate} gen/s`;
}

/** @type {(event: Event, controls: string) => boolean} */
const isFor = (event, controls) => event.target instanceof Element && event.target.matches(controls);

document.body.classList.add("scripted");
const view = new View(element("canvas", HTMLCanvasElement), board.grid, board.colours, { moved: refresh, clicked: toggle });
view.fit(board.bounds);
showPace();

run.addEventListener("click", () => setGoing(!running, 0));
element("step", HTMLElement).addEventListener("click", () => setGoing(false, 1));
element("fit", HTMLElement).addEventListener("click", () => view.fit(board.grid));
speed.addEventListener("input", showPace);
ages.addEventListener("change", refresh);
upload.addEventListener("change", () => upload.files?.[0] && open(upload.files[0]));
element("paste", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  void open(String(new FormData(element("paste", HTMLFormElement)).get("pattern")));
});
// A bad value is explained here, beside the form, and not on an error page.
element("new", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = [...new FormData(element("new", HTMLFormElement))].filter(([, value]) => value !== "");
  const query = new URLSearchParams(fields.map(([key, value]) => [key, String(value)]));
  ask(`/?${query}`, {}).then(() => location.assign("/?generation=0"), showError);
});
document.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text");
  if (text && !isFor(event, "input:not([type]), textarea")) void open(text);
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  if (event.dataTransfer?.files[0]) void open(event.dataTransfer.files[0]);
});
document.addEventListener("keydown", (event) => {
  const button = { Enter: "run", " ": "step", f: "fit" }[event.key];
  if (!button || event.ctrlKey || event.metaKey || isFor(event, "input, textarea, select, button, a")) return;
  event.preventDefault();
  element(button, HTMLElement).click();
});
// A reload is then a plain load, which advances this board and does not make it again.
history.replaceState(null, "", "/");
