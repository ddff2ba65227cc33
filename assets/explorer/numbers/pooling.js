// Each model's pooling weights, contributions and α in one graph of a collection.
/** @import { CollectionWords, Graphs, Model, Pooling, Records, Style, View } from "../types.js" */
/** @import { Graph } from "./graph.js" */
import { drawingsKey, graphsKey } from "../view/keys.js";
import { factsOf, rowOf } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";
import { sum } from "./basics.js";
import { graphIn } from "./graph.js";
import { linksIn } from "./links.js";

/** Return a model's weights in one graph, or null if it has no such pooling step.
 * `shown` is a gate as it is, and a share as a multiple of an even one.
 * @param {Pooling} record @param {Graph} graph @param {number} pool The step, from 1. */
export function weightsIn(record, { start, nodes }, pool) {
  const step = record.steps[pool - 1];
  if (!step) return null;
  const [score, weight, kept] = [step.score, step.weight, step.kept].map((values) =>
    Array.from(values.slice(start, start + nodes.length), Number),
  );
  const count = weight.filter(Number.isFinite).length;
  const shown = step.gated ? weight : weight.map((share) => share * count);
  return { score, weight, kept, gated: step.gated, shown };
}

/** @typedef {NonNullable<ReturnType<typeof weightsIn>>} Weights */

/** Return what each of a graph's nodes adds to a model's output, or null if that is not known.
 * @param {Pooling} record @param {Graph} graph */
export function contributionsIn(record, { number, start, nodes }) {
  if (!record.contributions) return null;
  const byNode = Array.from(record.contributions.byNode.slice(start, start + nodes.length), Number);
  const base = record.contributions.base[rowOf(record, number)];
  return { byNode, base, total: base + sum(byNode) };
}

/** @typedef {NonNullable<ReturnType<typeof contributionsIn>>} Contributions */

/** Return the nodes from the highest score down. Those that an earlier step dropped have none.
 * @param {Weights} weights */
export function ranked({ score }) {
  const scored = [...score.keys()].filter((node) => !Number.isNaN(score[node]));
  return scored.sort((a, b) => score[b] - score[a]);
}

/** Return one model's numbers in a graph.
 * @param {View} view @param {Records} records @param {Style} style @param {Graph} graph
 * @param {Model} model */
function sideOf(view, records, style, graph, model) {
  /** @type {Pooling} */
  const record = records.get(graphsKey("pooling", view, model));
  const showsAlpha = !style.bare && attending(view).includes(model);
  const links = showsAlpha ? linksIn(records.get(graphsKey("attention", view, model)), view) : null;
  return {
    model,
    record,
    weights: style.bare ? null : weightsIn(record, graph, view.pool),
    contributions: style.bare ? null : contributionsIn(record, graph),
    /** Return the link between two of the graph's nodes, if the model has α.
     * @param {number} source @param {number} target */
    link: (source, target) => links?.link(graph.first + source, graph.first + target),
  };
}

/** Return what the data says of the view's graph, which of a new molecule is nothing.
 * @param {View} view */
function factsIn({ run, node, smiles }) {
  return smiles ? { name: smiles, label: run.task.unknown, split: "" } : factsOf(run, node);
}

/** Return the view's graph, with each model's numbers in it.
 * A new molecule also has the training molecule that is most `similar` to it.
 * @param {View} view @param {Records} records @param {Style} [style] */
export function pooled(view, records, style = {}) {
  /** @type {Graphs} */
  const drawings = records.get(drawingsKey(view));
  const graph = graphIn(drawings, view.smiles ? 0 : view.node);
  const sides = pairOf(view).map((model) => sideOf(view, records, style, graph, model));
  const words = /** @type {CollectionWords} */ (view.run.collection);
  return { view, style, graph, sides, words, facts: factsIn(view), similar: drawings.similar };
}

/** @typedef {ReturnType<typeof pooled>} Pooled */

/** Return a row for each node, for a table in a file.
 * @param {Pooled} pooling */
export function nodeRows({ graph, sides }) {
  return graph.nodes.map(({ name, marked }, node) => {
    /** @type {Record<string, string | number | boolean>} */
    const row = { node, name, marked };
    for (const { model, weights, contributions } of sides) {
      if (weights && model.ranksNodes) {
        row[`${model.title} weight`] = weights.weight[node];
        row[`${model.title} kept`] = weights.kept[node] === 1;
      }
      if (contributions) {
        row[`${model.title} contribution`] = contributions.byNode[node];
        row[`${model.title} base`] = contributions.base;
      }
    }
    return row;
  });
}
