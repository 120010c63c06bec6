// The large soups that the site offers: one that runs smoothly, and the largest that the device can hold.

import { byId, usesAFinger } from "./dom.js";
import { Refusal } from "./protocol.js";

/** @import {BoardKeeper} from "./board_keeper.js" */
/** @typedef {{smooth: number, largest: number, engine: string}} SoupSides As in src/site/sizing.rs. */

/** If a device cannot hold a soup of this side, no smaller one is tried. */
const LEAST_SIDE = 512;

/** The pace of each soup. The largest shows what the device can do. @type {Record<"smooth" | "largest", import("./protocol.js").BoardPace>} */
export const PACES = {
  smooth: { rate: 60, batch: 1, label: "60 gen/s", address: [] },
  largest: { rate: Infinity, batch: 1, label: "flat out", address: [] },
};

/**
 * Times the device. The buttons then say the sizes.
 * @param {BoardKeeper} keeper
 * @param {string} engine
 */
export async function measureSides(keeper, engine) {
  /** @type {SoupSides} */
  const sides = (await keeper.worker.ask({ soupSides: engine })).header;
  byId("smooth-soup").textContent = `Large: ${sides.smooth}²`;
  byId("largest-soup").textContent = `Largest: ${sides.largest}²`;
  return sides;
}

/**
 * Opens a soup of this side. If the device has no room for that, it opens the largest that fits.
 * @param {BoardKeeper} keeper
 * @param {{side: number, engine: string, isFirstScreen?: boolean}} soup
 */
export async function openSoup(keeper, { side: wanted, engine, isFirstScreen }) {
  for (let side = wanted; ; side /= 2) {
    try {
      await keeper.open({ settings: [["size", String(side)], ["engine", engine]] }, isFirstScreen);
      if (side < wanted && !isFirstScreen) keeper.board?.notes.push(`this device has no room for ${wanted}x${wanted}`);
      return;
    } catch (error) {
      if (!(error instanceof Refusal) || side <= LEAST_SIDE) throw error;
    }
  }
}

/** @param {import("./protocol.js").Rect} grid */
export function invitationTo([, , width, height]) {
  const cells = (width * height).toLocaleString("en", { notation: "compact", compactDisplay: "long" });
  return `${cells} cells: ${usesAFinger() ? "pinch" : "scroll"} to zoom in on them`;
}
