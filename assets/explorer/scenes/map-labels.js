// The names on a map: the view's node, the regions, and then the largest nodes while there is room.
/** @import { Frame, Label, Point } from "../types.js" */
/** @import { ColouredMap } from "./map-legend.js" */
import { clip } from "../numbers/basics.js";
import { factsOf, rowOf } from "../view/run.js";
import { clipped } from "../words/format.js";
import { className } from "../words/names.js";
import { BOLD_WIDTH, widthOf } from "./text.js";

const LONGEST_NAME = 24;
const FEW_NODES = 60; // with no more than these in sight, every one may be named

/** @typedef {{ x: number[], y: number[], radii: number[], inSight: number[] }} Dots By place. */

/** Return a sheet on which names are written where they cover no other, nor the first ring.
 * @param {ColouredMap} map @param {Frame} frame @param {Dots} dots */
export function createLabels({ view, layout, theme }, frame, { x, y, radii, inSight }) {
  /** @type {Label[]} */
  const labels = [];
  /** @type {number[][]} Each is [x, y, radius]. */
  const rings = [];
  const size = 0.9 * frame.text;
  const centre = rowOf(layout, view.node);

  /** Return whether a label of this width would lie in the frame and cover nothing.
   * @param {Point} middle @param {number} width */
  function isFree(middle, width) {
    const isInFrame = Math.abs(middle.y) < frame.height / 2 - 0.6 * size;
    const missesRing = rings
      .slice(0, 1)
      .every(
        ([ringX, ringY, radius]) =>
          Math.abs(ringX - middle.x) > width / 2 + radius ||
          Math.abs(ringY - middle.y) > 0.55 * size + radius,
      );
    const missesLabels = labels.every(
      (other) =>
        Math.abs(other.x - middle.x) > (other.width + width) / 2 + 6 ||
        Math.abs(other.y - middle.y) > 1.35 * size,
    );
    return isInFrame && missesRing && missesLabels;
  }

  /** Write a text at the first of these heights that is free, and return whether one was.
   * @param {string} text @param {number} wantedX @param {number[]} heights */
  function write(text, wantedX, heights, bold = false) {
    const width = widthOf(text) * size * (bold ? BOLD_WIDTH : 1);
    const furthest = (frame.width - width) / 2 - 4;
    const middleX = clip(wantedX, -furthest, furthest);
    const middleY = heights.find((height) => isFree({ x: middleX, y: height }, width));
    if (middleY === undefined) return false;
    const look = { width, size, bold, colour: theme.ink };
    labels.push({ id: text, text, x: middleX, y: middleY, align: "center", ...look });
    return true;
  }

  /** Write a node's name above or below it, and return whether there was room.
   * @param {number} place @param {number} gap */
  function nameNode(place, gap) {
    const name = clipped(factsOf(view.run, layout.nodes[place]).name, LONGEST_NAME);
    const distance = radii[place] + gap + 0.7 * size;
    return write(name, x[place], [y[place] - distance, y[place] + distance], place === centre);
  }

  /** Ring and name the view's node if it is in sight, and return whether it is. */
  function nameCentre() {
    if (!inSight.includes(centre)) return false;
    rings.push([x[centre], y[centre], radii[centre] + 4]);
    nameNode(centre, 5);
    return true;
  }

  /** Write a class's name near the heart of its region.
   * @param {number} label @param {Point} heart */
  function nameRegion(label, heart) {
    if (Math.abs(heart.x) >= frame.width / 2) return;
    const name = clipped(className(view.run, label), LONGEST_NAME).toUpperCase();
    write(name, heart.x, [heart.y, heart.y + 1.4 * size, heart.y - 1.4 * size]);
  }

  /** Ring and name the largest nodes in sight, and more of them the closer the zoom.
   * @param {number} zoom */
  function nameHubs(zoom) {
    const hubs = inSight.filter((place) => place !== centre).sort((a, b) => radii[b] - radii[a]);
    const most = hubs.length <= FEW_NODES ? FEW_NODES : Math.min(3 + 5 * zoom, 40);
    for (const place of hubs.slice(0, most)) {
      if (nameNode(place, 0)) rings.push([x[place], y[place], radii[place]]);
    }
  }

  return { labels, rings, nameCentre, nameRegion, nameHubs };
}
