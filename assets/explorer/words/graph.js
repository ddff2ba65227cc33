// The sentences about one graph of a collection.
/** @import { Pick } from "../types.js" */
/** @import { Contributions, Pooled, Weights } from "../numbers/pooling.js" */
import { largest } from "../numbers/basics.js";
import { ranked } from "../numbers/pooling.js";
import { has } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";
import { nodeName } from "./atoms.js";
import { applying, clipped, counted, fixed, signed, times } from "./format.js";
import { leftOut } from "./names.js";

const SAME_GATE = 0.05; // closer ones look alike, so their order is not worth a headline
const SAME_SCORE = 1e-5;
const SAME_PART = 1e-4; // of a contribution's size; symmetric nodes differ by rounding alone
/** @type {Record<string, string>} */
const SPLIT_PHRASES = { train: "in the training set", unused: "in no part of the split" };

/** Write a node's gate, or its share as a multiple of an even one.
 * @param {Weights} weights @param {number} node */
export function weightWords({ gated, shown }, node) {
  return gated ? fixed(shown[node], 2) : times(shown[node]);
}

/** Say that a model weighs all nodes about alike, or return "" if it does not.
 * @param {Pooled} pooling @param {Weights} weights */
function evenClause({ view, words }, weights) {
  const { score, shown, gated } = weights;
  const order = ranked(weights);
  const top = order[0];
  const bottom = order[order.length - 1];
  if (!(score[top] > score[bottom])) return `weighs all ${words.node}s alike`;
  if (gated && shown[top] - shown[bottom] < SAME_GATE) {
    return `gives every ${words.node} a gate near ${fixed(shown[top], 1)}`;
  }
  if (!gated && shown[top] < view.run.flat * shown[bottom]) {
    return `weighs its ${words.node}s almost evenly`;
  }
  return "";
}

/** Say what one model does with a graph's nodes.
 * `brief` says the same after a clause that has already counted the marks.
 * @param {Pooled} pooling @param {Weights} weights @returns {{ full: string, brief?: string }} */
function clauseOf(pooling, weights) {
  const even = evenClause(pooling, weights);
  if (even) return { full: even };
  const { graph, words } = pooling;
  const order = ranked(weights);
  const markedCount = graph.nodes.filter(({ marked }) => marked).length;
  if (!markedCount || markedCount === graph.nodes.length) {
    const topScore = weights.score[order[0]];
    const ties = order.filter((node) => topScore - weights.score[node] < SAME_SCORE).length - 1;
    const also = ties ? ` and ${counted(ties, "other")}` : "";
    return { full: `ranks ${nodeName(graph, order[0])}${also} highest` };
  }
  const hits = order.slice(0, markedCount).filter((node) => graph.nodes[node].marked).length;
  if (markedCount === 1) {
    return { full: `${hits ? "ranks" : "does not rank"} the marked ${words.node} highest` };
  }
  return {
    full: `has ${hits} of the ${markedCount} marked ${words.node}s in its top ${markedCount}`,
    brief: `has ${hits}`,
  };
}

/** Say which node moves a model's output most, and how far.
 * @param {Pooled} pooling @param {Contributions} contributions
 * @returns {{ full: string, brief?: string }} */
function contributionClause({ view, graph, words }, { byNode }) {
  const sizes = byNode.map(Math.abs);
  const top = sizes.indexOf(largest(sizes));
  const amount = signed(byNode[top], view.run.task.output.digits);
  if (!/[1-9]/.test(amount)) return { full: `is hardly moved by any ${words.node}` };
  const ties = byNode.filter((part) => Math.abs(part - byNode[top]) < SAME_PART * sizes[top]);
  const also = ties.length > 1 ? ` and ${counted(ties.length - 1, "other")}` : "";
  const mover = `by ${nodeName(graph, top)}${also}, ${amount}${also && " each"}`;
  return { full: `is moved most ${mover}`, brief: mover };
}

