// Puts a board in a link, and takes it out again.
//
// The board is a `.tlife` file in base64url, in the link's fragment. A browser never sends the fragment to a server.

import { withText } from "./dom.js";
import { Refusal, textOf } from "./protocol.js";

/** @import {Frame, NewBoard, Settings} from "./protocol.js" */

/** Mail and chat programs may cut a link that has more characters than this. */
const MAX_LINK_LENGTH = 8000;
/** A grid with more live cells than this is not even tried in a link, since its file takes long to make. */
const MAX_TRIED_POPULATION = 1e6;
export const DAMAGED_LINK = "the board in it is damaged or cut short";

/**
 * What the address asks for. Its query and its fragment take the same parameters.
 * @returns {NewBoard}
 */
export function boardInAddress() {
  const parameters = [...new URLSearchParams(location.search), ...new URLSearchParams(location.hash.slice(1))];
  const settings = parameters.filter(([name]) => name !== "board");
  const file = new Map(parameters).get("board");
  return { settings, files: file ? [{ name: "board.tlife", bytes: fromBase64(file) }] : [] };
}

/** @param {string} text */
function fromBase64(text) {
  try {
    return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  } catch {
    throw new Refusal([{ why: DAMAGED_LINK }]);
  }
}

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/**
 * A link to the site.
 * @param {Settings} parameters
 */
export const linkWith = (parameters) => `${new URL(".", import.meta.url)}#${new URLSearchParams(parameters)}`;

/**
 * The contents of the dialog that shares a board.
 * @param {import("./board_keeper.js").BoardKeeper} keeper
 * @param {Frame} frame
 * @param {() => void} download Downloads the board's file.
 */
export async function shareDialog(keeper, frame, download) {
  const section = Object.assign(document.createElement("section"), { id: "shared" });
  section.append(withText("h2", "Share this board"));
  const recipe = keeper.record?.board.recipe?.filter(([name]) => name !== "engine");
  const whole = await linkWithBoard(keeper, frame);
  const link = whole ?? (recipe && linkWith([...recipe, ["generation", frame.generation]]));
  if (whole) {
    section.append(withText("p", `The link holds the board as it is now, at generation ${frame.generation}.`, "faint"));
  } else {
    const instead = link ? `This link makes the same soup, and steps it to generation ${frame.generation}.` : "Send its file instead.";
    const button = withText("button", "Download the board's file");
    button.addEventListener("click", download);
    section.append(withText("p", `The board is too large for a link. ${instead}`, "faint"), button);
  }
  if (link) section.append(await qrCode(keeper, link), Object.assign(withText("a", link), { id: "link", href: link }));
  return section;
}

/**
 * @param {import("./board_keeper.js").BoardKeeper} keeper
 * @param {Frame} frame
 * @returns {Promise<string | undefined>} Nothing, if the board does not fit.
 */
async function linkWithBoard({ worker, board }, frame) {
  if (board?.grid && Number(frame.population) > MAX_TRIED_POPULATION) return undefined;
  const { bytes } = await worker.ask({ file: "tlife" });
  const link = bytes.length < MAX_LINK_LENGTH ? linkWith([["board", toBase64(bytes)]]) : undefined;
  return link && link.length <= MAX_LINK_LENGTH ? link : undefined;
}

/**
 * It is empty if the link is too long for a QR code.
 * @param {import("./board_keeper.js").BoardKeeper} keeper
 * @param {string} link
 */
async function qrCode({ worker }, link) {
  const svg = textOf((await worker.ask({ qrCode: link })).bytes);
  const code = Object.assign(document.createElement("div"), { id: "code", role: "img", ariaLabel: "The link as a QR code", hidden: !svg });
  if (svg) code.append(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  return code;
}
