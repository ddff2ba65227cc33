// One graph of a collection as shapes. A molecule is drawn as a skeletal formula, and any other graph as dots and lines.
/** @import { Frame, Graphs, Label } from "./types.js" */
import { widthOf } from "./layout.js";
import { sum } from "./links.js";
import { rowOf } from "./view.js";

const BOND = 150; // in the units of a record's points
const [LARGEST_RING, WIDEST] = [8, 5];
const SMALL = { "+": "⁺", "-": "⁻" };

/** Turns a molecule by up to 15°, so that its bonds run as on a chemist's grid.
 * @param {{ x: number, y: number }[]} nodes @param {{ a: number, b: number }[]} edges */
function straighten(nodes, edges) {
  const angles = edges.map(({ a, b }) => 12 * Math.atan2(nodes[b].y - nodes[a].y, nodes[b].x - nodes[a].x));
  const turn = Math.atan2(sum(angles.map(Math.sin)), sum(angles.map(Math.cos))) / 12;
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  for (const node of nodes) [node.x, node.y] = [node.x * cos + node.y * sin, node.y * cos - node.x * sin];
}

/** @param {Graphs} record @param {number} number */
export function graphIn(record, number) {
  const row = rowOf(record, number);
  const [start, firstEdge] = [record.starts[row], record.edgeStarts[row]];
  const nodes = Array.from({ length: record.starts[row + 1] - start }, (_, n) => ({
    name: record.words[record.names[start + n]],
    x: record.points[2 * (start + n)],
    y: -record.points[2 * (start + n) + 1],
    marked: record.marks?.[start + n] === 1,
    near: /** @type {number[]} */ ([]),
  }));
  const edges = Array.from({ length: record.edgeStarts[row + 1] - firstEdge }, (_, n) => {
    const [a, b] = [0, 1].map((end) => record.ends[2 * (firstEdge + n) + end]);
    nodes[a].near.push(b);
    nodes[b].near.push(a);
    return { a, b, order: record.bonds?.[firstEdge + n] ?? 1 };
  });
  if (record.bonds) straighten(nodes, edges);
  return { nodes, edges, start, first: record.firsts[row], molecule: Boolean(record.bonds) };
}

/** @typedef {ReturnType<typeof graphIn>} Graph */

/** "NH3+" as its element, its hydrogens and its charge. @param {string} name */
export function atomParts(name) {
  const [, element = name, count = "", size = "", sign = ""] =
    /^([A-Z][a-z]?)(H\d*)?(?:\(?(\d*)([+-])\)?)?$/.exec(name) ?? [];
  const hydrogens = count.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
  const charge = size.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
  return { element, hydrogens, charge: sign && charge + SMALL[/** @type {"+" | "-"} */ (sign)] };
}

/** A carbon is just a corner, and hydrogens stand away from an atom's only bond. @param {Graph["nodes"]} nodes @param {number} n */
export function labelOf(nodes, n) {
  const [{ name, near, x }, { element, hydrogens, charge }] = [nodes[n], atomParts(nodes[n].name)];
  if (element === "C" && !charge && near.length) return "";
  const before = near.length ? near.length === 1 && nodes[near[0]].x > x + 1 : /^(O|S|F|Cl|Br|I)H/.test(name);
  return (before ? hydrogens + element : element + hydrogens) + charge;
}

/** The neighbour of `a` through which the smallest ring leads back to `b`. @param {Graph} graph @param {number} a @param {number} b */
function intoRing({ nodes }, a, b) {
  const through = new Map(nodes[a].near.filter((x) => x !== b).map((x) => [x, x]));
  let front = [...through.keys()];
  for (let size = 3; size <= LARGEST_RING; size++) {
    const closing = front.find((x) => nodes[x].near.includes(b));
    if (closing !== undefined) return through.get(closing);
    front = front.flatMap((x) =>
      nodes[x].near.filter((y) => y !== a && !through.has(y) && through.set(y, /** @type {number} */ (through.get(x)))),
    );
  }
  return undefined;
}

/** Where a bond's lines lie beside its axis. A second one goes inside its ring, and is centred at a chain's end.
 * @param {Graph} graph @param {Graph["edges"][number]} edge */
function offsetsOf(graph, { a, b, order }) {
  if (order !== 2) return order === 3 ? [-1, 0, 1] : [0];
  const [from, to] = [graph.nodes[a], graph.nodes[b]];
  if (from.near.length < 2 || to.near.length < 2) return [-0.5, 0.5];
  const beside = graph.nodes[intoRing(graph, a, b) ?? /** @type {number} */ (from.near.find((x) => x !== b))];
  return [0, Math.sign((to.x - from.x) * (beside.y - from.y) - (to.y - from.y) * (beside.x - from.x)) || 1];
}

