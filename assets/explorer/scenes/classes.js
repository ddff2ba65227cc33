// The colours of classes.
/** @import { Run, Swatch, Theme } from "../types.js" */
import { clipped } from "../words/format.js";
import { className } from "../words/names.js";
import { mixed } from "./scale.js";

const WASH = 0.3;

/** Return a class's colour. Rare classes and unlabelled nodes are grey.
 * @param {Run} run @param {number} label */
export function classColour(run, label) {
  return run.classColours[label] ?? run.neutral;
}

/** Return the look of a filled dot.
 * @param {string} colour @returns {Swatch} */
export function solid(colour, name = "") {
  return [name, colour, colour];
}

/** Return the fill of a dot among arrows: its colour with some paper, so that they take the eye.
 * @param {string} colour @param {Theme} theme */
export function washed(colour, { paper }) {
  return mixed(colour, paper, WASH);
}

/** Return what a legend calls a class's colour.
 * @param {Run} run @param {number} label */
function swatchName(run, label) {
  if (label in run.classColours) return clipped(className(run, label), 24);
  return label < 0 ? "unlabelled" : "other classes";
}

/** Return the legend's swatches for these classes, each once.
 * @param {Run} run @param {number[]} labels @returns {Swatch[]} */
export function classSwatches(run, labels) {
  const swatches = new Map();
  for (const label of [...new Set(labels)].sort((a, b) => a - b)) {
    const colour = classColour(run, label);
    const swatch = [swatchName(run, label), colour, colour];
    swatches.set(`${swatch}`, swatch);
  }
  return [...swatches.values()];
}
