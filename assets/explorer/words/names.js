// What sentences call nodes, classes, links and predictions.
/** @import { Attention, Model, Pooling, Run } from "../types.js" */
/** @import { Link } from "../numbers/links.js" */
import { factsOf, has, rowOf } from "../view/run.js";
import { clipped, hasLetters } from "./format.js";

/** Return a class's name.
 * @param {Run} run @param {number} label */
export function className(run, label) {
  return clipped(run.classNames[label] ?? "unlabelled");
}

/** Name a node, or a graph of a collection, in a sentence.
 * @param {Run} run @param {number} node */
export function nameOf(run, node) {
  const name = clipped(factsOf(run, node).name);
  // A bare number would not read as a node.
  return hasLetters(name) ? `“${name}”` : `${run.examples.unit} ${name}`;
}

/** Return a node's or a graph's name as a part of a file's name.
 * A name that loses signs, as a SMILES does, gets its number too, so that no two are alike.
 * @param {Run} run @param {number} node */
export function nameInFile(run, node) {
  const spaced = factsOf(run, node).name.replaceAll(" ", "-");
  const safe = clipped(spaced, 60).replace(/[^\p{L}\p{N}(),+=_-]/gu, "");
  return safe === spaced ? safe : `${safe}-${node}`.replace(/^-/, "");
}

/** Name a link by its ends.
 * @param {Run} run @param {{ source: number, target: number }} link */
export function nameOfLink(run, { source, target }) {
  return [source, target].map((node) => clipped(factsOf(run, node).name, 30)).join(" → ");
}

/** List an edge's first weights or features, as in "weight 2.5".
 * @param {Link} link @param {number} most */
export function givenWords({ given }, most) {
  const columns = given.filter(({ values }) => values.length).slice(0, most);
  const phrases = columns.map(({ label, values }) => {
    const numbers = values.map((value) => Number(value.toPrecision(3)));
    return `${clipped(label, 20)} ${numbers.join(" and ")}`;
  });
  return phrases.join(", ");
}

/** Say what a record predicts for a node, or return "" if it does not know.
 * @param {Run} run @param {Attention | Pooling} record @param {number} node */
export function predictionWords(run, record, node, label = factsOf(run, node).label) {
  const row = rowOf(record, node);
  if (!record.predicted || row < 0) return "";
  return run.task.guessWords(label, Number(record.predicted[row]), record.sure?.[row]);
}

/** Say of each model that lacks an ability why there is no `what` for it.
 * @param {Model[]} models @param {string} ability @param {string} what */
export function leftOut(models, ability, what) {
  return models
    .filter((model) => !has(model, ability))
    .map((model) => `No ${what} for ${model.title}: ${model.missing[ability]}.`)
    .join(" ");
}
