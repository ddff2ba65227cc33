// What several tabs share.
/** @import { Model, Prediction, View } from "../../types.js" */
/** @import { Neighbourhood } from "../../numbers/neighbourhood.js" */
/** @import { Child } from "../../painting/dom.js" */
/** @import { Session } from "../../session/explorer.js" */
import { select } from "../../controls/choices.js";
import { rowIn } from "../../numbers/basics.js";
import { make } from "../../painting/dom.js";
import { nodesKey } from "../../view/keys.js";
import { factsOf, rowOf } from "../../view/run.js";
import { clipped } from "../../words/format.js";
import { nameOfLink } from "../../words/names.js";

/** @typedef {(around: Neighbourhood) => Child[]} Tab It returns its parts for a neighbourhood. */

/** Make a row whose first cell is its heading.
 * @param {Child[]} cells */
function gridRow([name, ...cells], className = "") {
  return make("tr", className, make("th", {}, name), ...cells.map((cell) => make("td", {}, cell)));
}

/** Make a small table.
 * @param {Child[]} headings @param {Child[][]} rows */
export function grid(headings, rows) {
  return make(
    "table",
    "sg-table sg-grid",
    gridRow(headings, "sg-muted"),
    ...rows.map((row) => gridRow(row)),
  );
}

/** Name a node in a row, where the centre is "itself".
 * @param {Neighbourhood} around @param {number} node */
export function rowName({ view, centre }, node, most = 18) {
  return node === centre ? "itself" : clipped(factsOf(view.run, node).name, most);
}

/** Return what a model predicts for the view's node, with the percent of any classes.
 * `uniform` has those percents with even attention, if they are known.
 * @param {Session} session @param {View} view @param {Model} model */
export function predictionOf({ run, records }, view, model) {
  /** @type {Prediction} */
  const record = records.get(nodesKey("prediction", view, model));
  const { influence, changed } = record;
  const row = rowOf(record, view.node);
  const guess = record.predicted[row];
  const classCount = run.classNames.length;
  const percents = record.percent ? rowIn(record.percent, row, classCount) : [];
  const uniform = influence?.uniform && rowIn(influence.uniform, row, classCount);
  const words = run.task.guessWords(factsOf(run, view.node).label, guess, percents[guess]);
  return { model, record, influence, changed, row, guess, percents, uniform, words };
}

/** @typedef {ReturnType<typeof predictionOf>} NodePrediction */

/** Return the row of the selected link, or else of the right model's strongest.
 * @param {Neighbourhood} around */
export function chosenRow({ selected, sides, ring }) {
  if (selected >= 0) return selected;
  const fromNeighbours = sides[sides.length - 1].links.slice(1, ring.length + 1);
  const ratios = fromNeighbours.map(({ ratio }) => ratio || 0);
  return ratios.indexOf(Math.max(...ratios)) + 1; // without neighbours, that is the self-loop
}

/** Make a list of the drawn links. Return a function that updates and returns it.
 * @param {Session} session */
export function createLinkChoice(session) {
  /** @type {Neighbourhood} */
  let shown;
  const control = select({
    label: "Link",
    options: () => shown.sides[0].links,
    value: () => shown.sides[0].links[chosenRow(shown)],
    words: (link) => nameOfLink(session.run, link),
    choose: ({ source, target }) => session.change({ edge: [source, target] }),
  });
  return (/** @type {Neighbourhood} */ around) => {
    shown = around;
    control.update(around.view);
    return control.element;
  };
}
