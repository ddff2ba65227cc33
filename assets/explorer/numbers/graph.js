// One graph of a collection, taken out of its record.
/** @import { Graphs, Point } from "../types.js" */
import { rowOf } from "../view/run.js";
import { sum } from "./basics.js";

const GRID_DIRECTIONS = 12; // a chemist's bonds run at multiples of 30°

/** Turn a molecule by up to 15°, so that its bonds run as on a chemist's grid.
 * @param {Point[]} nodes @param {{ a: number, b: number }[]} edges */
function straighten(nodes, edges) {
  const angles = edges.map(
    ({ a, b }) => GRID_DIRECTIONS * Math.atan2(nodes[b].y - nodes[a].y, nodes[b].x - nodes[a].x),
  );
  const meanAngle = Math.atan2(sum(angles.map(Math.sin)), sum(angles.map(Math.cos)));
  const cos = Math.cos(meanAngle / GRID_DIRECTIONS);
  const sin = Math.sin(meanAngle / GRID_DIRECTIONS);
  for (const node of nodes) {
    const { x, y } = node;
    node.x = x * cos + y * sin;
    node.y = y * cos - x * sin;
  }
}

/** Return a graph's nodes and edges.
 * `start` is its first node's row in the record, and `first` that node's number in the collection.
 * @param {Graphs} record @param {number} number */
export function graphIn(record, number) {
  const row = rowOf(record, number);
  const start = record.starts[row];
  const nodes = [];
  for (let node = start; node < record.starts[row + 1]; node++) {
    nodes.push({
      name: record.words[record.names[node]],
      x: record.points[2 * node],
      y: -record.points[2 * node + 1],
      marked: record.marks?.[node] === 1,
      near: /** @type {number[]} */ ([]),
    });
  }
  const edges = [];
  for (let edge = record.edgeStarts[row]; edge < record.edgeStarts[row + 1]; edge++) {
    const a = record.ends[2 * edge];
    const b = record.ends[2 * edge + 1];
    nodes[a].near.push(b);
    nodes[b].near.push(a);
    edges.push({ a, b, order: record.bonds?.[edge] ?? 1 });
  }
  const isMolecule = Boolean(record.bonds);
  if (isMolecule) straighten(nodes, edges);
  return { number, nodes, edges, start, first: record.firsts[row], isMolecule };
}

/** @typedef {ReturnType<typeof graphIn>} Graph */
