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

/** Name a class at the start of a sentence.
 * @param {Run} run @param {number} label */
export function classPhrase(run, label) {
  if (label < 0) return "Unlabelled";
  return `Class “${className(run, label).replace(/^Class /, "")}”`;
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

/** Say which class is guessed for a node, how surely, and whether rightly.
 * @param {Run} run @param {number} node @param {number} guess @param {number} sure In percent. */
export function guessWords(run, node, guess, sure) {
  const { label } = factsOf(run, node);
  const details = [`${sure}% sure`];
  if (label >= 0) details.push(label === guess ? "right" : "wrong");
  return `${className(run, guess)} (${details.join(", ")})`;
}

/** Say what a record predicts for a node, or return "" if it does not know.
 * @param {Run} run @param {Attention | Pooling} record @param {number} node */
export function predictionWords(run, record, node) {
  const row = rowOf(record, node);
  if (!record.predicted || !record.sure || row < 0) return "";
  return guessWords(run, node, record.predicted[row], record.sure[row]);
}

/** Say of each model that lacks an ability why there is no `what` for it.
 * @param {Model[]} models @param {string} ability @param {string} what */
export function leftOut(models, ability, what) {
  return models
    .filter((model) => !has(model, ability))
    .map((model) => `No ${what} for ${model.title}: ${model.missing[ability]}.`)
    .join(" ");
}
