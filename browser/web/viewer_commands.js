// Reads the few of LifeViewer's commands that a player heeds, as in `#C [[ ZOOM 8 GPS 4 AUTOSTART ]]`.

/**
 * @typedef {object} ViewerSettings
 * @property {number} [scale] Pixels a cell.
 * @property {number} [x] The middle of the view, in cells from the middle of the pattern.
 * @property {number} [y]
 * @property {number} gps Steps a second.
 * @property {number} step The generations in a step.
 * @property {number} [loop] The generation at which it starts again.
 * @property {boolean} hasGrid
 * @property {boolean} startsRunning
 */

const SCRIPT = /\[\[(.*?)\]\]/gs;
/** A word, or a label in quotes, whose words are no commands. */
const WORD = /"[^"]*"|\S+/g;
/** These begin the later views of an animation, which a player does not follow. */
const WAYPOINTS = ["T", "PAUSE", "POI"];
/** In an animation, these are for its later views. */
const FOR_A_VIEW = ["ZOOM", "Z", "X", "Y", "GPS", "STEP"];
/** The most steps a second, which is about the screen's rate. */
const MAX_GPS = 60;
const MAX_STEP = 2 ** 32;

/**
 * @param {string} text A pattern's.
 * @returns {ViewerSettings}
 */
export function viewerSettings(text) {
  const words = [...text.matchAll(SCRIPT)].flatMap(([, script]) => script.match(WORD) ?? []).map((word) => word.toUpperCase());
  /** @type {ViewerSettings} */
  const settings = { gps: MAX_GPS, step: 1, hasGrid: false, startsRunning: false };
  let isPastAWaypoint = false;
  words.forEach((word, index) => {
    const argument = words[index + 1] ?? "";
    isPastAWaypoint ||= WAYPOINTS.includes(word) && argument !== "0";
    if (isPastAWaypoint && FOR_A_VIEW.includes(word)) return;
    // `COLOR GRID Red` sets a colour.
    if (["COLOR", "COLOUR"].includes(words[index - 1])) return;
    Object.assign(settings, settingFor(word, argument));
  });
  return settings;
}

/**
 * @param {string} command
 * @param {string} argument
 * @returns {Partial<ViewerSettings>} It is empty for a command that is unknown, or has no sense.
 */
function settingFor(command, argument) {
  if (command === "GRID") return { hasGrid: argument !== "OFF" };
  if (command === "AUTOSTART") return { startsRunning: argument !== "OFF" };
  const number = parseFloat(argument);
  if (!Number.isFinite(number)) return {};
  if (command === "X") return { x: number };
  if (command === "Y") return { y: number };
  if ((command === "ZOOM" || command === "Z") && number !== 0) return { scale: number > 0 ? number : -1 / number };
  if (number < 1) return {};
  if (command === "GPS") return { gps: Math.min(number, MAX_GPS) };
  if (command === "STEP") return { step: Math.min(Math.floor(number), MAX_STEP) };
  if (command === "LOOP") return { loop: Math.floor(number) };
  return {};
}

/** @param {string} comment */
export const withoutCommands = (comment) => comment.replace(SCRIPT, "").replace(/\[\[.*|.*\]\]/, "").trim();
