// The colours of measurements, of predictions and of errors. Their scales are fixed for a run.
/** @import { Dots, Labelled, Measurement, Theme } from "../types.js" */
/** @import { Span } from "../scenes/scale.js" */
import { solid } from "../scenes/classes.js";
import { spanScale } from "../scenes/scale.js";
import { clipped } from "../words/format.js";

/** Return the span of measured or predicted values.
 * @param {Measurement} measurement @returns {Span} */
export function valueSpan({ name, range: [low, high] }, origin = "Measured") {
  const title = `${origin}: ${clipped(name, 28)}`;
  return { title, brief: [origin, ""], ramp: "value", low, high };
}

/** Return the span of errors. It ends at the error of a model that always guesses the mean.
 * @param {Measurement} measurement @returns {Span} */
export function errorSpan({ spread }) {
  const title = "Size of the error; lower is better";
  return { title, brief: ["Error", ""], ramp: "error", low: 0, high: spread };
}

/** Return how far apart two lists' values lie.
 * @param {number[]} first @param {number[]} second */
export function gaps(first, second) {
  return first.map((value, place) => Math.abs(value - second[place]));
}

/** Return the span that a choice of colour has, and each model's values on it.
 * @param {Measurement} measurement @param {string} paint @param {Labelled} examples
 * @returns {{ span: Span, values: number[][] }} */
function painted(measurement, paint, { labels, guesses }) {
  switch (paint) {
    case "predicted":
      return { span: valueSpan(measurement, "Predicted"), values: guesses };
    case "error":
      return { span: errorSpan(measurement), values: guesses.map((side) => gaps(side, labels)) };
    case "disagree": {
      const words = { title: "Gap between the two predictions", brief: ["Gap", ""] };
      const apart = gaps(guesses[0], guesses[guesses.length - 1]);
      return { span: { ...errorSpan(measurement), ...words }, values: guesses.map(() => apart) };
    }
    default:
      return { span: valueSpan(measurement), values: guesses.map(() => labels) };
  }
}

/** Return the dots of some nodes in each model. One without a value is hollow.
 * @param {Measurement} measurement @param {string} paint @param {Labelled} examples
 * @param {Theme} theme @returns {Dots} */
export function dotsOf(measurement, paint, examples, theme) {
  const { span, values } = painted(measurement, paint, examples);
  const scale = spanScale(span, values.flat(), theme);
  const hollow = ["not measured", theme.paper, theme.shades[1]];
  const looks = values.map((side) =>
    side.map((value) => (Number.isNaN(value) ? hollow : solid(scale.colour(value)))),
  );
  const hasHollow = looks.some((dots) => dots.includes(hollow));
  return { looks, scale: scale.key, swatches: hasHollow ? [hollow] : [] };
}
