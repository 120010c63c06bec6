// The graph of the population.

import { contextOf, themeColour } from "./dom.js";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./server.js").Point[]} samples Generation and population, in order.
 */
export function drawGraph(canvas, samples) {
  const [context, width, height] = [contextOf(canvas), canvas.clientWidth, canvas.clientHeight];
  context.clearRect(0, 0, width, height);
  if (samples.length === 0) return;
  const first = samples[0][0];
  const last = Math.max(samples[samples.length - 1][0], first + 10);
  const most = Math.max(1, ...samples.map(([, population]) => population));
  /** @param {number} number */
  const label = (number) => number.toLocaleString("en", { notation: number < 1e7 ? "standard" : "compact" });
  context.font = "12px system-ui, sans-serif";
  const [left, top, right, bottom] = [context.measureText(label(most)).width + 8, 8, width - 4, height - 18];

  /** @type {(text: string, x: number, y: number, align: CanvasTextAlign) => void} */
  const write = (text, x, y, align) => {
    Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: themeColour("faint") });
    context.fillText(text, x, y);
  };
  write(label(most), left - 6, top, "right");
  write("0", left - 6, bottom, "right");
  write(label(first), left, height - 7, "left");
  write("population by generation", (left + right) / 2, height - 7, "center");
  write(label(last), right, height - 7, "right");
  context.fillStyle = themeColour("line");
  for (const y of [top, bottom]) context.fillRect(left, y, right - left, 1);

  const points = samples.map(([generation, population]) => [
    left + ((right - left) * (generation - first)) / (last - first),
    bottom - ((bottom - top) * population) / most,
  ]);
  Object.assign(context, { strokeStyle: themeColour("accent"), fillStyle: themeColour("accent"), lineWidth: 1.5, lineJoin: "round" });
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
  const [x, y] = points[points.length - 1];
  context.beginPath();
  context.arc(x, y, 3, 0, 2 * Math.PI);
  context.fill();
}
