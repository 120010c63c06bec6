// Identifying and sharing, for which the host needs the board as the visitor sees it.

import { showDialog } from "./dialog.js";
import { byId, showError, showNotes } from "./dom.js";
import { host } from "./host.js";

/** Stops the identifying that is under way, if any is. @type {AbortController | undefined} */
let identifying;

export function stopIdentifying() {
  identifying?.abort();
}

/** @param {() => Promise<void>} pause Pauses, and waits until the host has every change. */
export function connectTasks(pause) {
  byId("identify").addEventListener("click", () => (identifying ? stopIdentifying() : void identify(pause)));
  byId("share").addEventListener("submit", (event) => {
    event.preventDefault();
    pause().then(host.share).then(showDialog, showError);
  });
}

/** @param {() => Promise<void>} pause */
async function identify(pause) {
  const { signal } = (identifying = new AbortController());
  byId("identify").textContent = "Stop identifying";
  showNotes([]);
  try {
    await pause();
    const answer = await host.identify(signal);
    if (!signal.aborted) showNotes([answer]);
  } catch (error) {
    if (!signal.aborted) showError(error);
  }
  identifying = undefined;
  byId("identify").textContent = "Identify";
}
