// The numbers on a link in one layer: e, α, its ratio to an even share, and φ.
/** @import { Attention, Layer, Numbers, Pairs } from "../types.js" */
import { rowOf } from "../view/run.js";
import { largest, mean, rowIn, sum } from "./basics.js";

const LEAKY_SLOPE = 0.2;

/**
 * Each list has a number for each head.
 * @typedef {{ e: number[], logits: number[] | null, terms: Record<string, number[]> }} Scores
 * @typedef {object} Edge All the edges from one source to one target.
 * @property {number} repeats
 * @property {number[]} alphas
 * @property {number[]} ratios
 * @property {Scores | null} scores
 * @property {number[]} rows Their places in the layer.
 */

/** Return one head's value, or the mean over heads.
 * @param {number[]} values @param {number | null} head From 1, or null for the mean. */
export function ofHead(values, head) {
  return head ? (values[head - 1] ?? NaN) : mean(values);
}

/** Return whether a record has the edges into a node.
 * @param {Attention} record @param {number} node */
export function holds(record, node) {
  return !record.held || record.held[rowOf(record, node)] === 1;
}

/** Return GAT's score of any pair: e_ij = LeakyReLU(the target's term + the source's term).
 * @param {Attention} record @param {Layer} layer @param {number} source @param {number} target
 * @returns {Scores | null} */
function additiveScores(record, { ends, heads }, source, target) {
  const sourceRow = rowOf(record, source);
  const targetRow = rowOf(record, target);
  if (!ends || sourceRow < 0 || targetRow < 0) return null;
  const terms = {
    as_target: rowIn(ends.as_target, targetRow, heads),
    as_source: rowIn(ends.as_source, sourceRow, heads),
  };
  const sums = terms.as_target.map((term, head) => term + terms.as_source[head]);
  return { e: sums.map((total) => Math.max(total, LEAKY_SLOPE * total)), logits: null, terms };
}

/** Return the scores of the edge in one of a layer's rows, if they are known.
 * @param {Attention} record @param {Layer} layer @param {number} row @param {number} target
 * @returns {Scores | null} */
function edgeScores(record, layer, row, target) {
  const { e, logits, heads } = layer;
  if (!e) return additiveScores(record, layer, layer.source[row], target);
  return { e: rowIn(e, row, heads), logits: logits ? rowIn(logits, row, heads) : null, terms: {} };
}

/** Return the scores that the server worked out for a pair, if it was asked for that one.
 * @param {Pairs | undefined} pairs @param {string} modelName @param {number} heads
 * @param {number} source @param {number} target @returns {Scores | undefined} */
function askedScores(pairs, modelName, heads, source, target) {
  const scores = pairs?.scores[modelName];
  if (!pairs || !scores) return undefined;
  const row = pairs.source.findIndex(
    (node, place) => node === source && pairs.target[place] === target,
  );
  if (row < 0) return undefined;
  const terms = Object.entries(scores.terms).map(([term, values]) => [
    term,
    rowIn(values, row, heads),
  ]);
  return {
    e: rowIn(scores.e, row, heads),
    logits: scores.logits && rowIn(scores.logits, row, heads),
    terms: Object.fromEntries(terms),
  };
}

/** Take each head's softmax over a node's edges: α_ij = exp(e_ij) / Σ_k exp(e_ik).
 * The sums are of exp(e - peak), which cannot overflow.
 * @param {(Scores | null)[]} scores @param {number} heads */
function softmax(scores, heads) {
  const peaks = Array.from({ length: heads }, (_, head) =>
    largest(scores.map((edge) => edge?.e[head] ?? 0)),
  );
  const exps = scores.map((edge) => edge?.e.map((e, head) => Math.exp(e - peaks[head])) ?? []);
  const expSums = peaks.map((_, head) => sum(exps.map((edge) => edge[head])));
  const alphas = exps.map((edge) => edge.map((exp, head) => exp / expSums[head]));
  return { alphas, peaks, expSums };
}

/** Return the rows of a layer's edges into a node.
 * @param {Attention} record @param {Layer} layer @param {number} node */
function rowsInto(record, { starts }, node) {
  const row = rowOf(record, node);
  if (row < 0) return [];
  return Array.from({ length: starts[row + 1] - starts[row] }, (_, place) => starts[row] + place);
}

/** Return what a node attends to, by source. Repeated edges are summed.
 * @param {Attention} record @param {number} layerNumber From 1. @param {number} node */
