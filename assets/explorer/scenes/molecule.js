// One graph of a collection as shapes. A molecule is drawn as a skeletal formula, and any other
// graph as dots and lines.
/** @import { Frame, Label, Point, Theme } from "../types.js" */
/** @import { Graph } from "../numbers/graph.js" */
import { clip, largest, smallest } from "../numbers/basics.js";
import { atomLabel } from "../words/atoms.js";
import { mixed } from "./scale.js";
import { widthOf } from "./text.js";

export const CLEAR = "#00000000";
const BOND = 150; // its length in the units of a record's points
const LARGEST_RING = 8;
const EVEN_WIDTH = 1.5; // in pens, since a thinner line would not show its colour
const THINNEST = 0.25; // of a bond, in the widths of an even share
const WIDEST = 5;
const FADING = 0.4; // of the way to the paper's colour, for a dropped node's part of an edge

/**
 * @typedef {Graph["edges"][number]} Edge
 * @typedef {{ fill: string, faded: boolean }} NodeLook
 * @typedef {NodeLook & Point & { text: string, marked: boolean, ink: string }} Spot
 * @typedef {{ bond: number, radius: number, text: number, pen: number }} Sizes In pixels.
 * @typedef {{ ratio: number, colour: string }} EdgeAttention α over an even share, and its colour.
 * @typedef {(source: number, target: number) => EdgeAttention | null} AttentionOf
 */

/** Return the neighbour of `a` through which the smallest ring leads back to `b`, if one does.
 * @param {Graph} graph @param {Edge} edge */
function intoRing({ nodes }, { a, b }) {
  let front = nodes[a].near.filter((node) => node !== b);
  const reachedThrough = new Map(front.map((node) => [node, node]));
  for (let size = 3; size <= LARGEST_RING; size++) {
    const closing = front.find((node) => nodes[node].near.includes(b));
    if (closing !== undefined) return reachedThrough.get(closing);
    const next = [];
    for (const node of front) {
      for (const further of nodes[node].near) {
        if (further === a || reachedThrough.has(further)) continue;
        reachedThrough.set(further, Number(reachedThrough.get(node)));
        next.push(further);
      }
    }
    front = next;
  }
  return undefined;
}

/** Return where a bond's lines lie beside its axis, in steps.
 * A double bond's second line goes inside its ring, and at a chain's end both are centred.
 * @param {Graph} graph @param {Edge} edge */
function offsetsOf(graph, edge) {
  if (edge.order === 3) return [-1, 0, 1];
  if (edge.order !== 2) return [0];
  const from = graph.nodes[edge.a];
  const to = graph.nodes[edge.b];
  if (from.near.length < 2 || to.near.length < 2) return [-0.5, 0.5];
  const inside = intoRing(graph, edge) ?? from.near.find((node) => node !== edge.b);
  const beside = graph.nodes[Number(inside)];
  const turn = (to.x - from.x) * (beside.y - from.y) - (to.y - from.y) * (beside.x - from.x);
  return [0, turn < 0 ? -1 : 1];
}

/** Fit a graph to a frame: return its middle, the pixels for each unit, and its height.
 * A frame's height of 0 sets no limit.
 * @param {Graph} graph @param {Frame} frame */
export function fitted({ nodes }, { width, height, text }) {
  const xs = nodes.map(({ x }) => x);
  const ys = nodes.map(({ y }) => y);
  const wide = largest(xs) - smallest(xs) + 1.7 * BOND;
  const high = largest(ys) - smallest(ys) + 1.15 * BOND;
  const zoom = Math.min(width / wide, (height || width) / high, (4.6 * text) / BOND);
  return {
    zoom,
    x: (smallest(xs) + largest(xs)) / 2,
    y: (smallest(ys) + largest(ys)) / 2,
    height: height || zoom * high,
  };
}

/** Return how far a line in a direction stays from a node, to clear its label or its dot.
 * @param {Graph} graph @param {Sizes} sizes @param {Spot} spot @param {Point} direction */
function gapAt(graph, sizes, { text }, direction) {
  if (!text) return graph.isMolecule ? 0 : sizes.radius;
  const halfWidth = (widthOf(text) / 2 + 0.25) * sizes.text;
  return Math.hypot(direction.x * halfWidth, direction.y * 0.62 * sizes.text);
}

/** Return the width and the colour of the half of an edge that ends at a node.
 * @param {Sizes} sizes @param {Theme} theme @param {Spot} spot
 * @param {EdgeAttention | null} attention What the node takes from the edge's other end. */
