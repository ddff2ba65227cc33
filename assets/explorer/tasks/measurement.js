// What the explorer says and draws when a run predicts a measurement. All is in the user's units.
/** @import { Labelled, Measurement, Task, Theme, View } from "../types.js" */
import { spanScale } from "../scenes/scale.js";
import { both, having } from "../view/view.js";
import { clipped, counted, fixed, signed, whole } from "../words/format.js";
import { dotsOf, errorSpan, gaps, valueSpan } from "./measurement-colours.js";
import { describeMap, testError } from "./measurement-map.js";

/** Return the rows of the graphs that the gallery is asked for, the most telling first.
 * @param {View} view @param {Labelled} graphs */
function listed({ show }, { labels, guesses }) {
  if (show === "all") return { rows: [...labels.keys()], isRanked: false };
  const sizes = gaps(guesses[guesses.length - 1], show === "error" ? labels : guesses[0]);
  const rows = [...sizes.keys()].filter((row) => sizes[row] > 0);
  return { rows: rows.sort((a, b) => sizes[b] - sizes[a]), isRanked: true };
}

/** Say a prediction, and how far it lies from the measurement if there is one.
 * @param {Measurement} measurement @param {number} label @param {number} guess */
function guessWords({ digits }, label, guess) {
  const predicted = fixed(guess, digits);
  if (Number.isNaN(label)) return predicted;
  const error = fixed(Math.abs(guess - label), digits);
  if (!Number(error)) return `${predicted} (as measured)`;
  return `${predicted} (${error} too ${guess > label ? "high" : "low"})`;
}

/** Return a tile's measurement and the last model's error, or in their list the models' gap.
 * @param {Measurement} measurement @param {View} view @param {number} label
 * @param {number[]} guesses Of the models that predict. @param {Theme} theme */
function tileSigns(measurement, view, label, guesses, theme) {
  const { digits } = measurement;
  const signs = [];
  if (!Number.isNaN(label)) {
    const colour = spanScale(valueSpan(measurement), [], theme).colour(label);
    signs.push({ text: fixed(label, digits), colour });
  }
  const excess = guesses[guesses.length - 1] - (view.show === "differing" ? guesses[0] : label);
  if (!Number.isNaN(excess)) {
    const colour = spanScale(errorSpan(measurement), [], theme).colour(Math.abs(excess));
    signs.push({ text: signed(excess, digits), colour });
  }
  return signs.length ? signs : [{ text: "not measured" }];
}

/** Return the scales of the tiles' dots.
 * @param {Measurement} measurement @param {View} view @param {Labelled} graphs
 * @param {Theme} theme */
function galleryScales(measurement, view, { labels, guesses }, theme) {
  const values = spanScale({ ...valueSpan(measurement), title: "Measured" }, labels, theme);
  const judged = having(view, "predictions").at(-1);
  if (!judged) return [values.key];
  const showsGaps = view.show === "differing";
  const title = showsGaps ? "Gap between models" : `Error of ${judged.title}`;
  const sizes = gaps(guesses[guesses.length - 1], showsGaps ? guesses[0] : labels);
  return [values.key, spanScale({ ...errorSpan(measurement), title }, sizes, theme).key];
}

/** Return the task of a run with a measurement.
 * @param {Measurement} measurement @returns {Task} */
export function measurementOf(measurement) {
  const { digits, spread, tolerance } = measurement;
  const name = clipped(measurement.name, 28);
  const write = (/** @type {number} */ value) => fixed(value, digits);
  const clearly = `by more than ${write(tolerance)}`;
  return {
    hasLabels: true,
    unknown: NaN,
    paintControl: { label: "Dots", help: "What colours the nodes, in the panels and on the map" },
    showHelp:
      "Error starts with the second model's largest errors, and Disagreeing with the widest gaps between the two predictions",
    output: { name: `the predicted ${name}`, total: "prediction", least: spread / 2, digits },
    parts: { digits: digits + 1, heading: "adds", bias: "base" },
    labelWords: (label) => (Number.isNaN(label) ? "not measured" : `measured ${write(label)}`),
    labelPhrase: (label) =>
      Number.isNaN(label) ? "Not measured" : `Measured ${name}: ${write(label)}`,
    labelColour({ paint }, label, theme) {
      const isInLegend = paint === "value" || paint === "received";
      if (Number.isNaN(label) || !isInLegend) return theme.shades[1];
      return spanScale(valueSpan(measurement), [], theme).colour(label);
    },
    guessName: write,
    guessWords: (label, guess) => guessWords(measurement, label, guess),
    totalName: () => "prediction",
    totalWords: () => "That is the prediction.",
    changedWords: (count) => `${counted(count, "prediction")} moved ${clearly}`,
    isWrong: () => false,
    neighbourDots(view, drawn, theme, { untitled }) {
      const showsModels = !untitled && both(view, "predictions");
      return dotsOf(measurement, showsModels ? view.paint : "value", drawn, theme);
    },
    mapDots({ view, labels, sides }, theme) {
      const guesses = sides.map(({ predicted }) => predicted);
      return dotsOf(measurement, view.paint, { labels, guesses }, theme);
    },
    describeMap: (map) => describeMap(measurement, map),
    scoreWords: (map, side) => `RMSE ${write(testError(map, side))}`,
    rankings: ({ right }) => ({
      error: { name: `Largest error of ${right.title}`, column: "size of the error", write },
      differing: { name: "The models disagree most", column: "gap", write },
      fixes: {
        name: `${right.title} is nearer, ${clearly}`,
        column: "seeds that agree",
        write: whole,
      },
      breaks: {
        name: `${right.title} is further, ${clearly}`,
        column: "seeds that agree",
        write: whole,
      },
    }),
    listed,
    tileSigns: (view, label, guesses, theme) => tileSigns(measurement, view, label, guesses, theme),
    galleryKey: (view, graphs, theme) => ({
      scales: galleryScales(measurement, view, graphs, theme),
      keys: [],
    }),
  };
}
