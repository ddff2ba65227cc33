// One graph of a collection in each model: its pooling weights and α, the sentence about them, and its scene.
/** @import { Frame, Legend, Model, Pooling, Records, Style, Theme, View } from "./types.js" */
/** @import { Graph } from "./molecule.js" */
import { linksIn } from "./links.js";
import { atomParts, fitted, graphIn, labelOf, shapesOf } from "./molecule.js";
import { keys } from "./records.js";
import { GATE, SHARE, scaleOf } from "./scale.js";
import { attending, factsOf, pairOf } from "./view.js";
import { className, clipped, counted, fixed, prediction, times } from "./words.js";

const SAME_GATE = 0.05; // closer ones look alike, so their order is not worth a headline

/** A model's weights in one graph, or null. A share is shown as a multiple of an even one.
 * @param {Pooling} record @param {Graph} graph @param {number} pool */
export function weightsIn(record, { start, nodes }, pool) {
  const step = record.steps[pool - 1];
  if (!step) return null;
  const [score, weight, kept] = [step.score, step.weight, step.kept].map((x) =>
    Array.from(x.slice(start, start + nodes.length), Number),
  );
  const count = weight.filter(Number.isFinite).length;
  return { score, weight, kept, gated: step.gated, shown: weight.map((x) => (step.gated ? x : x * count)) };
}

/** @typedef {NonNullable<ReturnType<typeof weightsIn>>} Weights */

/** Gates and shares each have a scale of their own. @param {(Weights | null)[]} all @param {Theme} theme */
export function shadingOf(all, theme, magnify = false, steady = false) {
  const [gates, shares] = [true, false].map((gated) => {
    const values = all.flatMap((own) => (own?.gated === gated ? own.shown : []));
    const shades = { ...theme, shades: gated ? theme.gates : theme.pooling };
    return values.length ? scaleOf(gated ? GATE : SHARE, values, shades, magnify, steady) : undefined;
  });
  /** @param {Graph} graph @param {Weights | null} own */
  const looks = ({ nodes }, own) =>
    nodes.map((_, n) => {
      const fill = own?.kept[n] ? (own.gated ? gates : shares)?.colour(own.shown[n]) : "";
      return { fill: fill || "#00000000", faded: Boolean(own && !own.kept[n]) };
    });
  return { looks, keys: [gates, shares].flatMap((scale) => scale?.key ?? []) };
}

/** @param {View} view @param {Records} records @param {Style} [style] */
export function pooled(view, records, style = {}) {
  const graph = graphIn(records.get(keys.graphs(view)), view.node);
  const sides = pairOf(view).map((model) => {
    /** @type {Pooling} */
    const record = records.get(keys.pooling(view, model));
    const links =
      !style.bare && attending(view).includes(model) && linksIn(records.get(keys.attention(view, model)), view);
    return {
      model,
      verdict: style.live ? "" : prediction(view.run, record, view.node),
      weights: style.bare ? null : weightsIn(record, graph, view.pool),
      /** @param {number} source @param {number} target */
      link: (source, target) => (links ? links.link(graph.first + source, graph.first + target) : null),
    };
  });
  return { view, style, graph, sides, words: view.run.collection ?? { unit: "", node: "", marks: "" } };
}

/** @typedef {ReturnType<typeof pooled>} Pooled */

/** With its number, which counts from 0 as in supergat.pooling. @param {Graph} graph @param {number} n */
export function nodeName({ nodes, molecule }, n) {
  const { name } = nodes[n];
  if (molecule && !nodes[n].near.length) return `${labelOf(nodes, n)} (${n})`;
  if (molecule) return `${Object.values(atomParts(name)).join("")} (${n})`;
  return /\p{L}/u.test(name) ? `${clipped(name, 20)} (${n})` : `node ${n}`;
}

/** @param {Weights} own @param {number} n */
export const weightWords = (own, n) => (own.gated ? fixed(own.weight[n], 2) : times(own.shown[n]));

/** From the highest score down. Nodes that an earlier step dropped have none. @param {Weights} own */
export const ranked = ({ score }) =>
  [...score.keys()].filter((n) => !Number.isNaN(score[n])).sort((a, b) => score[b] - score[a]);

/** What one model does with a graph's nodes. @param {Pooled} pooling @param {Weights} weights */
function clauseOf({ view, graph, words }, weights) {
  const [order, marks] = [ranked(weights), graph.nodes.filter((x) => x.marked).length];
  const [top, last] = [order[0], order[order.length - 1]];
  if (!(weights.score[top] > weights.score[last])) return `weighs all ${words.node}s alike`;
  if (weights.gated && weights.weight[top] - weights.weight[last] < SAME_GATE)
    return `gives every ${words.node} a gate near ${fixed(weights.weight[top], 1)}`;
  if (!weights.gated && weights.shown[top] < view.run.flat * weights.shown[last])
    return `weighs its ${words.node}s almost evenly`;
  const ties = order.filter((n) => weights.score[top] - weights.score[n] < 1e-5).length - 1;
  const also = ties ? ` and ${counted(ties, "other")}` : "";
  if (!marks || marks === graph.nodes.length) return `ranks ${nodeName(graph, top)}${also} highest`;
  const found = order.slice(0, marks).filter((n) => graph.nodes[n].marked).length;
  if (marks === 1) return `${found ? "ranks" : "does not rank"} the marked ${words.node} highest`;
  return `has ${found} of the ${marks} marked ${words.node}s in its top ${marks}`;
}

