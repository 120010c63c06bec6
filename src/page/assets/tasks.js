// Identifying and sharing, for which the host needs the board as the visitor sees it.

import { showDialog } from "./dialog.js";
import { byId, showError, showNotes } from "./dom.js";
import { host } from "./host.js";

/** Stops the identifying that is under way, if any is. @type {AbortController | undefined} */
let identifying;

export function stopIdentifying() {
  identifying?.abort();
}

/** @param {import("./frames.js").FrameLoop} loop */
export function connectTasks(loop) {
  byId("identify").addEventListener("click", () => (identifying ? stopIdentifying() : void identify(loop)));
  byId("share").addEventListener("submit", (event) => {
    event.preventDefault();
    loop.setRunning(false).then(host.share).then(showDialog, showError);
  });
}

/** @param {import("./frames.js").FrameLoop} loop */
async function identify(loop) {
  const { signal } = (identifying = new AbortController());
  byId("identify").textContent = "Stop identifying";
  showNotes([]);
  try {
    await loop.setRunning(false);
    const generation = loop.latestFrame?.generation ?? "0";
    const answer = await host.identify(signal);
    if (!signal.aborted) showNotes([generation === "0" ? answer : `Taking generation ${generation} as 0: ${answer}`]);
  } catch (error) {
    if (!signal.aborted) showError(error);
  }
  identifying = undefined;
  byId("identify").textContent = "Identify";
}
