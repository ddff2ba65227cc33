// The numbers on a link in one layer: e, α, its ratio to an even share, and φ.
/** @import { Attention, Layer, Numbers, Pairs } from "./types.js" */
import { rowOf } from "./view.js";

const LEAKY_SLOPE = 0.2;

export const sum = (/** @type {number[]} */ values) => values.reduce((total, x) => total + x, 0);
export const mean = (/** @type {number[]} */ values) => sum(values) / values.length;
/** @param {number[]} values @param {number | null} head From 1, or null for the mean. */
export const ofHead = (values, head) => (head ? (values[head - 1] ?? NaN) : mean(values));
/** @param {Numbers} values @param {number} row @param {number} width */
export function rowIn(values, row, width) {
  const found = new Array(width);
  for (let column = 0; column < width; column++) found[column] = Number(values[row * width + column]);
  return /** @type {number[]} */ (found);
}

/** @typedef {{ e: number[], logits: number[] | null, terms: Record<string, number[]> }} Scores By head. */
/** @typedef {{ repeats: number, alphas: number[], ratios: number[], scores: Scores | null, rows: number[] }} Edge
 * By head. `rows` are its places in the layer. */

/** @param {Attention} record @param {Layer} layer @param {number} source @param {number} target
 * @param {number} edge Its place in the layer, or -1. @returns {Scores | null} */
function scoresOf(record, { ends, e, logits, heads }, source, target, edge) {
  if (e && edge >= 0)
    return { e: rowIn(e, edge, heads), logits: logits ? rowIn(logits, edge, heads) : null, terms: {} };
  const [j, i] = [rowOf(record, source), rowOf(record, target)];
  if (!ends || j < 0 || i < 0) return null;
  const terms = { as_target: rowIn(ends.as_target, i, heads), as_source: rowIn(ends.as_source, j, heads) };
  const sums = terms.as_target.map((x, head) => x + terms.as_source[head]);
  return { e: sums.map((x) => Math.max(x, LEAKY_SLOPE * x)), logits: null, terms };
}

/** Whether the record has the edges into this node. @param {Attention} record @param {number} node */
export const holds = (record, node) => !record.held || record.held[rowOf(record, node)] === 1;

/** What a node attends to, by source. Repeated edges are summed.
 * @param {Attention} record @param {number} number The layer's, from 1. @param {number} node */
export function incoming(record, number, node) {
  const [layer, row] = [record.layers[number - 1], rowOf(record, node)];
  const [first, size] = row < 0 ? [0, 0] : [layer.starts[row], layer.starts[row + 1] - layer.starts[row]];
  const sources = Array.from(layer.source.slice(first, first + size));
  const scores = sources.map((source, n) => scoresOf(record, layer, source, node, first + n));
  const byHead = (/** @type {(head: number) => number} */ value) =>
    Array.from({ length: layer.heads }, (_, h) => value(h));
  const peaks = byHead((h) => scores.reduce((peak, x) => Math.max(peak, x?.e[h] ?? 0), -Infinity));
  const exps = scores.map((x) => x?.e.map((e, h) => Math.exp(e - peaks[h])) ?? []);
  const expSums = byHead((h) => sum(exps.map((x) => x[h])));
  const { alpha } = layer;
  const alphas = exps.map((x, n) => (alpha ? rowIn(alpha, first + n, layer.heads) : x.map((y, h) => y / expSums[h])));
  const totals = byHead((h) => (layer.normalised ? 1 : sum(alphas.map((x) => Math.abs(x[h])))));
  /** @type {Map<number, Edge>} */
  const edges = new Map();
  sources.forEach((source, n) => {
    const before = edges.get(source);
    const [repeats, summed] = [(before?.repeats ?? 0) + 1, alphas[n].map((x, h) => x + (before?.alphas[h] ?? 0))];
    const ratios = summed.map((x, h) => (totals[h] > 0 ? ((Math.abs(x) / totals[h]) * size) / repeats : 1));
    edges.set(source, {
      repeats,
      alphas: summed,
      ratios,
      scores: scores[n],
      rows: [...(before?.rows ?? []), first + n],
    });
  });
  return { edges, size, peaks, expSums };
}

/** Each head's f_e(e), or whatever else the score's φ is made of. @param {Layer} layer @param {Scores} scores */
export function logitsOf({ fE }, { e, logits }) {
  const elu = (/** @type {number} */ x) => (x > 0 ? x : Math.expm1(x));
  return logits ?? (fE ? e.map((x) => fE[2] * elu(fE[0] * x + fE[1]) + fE[3]) : [NaN]);
}

/** One model's links in a layer and head. What a pair lacks is NaN.
 * @param {Attention} record @param {{ layer: number, head: number | null }} view
 * @param {Pairs} [pairs] @param {string} [name] The model's, among the pairs' scores. */
export function linksIn(record, { layer: number, head }, pairs, name = "") {
  const layer = record.layers[number - 1];
  /** @type {Map<number, ReturnType<typeof incoming>>} */
  const known = new Map();
  const into = (/** @type {number} */ node) => {
    const found = known.get(node) ?? incoming(record, number, node);
    known.set(node, found);
    return found;
  };
  /** @param {number} source @param {number} target @returns {Scores | undefined} */
  const asked = (source, target) => {
    const row = pairs?.source.findIndex((j, n) => j === source && pairs.target[n] === target) ?? -1;
    const all = pairs?.scores[name];
    if (!all || row < 0) return undefined;
    const own = (/** @type {Numbers} */ values) => rowIn(values, row, layer.heads);
    const terms = Object.fromEntries(Object.entries(all.terms).map(([term, values]) => [term, own(values)]));
    return { e: own(all.e), logits: all.logits && own(all.logits), terms };
  };
  const link = (/** @type {number} */ source, /** @type {number} */ target) => {
    const edge = into(target).edges.get(source);
    const { repeats = 0, alphas = [], ratios = [], rows = [] } = edge ?? {};
    const scores = asked(source, target) ?? edge?.scores ?? scoresOf(record, layer, source, target, -1);
    const kind = source === target ? (repeats ? "self-loop" : "no self-loop") : repeats ? "edge" : "non-edge";
    return {
      source,
      target,
      repeats,
      alphas,
      ratios,
      scores,
      kind: repeats > 1 ? `${repeats} ${kind}s, summed` : kind,
      // The data's own weight or features, which an added self-loop lacks.
      given: Object.entries(layer.values).map(([label, values]) => ({
        label,
        values: rows.map((row) => Number(values[row])).filter(Number.isFinite),
      })),
      alpha: ofHead(alphas, head),
      ratio: ofHead(ratios, head),
      e: ofHead(scores?.e ?? [], head),
      phi: scores ? 1 / (1 + Math.exp(-mean(logitsOf(layer, scores)))) : NaN,
    };
  };
  return { record, layer, into, link };
}

/** @typedef {ReturnType<ReturnType<typeof linksIn>["link"]>} Link */