function halfLook({ pen }, theme, spot, attention) {
  if (!attention) return { width: pen, colour: spot.ink };
  const { ratio, colour } = attention;
  return {
    width: EVEN_WIDTH * pen * clip(ratio, THINNEST, WIDEST),
    colour: spot.faded ? mixed(colour, theme.paper, FADING) : colour,
  };
}

/** Return an edge's lines in halves.
 * @param {Graph} graph @param {Sizes} sizes @param {Spot[]} spots @param {Edge} edge
 * @param {ReturnType<typeof halfLook>[]} halves At its ends `a` and `b`. */
function strokesOf(graph, sizes, spots, edge, halves) {
  const from = spots[edge.a];
  const to = spots[edge.b];
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const direction = { x: (to.x - from.x) / length, y: (to.y - from.y) / length };

  const offsets = offsetsOf(graph, edge);
  const apart = Math.max(0.16 * sizes.bond, 1.5 * Math.max(halves[0].width, halves[1].width));

  /** Return the point that lies so far along the edge, and so far beside it.
   * @param {number} along @param {number} aside */
  function pointAt(along, aside) {
    return [
      from.x + direction.x * along - direction.y * aside,
      from.y + direction.y * along + direction.x * aside,
    ];
  }

  return offsets.flatMap((offset) => {
    const isInnerLine = offsets.length === 2 && Math.abs(offset) === 1;
    const inset = isInnerLine ? 0.14 * length : 0;
    const start = Math.max(gapAt(graph, sizes, from, direction), inset);
    const end = length - Math.max(gapAt(graph, sizes, to, direction), inset);
    const aside = offset * apart;
    const middle = pointAt((start + end) / 2, aside);
    return [
      { shaft: [...pointAt(start, aside), ...middle], ...halves[0] },
      { shaft: [...pointAt(end, aside), ...middle], ...halves[1] },
    ];
  });
}

/** Return the outline of a node's disc. A marked node has a ring.
 * @param {Graph} graph @param {Sizes} sizes @param {Spot} spot @param {Theme} theme */
function outlineOf(graph, { pen }, spot, theme) {
  if (spot.marked) return { colour: theme.ink, border: Math.max(1.3 * pen, 1) };
  return graph.isMolecule ? { colour: CLEAR, border: 0 } : { colour: spot.ink, border: pen / 2 };
}

/** Return a graph's discs, strokes and labels.
 * @param {Graph} graph @param {Frame} frame @param {Theme} theme @param {NodeLook[]} looks
 * @param {{ attentionOf?: AttentionOf, withMarks?: boolean }} [options] */
export function shapesOf(
  graph,
  frame,
  theme,
  looks,
  { attentionOf = () => null, withMarks = true } = {},
) {
  const fit = fitted(graph, frame);
  const bond = BOND * fit.zoom;
  const sizes = {
    bond,
    radius: (graph.isMolecule ? 0.39 : 0.26) * bond,
    text: 0.35 * bond,
    pen: Math.max(0.04 * bond, 0.7),
  };
  /** @type {Spot[]} */
  const spots = graph.nodes.map(({ x, y, marked }, node) => ({
    ...looks[node],
    x: (x - fit.x) * fit.zoom,
    y: (y - fit.y) * fit.zoom,
    text: graph.isMolecule ? atomLabel(graph, node) : "",
    marked: marked && withMarks,
    ink: looks[node].faded ? theme.shades[1] : theme.ink,
  }));
  const discs = spots.map((spot, node) => {
    const { x, y, fill } = spot;
    return {
      id: `node-${node}`,
      x,
      y,
      size: sizes.radius,
      fill,
      ...outlineOf(graph, sizes, spot, theme),
    };
  });
  const strokes = graph.edges.flatMap((edge) => {
    const { a, b } = edge;
    const halves = [
      halfLook(sizes, theme, spots[a], attentionOf(b, a)),
      halfLook(sizes, theme, spots[b], attentionOf(a, b)),
    ];
    return strokesOf(graph, sizes, spots, edge, halves);
  });
  /** @type {Label[]} */
  const labels = spots.flatMap(({ x, y, text, ink }, node) => {
    if (!text) return [];
    const look = { width: widthOf(text) * sizes.text, size: sizes.text, colour: ink, bold: false };
    return { id: `${node}`, of: node, text, x, y, align: "center", ...look };
  });
  return { discs, strokes, labels };
}

/** @typedef {ReturnType<typeof shapesOf>} Shapes */
