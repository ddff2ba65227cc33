// Where a neighbourhood's nodes and arrows go. The centre is the origin, and y points down.
//
// Neighbours stand on two arcs, one to a row, each with its name beside it on the outside. So no
// name can meet another name, another node or a spoke. The node itself is at the top, and the rest
// of a hub's neighbours at the bottom.
/** @import { Frame, Point } from "../types.js" */
import { clip } from "../numbers/basics.js";

const MARGINS = 3.2; // above and below the rows, in the text's size
const NAME_IN_ROW = 0.88; // a name's size, as a share of its row's height
const LEGIBLE = 0.75; // the least size of a name in a figure, as a share of the text around it
const FEWEST_NODES = 12;

/** Count the nodes whose names are still legible in a frame.
 * @param {Frame} frame */
export function legibleCount({ height, text }) {
  const rows = Math.floor(((height - MARGINS * text) * NAME_IN_ROW) / (LEGIBLE * text));
  return Math.max(FEWEST_NODES, 2 * rows);
}

/** Divide the nodes between the two arcs. A neighbour stays with its second hop.
 * @param {number[]} ring @param {Map<number, number>} parents */
function twoArcs(ring, parents) {
  const count = ring.length + parents.size;
  /** @type {number[]} */
  const right = [];
  /** @type {number[]} */
  const left = [];
  for (const neighbour of ring) {
    const children = [...parents.keys()].filter((child) => parents.get(child) === neighbour);
    // The neighbour's row lies amid its children's, so that its name passes between them.
    const family = children.toSpliced(Math.floor(children.length / 2), 0, neighbour);
    const fitsOnTheRight = !left.length && 2 * right.length + family.length <= count;
    const arc = fitsOnTheRight ? right : left;
    arc.push(...family);
  }
  return { right, left };
}

/** Place the nodes around the centre, and return the sizes that this allows.
 *
 * `step` is the distance between rows and `size` that of a name. `largest` is the radius of the
 * largest neighbour and `hub` the centre's. The rows end at `pole` above and below the centre.
 * @param {number[]} ring @param {Map<number, number>} parents Of the second hop.
 * @param {Frame} frame @param {number} longestName Its width, in its own size. */
export function arrange(ring, parents, { width, height, text }, longestName) {
  const { right, left } = twoArcs(ring, parents);
  const hasTwoHops = parents.size > 0;
  const span = height - MARGINS * text;
  const rows = Math.max(right.length, left.length, 1);
  const step = Math.min(span / rows, 6.5 * text);
  const size = Math.min(text, NAME_IN_ROW * step);
  const largest = Math.min(0.44 * step, 0.95 * text);
  const hub = Math.min(2.25 * text, 0.13 * width, 0.15 * height);
  const mostForNames = (hasTwoHops ? 0.2 : 0.26) * width;
  const forNames = clip(longestName * size, 6.6 * size, mostForNames) + largest + 10;
  const reach = clip(width / 2 - forNames, 0.2 * width, 0.85 * height);
  const curvature = hasTwoHops ? 0.25 : 0.62;

  /** @type {Map<number, Point>} */
  const places = new Map();
  for (const { direction, nodes } of [
    { direction: 1, nodes: right },
    { direction: -1, nodes: left },
  ]) {
    nodes.forEach((node, row) => {
      const y = direction * (row - (nodes.length - 1) / 2) * step;
      const bend = Math.sqrt(1 - curvature * ((2 * y) / span) ** 2);
      const isInner = hasTwoHops && !parents.has(node);
      places.set(node, { x: direction * reach * bend * (isInner ? 0.55 : 1), y });
    });
  }
  const pole = Math.min(span / 2, Math.max(reach, (rows * step) / 2));
  return { places, step, size, largest, hub, pole };
}

/** Return an arrow's shaft and head as flat lists of points. Its tip stops `clearance` short.
 * @param {Point} from @param {Point} to @param {number} clearance @param {number} width */
export function arrow(from, to, clearance, width) {
  const length = Math.hypot(from.x - to.x, from.y - to.y);
  const backX = (from.x - to.x) / length;
  const backY = (from.y - to.y) / length;

  /** Return the point that lies so far back from the arrow's end, and so far aside.
   * @param {number} back */
  function pointAt(back, aside = 0) {
    return [to.x + backX * back + backY * aside, to.y + backY * back - backX * aside];
  }

  const wing = Math.min(0.5 * width + 4, width + 1);
  const neck = clearance + 1.2 * wing + 3;
  return {
    shaft: [from.x, from.y, ...pointAt(neck - 1)],
    head: [...pointAt(clearance), ...pointAt(neck, wing), ...pointAt(neck, -wing)],
  };
}
