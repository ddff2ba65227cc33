// The model's equations with one link's real numbers.
/** @import { Task } from "../types.js" */
/** @import { Link, Scores } from "../numbers/links.js" */
/** @import { Side } from "../numbers/neighbourhood.js" */
/** @import { OutputParts } from "../numbers/output.js" */
import { mean, sum } from "../numbers/basics.js";
import { logitsOf } from "../numbers/links.js";
import { fixed } from "./format.js";

const LARGEST_PLAIN_SCORE = 20; // beyond it, exp is written with the largest score taken off
const ROUNDING = 5e-4; // of an α with three decimals
const NO_ALPHA = { text: "A non-edge has no α." };
const NO_SOFTMAX = "α_ij, as recorded, is no softmax of e:";

/**
 * A `result` is a number in the picture. A verbatim text may hold a user's words, and no subscripts.
 * @typedef {{ text: string, result?: string, isVerbatim?: boolean }} Line
 */

/** Write a number with four digits.
 * @param {number} value */
function short(value) {
  return `${Number(value.toPrecision(4))}`.replaceAll("-", "−");
}

/** Write a number as a term of a sum, as in "− 0.5".
 * @param {number} value */
function plus(value) {
  return `${value < 0 ? "−" : "+"} ${short(Math.abs(value))}`;
}

/** Work out one head's score, with its terms if they are all known.
 * @param {string} template The equation, with a `$name` for each term.
 * @param {Scores} scores @param {number} index The head's, from 0. @returns {Line} */
function scoreLine(template, { e, terms }, index) {
  const filled = template.replace(/\$(\w+)/g, (name, term) =>
    terms[term] ? short(terms[term][index]) : name,
  );
  const result = `= ${short(e[index])}`;
  if (!filled || filled.includes("$")) return { text: result };
  return { text: `= ${filled.replace("+ −", "− ")} ${result}` };
}

/** Work out one head's softmax up to its last equals sign, or return null if α is not that.
 * @param {Side} side @param {Link} link @param {Scores} scores @param {number} index */
function softmaxText(side, { target, repeats, alphas }, { e }, index) {
  const { peaks, expSums } = side.into(target);
  const shift = Math.abs(peaks[index]) > LARGEST_PLAIN_SCORE ? peaks[index] : 0;
  const above = repeats * Math.exp(e[index] - shift);
  const below = expSums[index] * Math.exp(peaks[index] - shift);
  const isSoftmax = Math.abs(above / below - alphas[index]) < ROUNDING;
  if (!isSoftmax) return null;
  const less = shift ? ` ${plus(-shift)}` : "";
  const count = repeats > 1 ? `${repeats} ` : "";
  return `α_ij = ${count}exp(e_ij${less}) / Σ_k exp(e_ik${less}) = ${short(above)} / ${short(below)} =`;
}

/** Work out the score and α in one head.
 * @param {Side} side @param {Link} link @param {Scores} scores @param {string} template
 * @param {number} index The head's, from 0. @returns {Line[]} */
function headLines(side, link, scores, template, index) {
  const score = scoreLine(template, scores, index);
  if (!link.repeats) return [score, NO_ALPHA];
  const softmax = softmaxText(side, link, scores, index);
  return [score, { text: softmax ?? NO_SOFTMAX, result: fixed(link.alpha, 3) }];
}

/** Work out the score and α in every head, and α's mean.
 * @param {Side} side @param {Link} link @param {Scores} scores @returns {Line[]} */
function meanLines(side, link, scores) {
  const score = { text: `= ${scores.e.map((e) => fixed(e, 2)).join(", ")}, by head` };
  if (!link.repeats) return [score, NO_ALPHA];
  const { alphas, repeats } = link;
  const isSoftmax = alphas.every((_, index) => softmaxText(side, link, scores, index));
  const count = repeats > 1 ? `${repeats} ` : "";
  const softmax = `α_ij = mean of ${count}exp(e_ij) / Σ_k exp(e_ik)`;
  const terms = alphas.map((alpha) => fixed(alpha, 3)).join(" + ");
  return [
    score,
    { text: isSoftmax ? softmax : NO_SOFTMAX },
    { text: `= (${terms}) / ${alphas.length} =`, result: fixed(link.alpha, 3) },
  ];
}

/** Work out φ, and give the function f_e if the score has one.
 * @param {Side} side @param {Link} link @param {Scores} scores @param {string} logitEquation
 * @returns {Line[]} */
function phiLines({ layer }, link, scores, logitEquation) {
  const logit = mean(logitsOf(layer, scores));
  /** @type {Line[]} */
  const lines = [
    {
      text: `φ_ij = σ(mean of ${logitEquation}) = σ(${short(logit)}) =`,
      result: fixed(link.phi, 2),
    },
  ];
  if (layer.fE) {
    const [innerWeight, innerBias, outerWeight, outerBias] = layer.fE;
    const inner = `${short(innerWeight)} x ${plus(innerBias)}`;
    lines.push({ text: `f_e(x) = ${short(outerWeight)} ELU(${inner}) ${plus(outerBias)}` });
  }
  return lines;
}

/** Work out how a layer with a skip sums its edges, over all heads, and the skip.
 * Only the last layer's sum is one number, so only there are its `parts` known.
 * @param {Task} task @param {Link} link @param {OutputParts | null} parts @returns {Line[]} */
export function skipLines(task, link, parts) {
  const equation = "Σ_k α_ik z_k + W_skip h_i + b";
  if (!parts) return [{ text: `The layer gives ${equation}. No α weighs the skip.` }];
  const { edges, skip, bias, total, guess } = parts;
  const { digits } = task.parts;
  const ofLink = edges.find(({ source }) => source === link.source)?.share ?? 0;
  const terms = [
    { name: "this link", value: ofLink },
    { name: "other links", value: sum(edges.map(({ share }) => share)) - ofLink },
    { name: "skip", value: skip ?? 0 },
    { name: task.parts.bias, value: bias },
  ];
  const written = terms.map(({ name, value }) => `${fixed(value, digits)} (${name})`);
  return [
    { text: `The output is ${equation}` },
    { text: `= ${written.join(" + ").replaceAll("+ −", "− ")} =`, result: fixed(total, digits) },
    { text: task.totalWords(guess), isVerbatim: true },
  ];
}

/** Return the steps from a link's score to its α and φ, or none if its score is not known.
 * @param {Side} side @param {Link} link @param {number | null} head @returns {Line[]} */
export function workings(side, link, head) {
  const { scores } = link;
  if (!scores || !side.layer.formulas) return [];
  const [equation, template, logitEquation] = side.layer.formulas;
  const isMean = head === null && side.layer.heads > 1;
  const steps = isMean
    ? meanLines(side, link, scores)
    : headLines(side, link, scores, template, (head ?? 1) - 1);
  return [{ text: `e_ij = ${equation}` }, ...steps, ...phiLines(side, link, scores, logitEquation)];
}