/** Say what a model does with a graph's nodes in the view's shade, if it has that shade.
 * @param {Pooled} pooling @param {Pooled["sides"][number]} side */
function shadeClause(pooling, { weights, contributions }) {
  if (pooling.view.shade === "weight") return weights && clauseOf(pooling, weights);
  return contributions && contributionClause(pooling, contributions);
}

/** Say what the models do with a graph's nodes, the right one first, or return "".
 * @param {Pooled} pooling */
function comparison(pooling) {
  const [first, second] = pooling.sides.toReversed().flatMap((side) => {
    const clause = shadeClause(pooling, side);
    return clause ? { title: side.model.title, ...clause } : [];
  });
  if (!first) return "";
  const opening = `${first.title} ${first.full}`;
  if (!second) return opening;
  if (first.brief && second.brief) return `${opening}; ${second.title} ${second.brief}`;
  const verb = first.full.startsWith("is ") ? "is" : "does";
  const too = first.full.startsWith("does not ") ? "neither" : "so";
  if (first.full === second.full) return `${opening}, and ${too} ${verb} ${second.title}`;
  return `${opening}; ${second.title} ${second.full}`;
}

/** Return a plain sentence about the graph, and the facts behind it.
 * @param {Pooled} pooling */
export function describeGraph(pooling) {
  const { view, graph, words } = pooling;
  const { name, label, split } = pooling.facts;
  const clauses = comparison(pooling);
  const plain = clauses
    ? `In “${clipped(name)}”, ${clauses}.`
    : `“${clipped(name)}” has no pooling weights here.`;
  const facts = [
    view.run.task.labelPhrase(label),
    counted(graph.nodes.length, words.node),
    SPLIT_PHRASES[split] ?? `in the ${split} set`,
  ];
  const hasMarks = graph.nodes.some(({ marked }) => marked);
  const aboutMarks = hasMarks && words.marks ? ` The marks are ${words.marks}.` : "";
  return [plain, `${facts.join(", ")}.${aboutMarks}`];
}

/** Say why a panel lacks shades or α.
 * @param {Pooled} pooling */
export function graphNote({ view, sides }) {
  const inView = view.head ? `head ${view.head} in layer ${view.layer}` : `layer ${view.layer}`;
  const sentences = [leftOut(pairOf(view), "weights", "contributions")];
  for (const { model, weights } of sides) {
    if (!weights && view.shade === "weight") {
      const what = model.poolings.length ? `pooling step ${view.pool}` : "pooling weights";
      sentences.push(`${model.title} has no ${what}.`);
    }
    if (!attending(view).includes(model)) {
      sentences.push(`${model.title} has no ${has(model, "attention") ? inView : "α"}.`);
    }
  }
  return applying(sentences).join(" ");
}

/** Say what one pooling step does with a node.
 * @param {Weights} weights @param {number} node */
function fateWords(weights, node) {
  const score = weights.score[node];
  if (Number.isNaN(score)) return "dropped earlier";
  const numbers = `score ${fixed(score, 2)}, weight ${weightWords(weights, node)}`;
  return weights.kept[node] ? numbers : `${numbers}, dropped`;
}

/** Return the lines of the tip for the node that the pointer is on.
 * @param {Pooled} pooling @param {Pick | null} pick */
export function graphTip({ view, graph, sides }, pick) {
  const node = pick?.node;
  if (node === undefined) return [];
  const name = nodeName(graph, node);
  const { digits } = view.run.task.output;
  const lines = sides.flatMap(({ model, weights, contributions }) => {
    const phrases = applying([
      weights && model.ranksNodes && fateWords(weights, node),
      contributions && `adds ${signed(contributions.byNode[node], digits)}`,
    ]);
    return phrases.length ? `${model.title}: ${phrases.join("; ")}` : [];
  });
  return [graph.nodes[node].marked ? `${name}, marked` : name, ...lines];
}