export function incoming(record, layerNumber, node) {
  const layer = record.layers[layerNumber - 1];
  const rows = rowsInto(record, layer, node);
  const size = rows.length;
  const scores = rows.map((row) => edgeScores(record, layer, row, node));
  const { alphas: computed, peaks, expSums } = softmax(scores, layer.heads);
  const recorded = layer.alpha;
  const alphas = recorded ? rows.map((row) => rowIn(recorded, row, layer.heads)) : computed;
  // Weights that do not sum to 1 are set against an even share of their own sum.
  const totals = peaks.map((_, head) =>
    layer.normalised ? 1 : sum(alphas.map((edge) => Math.abs(edge[head]))),
  );

  /** @type {Map<number, Edge>} */
  const edges = new Map();
  rows.forEach((row, place) => {
    const source = layer.source[row];
    const earlier = edges.get(source) ?? { repeats: 0, alphas: [], rows: [] };
    const repeats = earlier.repeats + 1;
    const summed = alphas[place].map((alpha, head) => alpha + (earlier.alphas[head] ?? 0));
    const ratios = summed.map((alpha, head) =>
      totals[head] > 0 ? ((Math.abs(alpha) / totals[head]) * size) / repeats : 1,
    );
    edges.set(source, {
      repeats,
      alphas: summed,
      ratios,
      scores: scores[place],
      rows: [...earlier.rows, row],
    });
  });
  return { edges, size, peaks, expSums };
}

/** Return the exponential linear unit of a number.
 * @param {number} x */
function elu(x) {
  return x > 0 ? x : Math.expm1(x);
}

/** Return each head's logit of φ: f_e(e), unless the score brings logits of its own.
 * @param {Layer} layer @param {Scores} scores */
export function logitsOf({ fE }, { e, logits }) {
  if (logits) return logits;
  if (!fE) return [NaN];
  const [innerWeight, innerBias, outerWeight, outerBias] = fE;
  return e.map((score) => outerWeight * elu(innerWeight * score + innerBias) + outerBias);
}

/** Name a pair of nodes by the edges that join them.
 * @param {number} source @param {number} target @param {number} repeats */
function kindOf(source, target, repeats) {
  const isLoop = source === target;
  if (!repeats) return isLoop ? "no self-loop" : "non-edge";
  const kind = isLoop ? "self-loop" : "edge";
  return repeats > 1 ? `${repeats} ${kind}s, summed` : kind;
}

/** Return the data's own weights or features in a layer's rows. An added self-loop has none.
 * @param {Record<string, Numbers>} columns @param {number[]} rows */
function givenValues(columns, rows) {
  return Object.entries(columns).map(([label, values]) => ({
    label,
    values: rows.map((row) => Number(values[row])).filter(Number.isFinite),
  }));
}

/** Return one model's links in a layer and head, each worked out when it is asked for.
 * @param {Attention} record @param {{ layer: number, head: number | null }} view
 * @param {Pairs} [pairs] @param {string} [modelName] Among the pairs' scores. */
export function linksIn(record, { layer: layerNumber, head }, pairs, modelName = "") {
  const layer = record.layers[layerNumber - 1];
  /** @type {Map<number, ReturnType<typeof incoming>>} */
  const known = new Map();

  /** Return what a node attends to.
   * @param {number} node */
  function into(node) {
    const attended = known.get(node) ?? incoming(record, layerNumber, node);
    known.set(node, attended);
    return attended;
  }

  /** Return the numbers of any pair. What it lacks is NaN.
   * @param {number} source @param {number} target */
  function link(source, target) {
    const edge = into(target).edges.get(source);
    const { repeats = 0, alphas = [], ratios = [], rows = [] } = edge ?? {};
    const scores =
      askedScores(pairs, modelName, layer.heads, source, target) ??
      edge?.scores ??
      additiveScores(record, layer, source, target);
    const logit = scores ? mean(logitsOf(layer, scores)) : NaN;
    return {
      source,
      target,
      repeats,
      alphas,
      ratios,
      scores,
      kind: kindOf(source, target, repeats),
      given: givenValues(layer.values, rows),
      alpha: ofHead(alphas, head),
      ratio: ofHead(ratios, head),
      e: ofHead(scores?.e ?? [], head),
      phi: 1 / (1 + Math.exp(-logit)),
    };
  }
  return { record, layer, into, link };
}

/** @typedef {ReturnType<typeof linksIn>} Links */
/** @typedef {ReturnType<Links["link"]>} Link */
