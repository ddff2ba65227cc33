// Strokes and text on a canvas.
/** @import { Label } from "../types.js" */

/** Begin a path through a flat list of points.
 * @param {CanvasRenderingContext2D} context @param {number[]} points */
export function tracePath(context, points) {
  context.beginPath();
  for (let place = 0; place < points.length; place += 2) {
    context.lineTo(points[place], points[place + 1]);
  }
}

/** Begin a path around a circle.
 * @param {CanvasRenderingContext2D} context @param {number[]} circle */
export function traceCircle(context, [x, y, radius]) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Stroke the current path.
 * @param {CanvasRenderingContext2D} context @param {string} colour @param {number} width */
export function stroke(context, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

/** Write labels. A font that is wider than the layout expected is narrowed to each one's width.
 * @param {CanvasRenderingContext2D} context @param {(Label & { opacity?: number })[]} labels
 * @param {string} face */
export function writeLabels(context, labels, face) {
  let currentFont = ""; // changing it is slow, so like labels go together
  context.textBaseline = "middle";
  for (const label of labels.toSorted((a, b) => a.size - b.size)) {
    const { text, x, y, width, halo } = label;
    const font = `${label.bold ? 700 : 400} ${label.size.toFixed(1)}px ${face}`;
    if (font !== currentFont) context.font = font;
    currentFont = font;
    context.textAlign = label.align;
    context.fillStyle = label.colour;
    context.globalAlpha = label.opacity ?? 1;
    if (halo) {
      Object.assign(context, { strokeStyle: halo, lineWidth: 4, lineJoin: "round" });
      context.strokeText(text, x, y + 0.5, width);
    }
    context.fillText(text, x, y + 0.5, width);
  }
  context.globalAlpha = 1;
}
