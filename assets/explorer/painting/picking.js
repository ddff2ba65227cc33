// What lies under the pointer in a neighbourhood's panel.
/** @import { Label, Pick } from "../types.js" */
/** @import { Arrow, Panel } from "../scenes/neighbourhood.js" */
import { clip } from "../numbers/basics.js";

const NEAR_A_NODE = 3; // pixels
const NEAR_A_LINK = 6;
const TO_THE_MIDDLE = { left: 0.5, center: 0, right: -0.5 }; // in a label's widths

/** Return whether a point is on a label.
 * @param {Label} label @param {number} x @param {number} y */
function isOnLabel(label, x, y) {
  const middle = label.x + TO_THE_MIDDLE[label.align] * label.width;
  return (
    Math.abs(x - middle) <= label.width / 2 + NEAR_A_NODE &&
    Math.abs(y - label.y) <= 0.6 * label.size
  );
}

/** Return how far a point lies from the edge of an arrow's shaft.
 * @param {Arrow} link @param {number} x @param {number} y */
function gapTo({ shaft: [startX, startY, endX, endY], width }, x, y) {
  const runX = endX - startX;
  const runY = endY - startY;
  const along = clip(((x - startX) * runX + (y - startY) * runY) / (runX ** 2 + runY ** 2), 0, 1);
  return Math.hypot(x - startX - along * runX, y - startY - along * runY) - width / 2;
}

/** Return the node or link at a point. A name counts as its node.
 * @param {Panel} panel @param {number} x @param {number} y @returns {Pick | null} */
export function pickAt({ nodes, labels, links }, x, y) {
  const dot = nodes.find((node) => Math.hypot(x - node.x, y - node.y) <= node.size + NEAR_A_NODE);
  const id = dot?.id ?? labels.find((label) => isOnLabel(label, x, y))?.of;
  if (typeof id === "number") return { node: id };
  if (id === "rest") return { rest: true };
  // The dot and the name of the self-loop stand for its link.
  const gaps = links.map((link) => (link.id === id ? -Infinity : gapTo(link, x, y)));
  const leastGap = Math.min(...gaps);
  if (!(leastGap < NEAR_A_LINK)) return null;
  const { source, target } = links[gaps.indexOf(leastGap)];
  return { edge: [source, target] };
}
