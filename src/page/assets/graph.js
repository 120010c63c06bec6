// The graph of the population. It is a band from the least to the greatest in each column, so no peak is lost.

import { contextOf, themeColour } from "./dom.js";

/** The graph is at least this many generations wide. */
const LEAST_SPAN = 10;
/** Numbers from here up are written as 10M is. */
const COMPACT_FROM = 1e7;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./protocol.js").GraphColumn[]} columns
 */
export function drawGraph(canvas, columns) {
  const context = contextOf(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  context.clearRect(0, 0, width, height);
  if (columns.length === 0) return;
  const firstGeneration = columns[0][0];
  const lastGeneration = Math.max(columns[columns.length - 1][0], firstGeneration + LEAST_SPAN);
  const peak = Math.max(1, ...columns.map(([, , greatest]) => greatest));
  /** @param {number} number */
  const label = (number) => number.toLocaleString("en", { notation: number < COMPACT_FROM ? "standard" : "compact" });
  canvas.ariaLabel = `The population by generation. Its peak is ${label(peak)}.`;
  context.font = "12px system-ui, sans-serif";
  // The edges of the plot, which leave room for the labels on the left and below.
  const left = context.measureText(label(peak)).width + 8;
  const top = 8;
  const right = width - 4;
  const bottom = height - 18;
  const leftLabelsEnd = left - 6;
  const bottomLabelsMiddle = height - 7;

  /** @type {(text: string, x: number, y: number, align: CanvasTextAlign) => void} */
  const write = (text, x, y, align) => {
    Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: themeColour("faint") });
    context.fillText(text, x, y);
  };
  write(label(peak), leftLabelsEnd, top, "right");
  write("0", leftLabelsEnd, bottom, "right");
  write(label(firstGeneration), left, bottomLabelsMiddle, "left");
  write("population by generation", (left + right) / 2, bottomLabelsMiddle, "center");
  write(label(lastGeneration), right, bottomLabelsMiddle, "right");
  context.fillStyle = themeColour("line");
  for (const y of [top, bottom]) context.fillRect(left, y, right - left, 1);

  /** @type {(generation: number, population: number) => import("./protocol.js").Point} */
  const pointAt = (generation, population) => [
    left + ((right - left) * (generation - firstGeneration)) / (lastGeneration - firstGeneration),
    bottom - ((bottom - top) * population) / peak,
  ];
  const upper = columns.map(([generation, , greatest]) => pointAt(generation, greatest));
  const lower = columns.map(([generation, least]) => pointAt(generation, least));
  Object.assign(context, { strokeStyle: themeColour("accent"), fillStyle: themeColour("accent"), lineWidth: 1.5, lineJoin: "round" });
  context.beginPath();
  for (const [x, y] of [...upper, ...lower.reverse()]) context.lineTo(x, y);
  context.fill();
  context.stroke();
  // A dot marks the present.
  const [x, y] = upper[upper.length - 1];
  context.beginPath();
  context.arc(x, y, 3, 0, 2 * Math.PI);
  context.fill();
}
