// The findings on the map of a run that predicts a measurement.
/** @import { Measurement } from "../types.js" */
/** @import { GraphMap, MapSide } from "../numbers/map.js" */
import { largest, mean } from "../numbers/basics.js";
import { counted, fixed, whole } from "../words/format.js";
import { gaps } from "./measurement-colours.js";

/** Return a model's root mean squared error on the map's test nodes.
 * @param {GraphMap} map @param {MapSide} side */
export function testError({ labels, tested }, { predicted }) {
  return Math.sqrt(mean(tested.map((place) => (predicted[place] - labels[place]) ** 2)));
}

/** Return the finding on how alike linked nodes' measurements are.
 * @param {GraphMap} map */
function describeValues({ labels, sides: [{ homophily }] }) {
  const nodes = counted(labels.length, "node");
  if (!homophily) return [`No link joins two different measurements among these ${nodes}.`, ""];
  return [
    `Among these ${nodes}, linked ones' measurements have a correlation of ${fixed(homophily[0], 2)}.`,
    "Links drawn at random would give 0, and links between equal values 1.",
  ];
}

/** Return the finding on each model's error.
 * @param {Measurement} measurement @param {GraphMap} map */
function describeErrors({ digits }, map) {
  const { tested, sides } = map;
  if (!tested.length) return ["None of these nodes is a test node.", ""];
  const errors = sides.map(
    (side) => `${fixed(testError(map, side), digits)} in ${side.model.title}`,
  );
  return [
    `On the ${counted(tested.length, "test node")} here, the RMSE is ${errors.join(" and ")}.`,
    "That is the size of a typical error, so lower is better. The dots also cover the nodes trained on.",
  ];
}

/** Return the finding on how far apart the models' predictions lie.
 * @param {Measurement} measurement @param {GraphMap} map */
function describeGaps({ digits, tolerance }, { labels, sides: [left, right] }) {
  if (!right) return ["Both sides are the same model, so there is nothing to disagree on.", ""];
  const apart = gaps(left.predicted, right.predicted);
  const clear = apart.filter((gap) => gap > tolerance).length;
  const nodes = counted(labels.length, "node");
  return [
    `The predictions differ by more than ${fixed(tolerance, digits)} for ${whole(clear)} of these ${nodes}.`,
    `The gap is ${fixed(mean(apart), digits)} on average, and at most ${fixed(largest(apart), digits)}.`,
  ];
}

/** Return the finding that goes with the dots' colours.
 * @param {Measurement} measurement @param {GraphMap} map */
export function describeMap(measurement, map) {
  if (map.view.paint === "value") return describeValues(map);
  if (map.view.paint === "disagree") return describeGaps(measurement, map);
  return describeErrors(measurement, map);
}
