// The Prediction tab: what each model predicts, and the parts that add up to it.
/** @import { Run } from "../../types.js" */
/** @import { Neighbourhood } from "../../numbers/neighbourhood.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { NodePrediction, Tab } from "./parts.js" */
import { sum } from "../../numbers/basics.js";
import { outputParts } from "../../numbers/output.js";
import { make, remark, themeOf } from "../../painting/dom.js";
import { classColour } from "../../scenes/classes.js";
import { factsOf } from "../../view/run.js";
import { having, pairOf } from "../../view/view.js";
import { applying, clipped, counted, fixed } from "../../words/format.js";
import { className, leftOut } from "../../words/names.js";
import { createPairedChart } from "./paired-chart.js";
import { grid, predictionOf, rowName } from "./parts.js";

const SKIP_NOTE = "The skip carries the node's own vector past the last layer's attention.";
const MOST_CLASSES = 4;
const MOST_NEIGHBOURS = 5;
const PERCENT_AXIS = { range: [0, 100], tickvals: [0, 50, 100], ticktext: ["0", "50%", ""] };

/** Return the true class, and then those that any model finds likeliest.
 * @param {Run} run @param {NodePrediction[]} predictions @param {number} label */
function likeliestClasses(run, predictions, label) {
  const ranks = run.classNames.map((_, candidate) => {
    if (candidate === label) return Infinity;
    return Math.max(
      ...predictions.flatMap(({ percents, uniform }) => [
        percents[candidate],
        uniform?.[candidate] ?? 0,
      ]),
    );
  });
  return [...ranks.keys()].sort((a, b) => ranks[b] - ranks[a]).slice(0, MOST_CLASSES);
}

/** Return plotly's bars for one model's percents, and ticks for those with even attention.
 * @param {Session} session @param {NodePrediction} prediction @param {number[]} classes */
function tracesOf({ run, element }, { percents, uniform }, classes) {
  /** Return where the classes' values lie in the chart.
   * @param {number[]} values */
  function pointsOf(values) {
    const x = classes.map((label) => values[label]);
    return { x, y: [...classes.keys()], text: x.map((value) => `${value}%`) };
  }
  const color = classes.map((label) => classColour(run, label));
  const bars = {
    type: "bar",
    orientation: "h",
    textposition: "none",
    marker: { color },
    ...pointsOf(percents),
  };
  if (!uniform) return [bars];
  const marker = {
    symbol: "line-ns-open",
    size: 14,
    line: { width: 2 },
    color: themeOf(element, run).ink,
  };
  return [bars, { type: "scatter", mode: "markers", marker, ...pointsOf(uniform) }];
}

/** Make the sentence on what a model predicts, and would with even attention.
 * @param {Run} run @param {NodePrediction} prediction */
function verdictOf(run, { model, influence, uniform, row, words }) {
  let sentence = ` predicts ${words}`;
  if (influence) {
    const guess = influence.predicted[row];
    const evenWords = run.task.guessWords(run.task.unknown, guess, uniform?.[guess]);
    sentence += `; with even attention, ${evenWords}`;
  }
  return make("p", {}, make("b", {}, model.title), `${sentence}.`);
}

/** Make the table of what each neighbour, the skip and the bias add to a guess, if that is known.
 * @param {Neighbourhood} around @param {NodePrediction} prediction */
function sharesTable(around, { model, record }) {
  const { task } = around.view.run;
  const side = around.sides.find((candidate) => candidate.model === model);
  const parts = side && outputParts(side.record, record, around.centre);
  if (!parts) return null;
  const { edges, skip, bias, total, guess } = parts;
  const { digits } = task.parts;
  // The edge with the most attention is always listed, and then those that move the guess most.
  const [mostAttended] = edges.toSorted((a, b) => b.alpha - a.alpha);
  const others = edges.filter((edge) => edge !== mostAttended);
  others.sort((a, b) => Math.abs(b.share) - Math.abs(a.share));
  const listed = [mostAttended, ...others.slice(0, MOST_NEIGHBOURS - 1)];
  listed.sort((a, b) => b.share - a.share);
  const rest = others.slice(MOST_NEIGHBOURS - 1);

  const rows = listed.map(({ source, alpha, share }) => [
    rowName(around, source),
    fixed(alpha, 3),
    fixed(share, digits),
  ]);
  if (rest.length) {
    const restAlpha = sum(rest.map(({ alpha }) => alpha));
    const restShare = sum(rest.map(({ share }) => share));
    rows.push([counted(rest.length, "other"), fixed(restAlpha, 3), fixed(restShare, digits)]);
  }
  if (skip !== null) rows.push(["skip", "", fixed(skip, digits)]);
  return grid(
    [make("b", {}, model.title), "α, last layer", task.parts.heading],
    [
      ...rows,
      [task.parts.bias, "", fixed(bias, digits)],
      [task.totalName(guess), "", make("b", {}, fixed(total, digits))],
    ],
  );
}

/** Make the chart of the likeliest classes, and its key.
 * @param {Session} session @param {ReturnType<typeof createPairedChart>} drawChart
 * @param {NodePrediction[]} predictions @param {number} label */
function classChart(session, drawChart, predictions, label) {
  const { run } = session;
  const classes = likeliestClasses(run, predictions, label);
  const chart = drawChart({
    columns: predictions.map((prediction) => ({
      title: prediction.model.title,
      traces: tracesOf(session, prediction, classes),
    })),
    names: classes.map(
      (shown) => (shown === label ? "✓ " : "") + clipped(className(run, shown), 16),
    ),
    xAxis: PERCENT_AXIS,
    rowHeight: 1.4,
  });
  const key = applying([
    label >= 0 && "✓ is the true class.",
    predictions.some(({ uniform }) => uniform) && "| is with even attention.",
  ]);
  return [chart, remark(key.join(" "))];
}

/** Make the Prediction tab.
 * @param {Session} session @returns {Tab} */
export function createPredictionTab(session) {
  const { run } = session;
  const drawChart = createPairedChart(session);
  return (around) => {
    const { view } = around;
    const models = having(view, "predictions");
    const notes = [
      remark(leftOut(pairOf(view), "predictions", "predictions")),
      remark(leftOut(models, "weights", "neighbours' shares of the prediction")),
    ];
    if (!models.length) return notes;
    const predictions = models.map((model) => predictionOf(session, view, model));
    const { label } = factsOf(run, around.centre);
    const hasClasses = predictions[0].percents.length > 0;
    return [
      ...predictions.map((prediction) => verdictOf(run, prediction)),
      ...(hasClasses ? classChart(session, drawChart, predictions, label) : []),
      ...predictions.map((prediction) => sharesTable(around, prediction)),
      predictions.some(({ influence }) => influence?.skip) && remark(SKIP_NOTE),
      ...notes,
    ];
  };
}