/** A plain sentence, and the facts behind it. @param {Pooled} pooling */
export function describeGraph(pooling) {
  const { view, graph, sides, words } = pooling;
  const { name, label, split } = factsOf(view.run, view.node);
  const told = sides
    .toReversed()
    .flatMap(({ model: { title }, weights }) => (weights ? [[title, clauseOf(pooling, weights)]] : []));
  if (told.length > 1 && told.every(([, clause]) => clause.startsWith("has ")))
    told[1][1] = told[1][1].split(" of ")[0];
  const known = [
    label < 0 ? "Unlabelled" : `Class “${className(view.run, label).replace(/^Class /, "")}”`,
    counted(graph.nodes.length, words.node),
    split === "unused" ? "in no part of the split" : `in the ${split === "train" ? "training" : split} set`,
  ];
  const about = words.marks && graph.nodes.some((x) => x.marked) ? ` The marks are ${words.marks}.` : "";
  const alike = told.length > 1 && told[0][1] === told[1][1];
  const clauses = alike
    ? `${told[0].join(" ")}, and so does ${told[1][0]}`
    : told.map((own) => own.join(" ")).join("; ");
  return [
    clauses ? `In “${clipped(name)}”, ${clauses}.` : `“${clipped(name)}” has no pooling weights here.`,
    `${known.join(", ")}.${about}`,
  ];
}

/** Why a panel lacks weights or α. @param {Pooled} pooling */
export function graphNote({ view, sides }) {
  const lacks = (/** @type {Model} */ model, /** @type {string} */ what) => `${model.title} has no ${what}.`;
  const inView = view.head ? `head ${view.head} in layer ${view.layer}` : `layer ${view.layer}`;
  return sides
    .flatMap(({ model, weights }) => [
      !weights && lacks(model, model.poolings.length ? `pooling step ${view.pool}` : "pooling weights"),
      !attending(view).includes(model) && lacks(model, model.missing.attention ? "α" : inView),
    ])
    .filter(Boolean)
    .join(" ");
}

/** What stands around the panels. @param {Pooled} pooling @param {Theme} theme */
export function graphFraming({ view, style, graph, sides, words }, theme) {
  const shading = shadingOf(
    sides.map((x) => x.weights),
    theme,
    view.magnify,
    style.live,
  );
  const headings = sides.map(({ model, verdict }) => {
    const title = [model.title, model.poolings[1] && model.poolings[view.pool - 1]];
    return style.untitled
      ? { title: "", subtitle: "" }
      : { title: title.filter(Boolean).join(" · "), subtitle: verdict && `predicts ${verdict}` };
  });
  const line = graph.molecule ? "bond" : "line";
  const notes = [
    !style.bare && graph.nodes.some((x) => x.marked) && "◯ marked",
    sides.some((x) => x.weights?.kept.includes(0)) && "faded: dropped",
    sides.some(({ weights }) => weights?.gated && weights.weight.some((x) => x < 0)) && "grey: reversed",
    !style.bare && attending(view).length && graph.edges.length && `${line} width: α from its nearer ${words.node}`,
  ].filter((key) => typeof key === "string");
  /** @type {Legend} */
  const legend = { scale: shading.keys[0] ?? null, second: shading.keys[1], swatches: [], keys: notes };
  return { headings, legend, looks: shading.looks };
}

/** @param {Pooled} pooling @param {Frame} room */
export function graphScene(pooling, room) {
  const { view, graph, sides, style } = pooling;
  const frame = { theme: view.run.themes.light, ...room, height: fitted(graph, room).height };
  const { headings, legend, looks } = graphFraming(pooling, frame.theme);
  const panels = sides.map(({ weights, link }, place) => ({
    ...headings[place],
    ...shapesOf(graph, frame, looks(graph, weights), (j, i) => link(j, i)?.ratio ?? NaN, !style.bare),
  }));
  return { frame, legend, panels };
}

/** A row for each node, for a file. @param {Pooled} pooling */
export const nodeRows = ({ graph, sides }) =>
  graph.nodes.map(({ name, marked }, node) => {
    const columns = sides.flatMap(({ model: { title }, weights }) =>
      weights
        ? [
            [`${title} weight`, weights.weight[node]],
            [`${title} kept`, weights.kept[node] === 1],
          ]
        : [],
    );
    return { node, name, marked, ...Object.fromEntries(columns) };
  });
