// The controls that say how a board is run and shown. Each keeps its setting for as long as the tab.

import { element, usesAFinger } from "./dom.js";
import { COUNTS_FROM } from "./view.js";

/** Generations a second, until the visitor chooses. */
const FIRST_SPEED = 10;

export const speedSlider = element("speed", HTMLInputElement);
export const agesBox = element("ages", HTMLInputElement);
export const countsBox = element("counts", HTMLInputElement);
export const graphBox = element("graphs", HTMLInputElement);
export const drawTool = element("draw", HTMLInputElement);
export const penMenu = element("pen", HTMLSelectElement);

/** The generations a second at each setting of the slider. @type {number[]} */
let speeds = [];

export const chosenSpeed = () => speeds[Number(speedSlider.value)];

/** @param {import("./view.js").View} view */
export const showsCounts = (view) => countsBox.checked && view.scale >= COUNTS_FROM;

/**
 * What a frame should have besides its cells.
 * @param {import("./view.js").View} view
 */
export const frameExtras = (view) => ({ ages: agesBox.checked, counts: showsCounts(view), graph: graphBox.checked });

/**
 * @param {number[]} pacedSpeeds
 * @param {(changed: HTMLInputElement) => void} onChange
 */
export function connectSettings(pacedSpeeds, onChange) {
  speeds = [...pacedSpeeds, Infinity];
  speedSlider.max = String(speeds.length - 1);
  speedSlider.value = String(speeds.indexOf(FIRST_SPEED));
  // With a finger, a drag is mostly meant to move. A tap still draws.
  if (usesAFinger()) element("move", HTMLInputElement).checked = true;

  const storage = tabStorage();
  for (const input of [speedSlider, agesBox, countsBox, graphBox]) {
    const property = input === speedSlider ? "value" : "checked";
    const kept = storage?.getItem(input.id);
    if (kept) Reflect.set(input, property, JSON.parse(kept));
    input.addEventListener("input", () => {
      storage?.setItem(input.id, JSON.stringify(input[property]));
      onChange(input);
    });
  }
}

/** There is none in a browser that blocks all cookies. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