/** Pixels for each unit of the points, and how high the drawing then is. A height of 0 sets no limit.
 * @param {Graph} graph @param {Frame} frame */
export function fitted({ nodes }, { width, height, text }) {
  const [xs, ys] = [nodes.map(({ x }) => x), nodes.map(({ y }) => y)].map((all) => [
    all.reduce((a, b) => Math.min(a, b)),
    all.reduce((a, b) => Math.max(a, b)),
  ]);
  const [wide, high] = [xs[1] - xs[0] + 1.7 * BOND, ys[1] - ys[0] + 1.15 * BOND];
  const zoom = Math.min(width / wide, (height || width) / high, (4.6 * text) / BOND);
  return { zoom, x: (xs[0] + xs[1]) / 2, y: (ys[0] + ys[1]) / 2, height: height || zoom * high };
}

/** @typedef {{ fill: string, faded: boolean }} NodeLook */

/**
 * @param {Graph} graph @param {Required<Frame>} frame @param {NodeLook[]} looks
 * @param {(source: number, target: number) => number} ratio α over an even share, or NaN.
 */
export function shapesOf(graph, frame, looks, ratio, outlined = true) {
  const [fit, { ink, shades }] = [fitted(graph, frame), frame.theme];
  const bond = BOND * fit.zoom;
  const [radius, size, pen] = [(graph.molecule ? 0.39 : 0.26) * bond, 0.35 * bond, Math.max(0.04 * bond, 0.7)];
  const inkOf = (/** @type {boolean} */ faded) => (faded ? shades[1] : ink);
  const spots = graph.nodes.map((node, n) => {
    const at = { x: (node.x - fit.x) * fit.zoom, y: (node.y - fit.y) * fit.zoom };
    return { ...node, ...looks[n], ...at, text: graph.molecule ? labelOf(graph.nodes, n) : "" };
  });
  /** How far a line in this direction stays from a node. @param {string} text @param {number} along @param {number} across */
  const gapAt = (text, along, across) =>
    text ? Math.hypot(along * (widthOf(text) / 2 + 0.25) * size, across * 0.62 * size) : graph.molecule ? 0 : radius;

  const discs = spots.map(({ x, y, fill, faded, marked }, n) => {
    const plain = graph.molecule ? { colour: "#00000000", border: 0 } : { colour: inkOf(faded), border: pen / 2 };
    const outline = marked && outlined ? { colour: ink, border: Math.max(1.3 * pen, 1) } : plain;
    return { id: `node-${n}`, x, y, size: radius, fill, ...outline };
  });

  const strokes = graph.edges.flatMap((edge) => {
    const [from, to] = [spots[edge.a], spots[edge.b]];
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const [along, across] = [(to.x - from.x) / length, (to.y - from.y) / length];
    const widths = [ratio(edge.b, edge.a), ratio(edge.a, edge.b)].map(
      (x) => pen * (Number.isNaN(x) ? 1 : Math.min(Math.max(x, 0.25), WIDEST)),
    );
    const [offsets, apart] = [offsetsOf(graph, edge), Math.max(0.16 * bond, 1.5 * Math.max(...widths))];
    return offsets.flatMap((offset) => {
      const inset = offsets.length === 2 && Math.abs(offset) === 1 ? 0.14 * length : 0;
      const at = (/** @type {number} */ far) => [
        from.x + along * far - across * offset * apart,
        from.y + across * far + along * offset * apart,
      ];
      const gaps = [from, to].map(({ text }) => Math.max(gapAt(text, along, across), inset));
      const ends = [gaps[0], length - gaps[1]];
      // Each half shows what its own end takes from the other.
      return [from, to].map(({ faded }, end) => ({
        shaft: [...at(ends[end]), ...at((ends[0] + ends[1]) / 2)],
        width: widths[end],
        colour: inkOf(faded),
      }));
    });
  });

  /** @type {Label[]} */
  const labels = spots.flatMap(({ x, y, text, faded }, n) => {
    const look = { width: widthOf(text) * size, size, colour: inkOf(faded), bold: false };
    return text ? [{ id: `${n}`, of: n, text, x, y, align: "center", ...look }] : [];
  });
  return { discs, strokes, labels };
}

/** @typedef {ReturnType<typeof shapesOf>} Shapes */
