// What the explorer says and draws when a run predicts classes.
/** @import { Dots, Labelled, Run, Task, Theme, View } from "../types.js" */
import { classColour, classSwatches, washed } from "../scenes/classes.js";
import { having } from "../view/view.js";
import { applying, counted, whole } from "../words/format.js";
import { className } from "../words/names.js";
import { describeMap, mapDots, scoreWords } from "./classes-map.js";

/** Return a neighbourhood's dots, which have their true classes' colours in every panel.
 * @param {Run} run @param {Labelled} drawn @param {Theme} theme @param {boolean} [allClasses]
 * @returns {Dots} */
function neighbourDots(run, { labels, guesses }, theme, allClasses) {
  const colours = labels.map((label) => classColour(run, label));
  const looks = colours.map((colour) => ["", washed(colour, theme), colour]);
  const further = allClasses ? Object.keys(run.classColours).map(Number) : [];
  const swatches = classSwatches(run, [...labels, ...further]);
  return {
    looks: guesses.map(() => looks),
    scale: null,
    swatches: swatches.map(([name, colour]) => [name, washed(colour, theme), colour]),
  };
}

/** Return the rows of the graphs that the gallery is asked for.
 * @param {View} view @param {Labelled} graphs */
function listed({ show }, { labels, guesses }) {
  const left = guesses[0];
  const right = guesses[guesses.length - 1];
  /** @type {Record<string, (row: number) => boolean>} */
  const tests = {
    all: () => true,
    right: (row) => labels[row] >= 0 && right[row] === labels[row],
    wrong: (row) => labels[row] >= 0 && right[row] !== labels[row],
    differing: (row) => right[row] !== left[row],
  };
  return { rows: [...labels.keys()].filter(tests[show]), isRanked: false };
}

/** Return the output that a graph's nodes add up to.
 * @param {Run} run */
function outputOf(run) {
  const scale = { least: 1, digits: 2 };
  if (run.classNames.length !== 2) {
    return { ...scale, name: "the predicted class's logit", total: "logit" };
  }
  return { ...scale, name: `the log-odds of “${className(run, 1)}”`, total: "log-odds" };
}

/** Return the task of a run with classes.
 * @param {Run} run @returns {Task} */
export function classesOf(run) {
  return {
    hasLabels: run.classNames.length > 0,
    unknown: -1,
    paintControl: { label: "Map", help: "" },
    showHelp:
      "Right and Wrong are the second model's; Disagreeing are those that the two models class differently",
    output: outputOf(run),
    parts: { digits: 3, heading: "adds to its guess", bias: "bias" },
    labelWords: (label) => className(run, label),
    labelPhrase(label) {
      if (label < 0) return "Unlabelled";
      return `Class “${className(run, label).replace(/^Class /, "")}”`;
    },
    labelColour: (_, label) => classColour(run, label),
    guessName: (guess) => className(run, guess),
    guessWords(label, guess, sure) {
      const details = [`${sure}% sure`];
      if (label >= 0) details.push(label === guess ? "right" : "wrong");
      return `${className(run, guess)} (${details.join(", ")})`;
    },
    totalName: (guess) => className(run, guess),
    totalWords: (guess) => `That is the logit of “${className(run, guess)}”.`,
    changedWords: (count) => `${counted(count, "prediction")} changed`,
    isWrong: (label, guess) => guess >= 0 && label >= 0 && guess !== label,
    neighbourDots: (_, drawn, theme, { allClasses }) =>
      neighbourDots(run, drawn, theme, allClasses),
    mapDots,
    describeMap,
    scoreWords,
    rankings: ({ right }) => ({
      fixes: { name: `${right.title} fixes`, column: "seeds that agree", write: whole },
      breaks: { name: `${right.title} breaks`, column: "seeds that agree", write: whole },
      boundaries: { name: "Class boundaries", column: "links to other classes", write: whole },
    }),
    listed,
    tileSigns(_, label, guesses) {
      const signs = label < 0 ? [] : guesses.map((guess) => (guess === label ? "✓" : "✕"));
      return [{ text: `${signs.join("")} ${className(run, label)}` }];
    },
    galleryKey(view) {
      const judges = run.classNames.length ? having(view, "predictions") : [];
      const titles = judges.map(({ title }) => title).join(", ");
      return { scales: [], keys: applying([titles && `✓✕ ${titles}`]) };
    },
  };
}
