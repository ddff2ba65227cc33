// A node's output as the sum of what its edges, its skip and the bias add in the last layer.
/** @import { Attention, Prediction } from "../types.js" */
import { rowOf } from "../view/run.js";
import { mean, sum } from "./basics.js";
import { incoming } from "./links.js";

/** Return the parts of a node's output, or null if they are not known.
 * That output is the predicted class's logit, or the predicted measurement.
 * @param {Attention} attention @param {Prediction} prediction @param {number} node */
export function outputParts(attention, prediction, node) {
  const { influence } = prediction;
  const row = rowOf(prediction, node);
  if (!influence || row < 0) return null;
  const lastLayer = incoming(attention, attention.layers.length, node);
  const edges = [...lastLayer.edges].map(([source, { alphas }], place) => ({
    source,
    alpha: mean(alphas),
    share: influence.shares[influence.starts[row] + place],
  }));
  const skip = influence.skip ? influence.skip[row] : null;
  const bias = influence.bias[row];
  const total = sum(edges.map(({ share }) => share)) + (skip ?? 0) + bias;
  return { edges, skip, bias, total, guess: prediction.predicted[row] };
}

/** @typedef {NonNullable<ReturnType<typeof outputParts>>} OutputParts */
