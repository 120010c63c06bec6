// Writes each cell's count of neighbours over the board, and marks the cells that will change.
//
// A birth gets a disc, a death a diamond, and a death from old age a square. So colour is not the only difference.

import { themeColour } from "./dom.js";
import { DEAD } from "./view.js";

/** A mark's radius, the width of its dark outline and the size of the text, as shares of a cell's side. */
const MARK_RADIUS = 0.4;
const OUTLINE_WIDTH = 0.08;
const FONT_SIZE = 0.5;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("./view.js").View} view
 * @param {import("./protocol.js").Count[]} counts
 */
export function drawCounts(context, view, counts) {
  const birthColour = themeColour("accent");
  const deathColour = themeColour("hot");
  const oldColour = themeColour("old");
  const faintColour = themeColour("faint");
  const radius = MARK_RADIUS * view.scale;
  const textDrop = 0.03 * view.scale;
  Object.assign(context, { font: `600 ${FONT_SIZE * view.scale}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  // An old cell has much the same colour as a death's mark, which only its outline sets apart.
  Object.assign(context, { strokeStyle: view.colour(DEAD), lineWidth: OUTLINE_WIDTH * view.scale });
  for (const [column, row, neighbours, isAlive, willLive, diesOfAge] of counts) {
    const [x, y] = view.onCanvas([column + 0.5, row + 0.5, 0, 0]);
    if (isAlive !== willLive) {
      context.beginPath();
      if (willLive) context.arc(x, y, radius, 0, 2 * Math.PI);
      else if (diesOfAge) context.rect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
      else traceDiamond(context, x, y, 1.15 * radius);
      context.fillStyle = willLive ? birthColour : diesOfAge ? oldColour : deathColour;
      context.fill();
      context.stroke();
    }
    context.fillStyle = isAlive || willLive ? view.colour(DEAD) : faintColour;
    context.fillText(String(neighbours), x, y + textDrop);
  }
}

/** @type {(context: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
function traceDiamond(context, x, y, radius) {
  context.lineTo(x + radius, y);
  context.lineTo(x, y + radius);
  context.lineTo(x - radius, y);
  context.lineTo(x, y - radius);
  context.closePath();
}
