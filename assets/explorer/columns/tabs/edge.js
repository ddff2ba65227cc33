// The Edge tab: the arithmetic from one link's score to its α and φ.
/** @import { View } from "../../types.js" */
/** @import { Side } from "../../numbers/neighbourhood.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Line } from "../../words/arithmetic.js" */
/** @import { Tab } from "./parts.js" */
import { searchBox } from "../../controls/search-box.js";
import { logitsOf } from "../../numbers/links.js";
import { outputParts } from "../../numbers/output.js";
import { make, remark } from "../../painting/dom.js";
import { nodesKey } from "../../view/keys.js";
import { has } from "../../view/run.js";
import { attending } from "../../view/view.js";
import { skipLines, workings } from "../../words/arithmetic.js";
import { fixed } from "../../words/format.js";
import { leftOut } from "../../words/names.js";
import { chosenRow, createLinkChoice, grid } from "./parts.js";

const MOST_NAMED = 10;
const NO_SCORE = "The score of this pair needs the model's weights, which only the app has.";

/** Make a line of arithmetic, in which the letters after an underscore are a subscript.
 * @param {Line} line */
function lineOf({ text, result, isVerbatim }) {
  if (isVerbatim) return make("div", "sg-line", text);
  const parts = text
    .split(/_([a-z]+)/)
    .map((part, place) => (place % 2 ? make("sub", {}, part) : part));
  return make("div", "sg-line", ...parts, result && make("b", {}, ` ${result}`));
}

/** Return the lines on a model's skip, if it has one.
 * @param {Session} session @param {View} view @param {Side} side @param {number} row */
function skipLinesOf({ run, records }, view, { model, record, links }, row) {
  if (!model.hasSkip) return [];
  const link = links[row];
  if (view.layer < model.heads.length) return skipLines(run.task, link, null);
  const prediction = records.get(nodesKey("prediction", view, model));
  return skipLines(run.task, link, outputParts(record, prediction, link.target));
}

/** Make one model's arithmetic for the link in a row.
 * @param {Session} session @param {View} view @param {Side} side @param {number} row */
function workingsOf(session, view, side, row) {
  const { model, layer, links } = side;
  const lines = workings(side, links[row], view.head);
  const isMean = view.head === null && layer.heads > 1;
  let about = isMean
    ? ` mean of ${layer.heads} heads`
    : ` head ${view.head ?? 1} of ${layer.heads}`;
  if (model.probed.includes(view.layer)) about += "; φ is a fitted probe";
  const heading = make("div", {}, make("b", {}, model.title), make("span", "sg-muted", about));
  return make(
    "div",
    "sg-workings",
    heading,
    ...lines.map(lineOf),
    !lines.length && remark(NO_SCORE),
    ...skipLinesOf(session, view, side, row).map(lineOf),
  );
}

/** Make a folded table of a link's numbers in each head, if there are several.
 * @param {Side} side @param {number} row */
function headsTable({ model, layer, links }, row) {
  const { scores, alphas } = links[row];
  if (!scores) return null;
  const rows = logitsOf(layer, scores).map((logit, index) => {
    const numbers = [scores.e[index], alphas[index] ?? NaN, logit];
    return [`${index + 1}`, ...numbers.map((value) => fixed(value, 3))];
  });
  if (rows.length < 2) return null;
  return make(
    "details",
    {},
    make("summary", {}, `Every head of ${model.title}`),
    grid(["Head", "e", "α", "logit of φ"], rows),
  );
}

/** Make the Edge tab.
 * @param {Session} session @returns {Tab} */
export function createEdgeTab(session) {
  const linkChoice = createLinkChoice(session);
  const pairSearch = searchBox(session.run, "Score any other node against this one", (other) => {
    const { named, node } = session.view();
    const changes = { named: [...named, other].slice(-MOST_NAMED), edge: [other, node] };
    return session.change(changes, { quiet: true });
  });
  return (around) => {
    const { view } = around;
    const row = chosenRow(around);
    const sides = around.sides.filter(({ model }) => has(model, "scores"));
    return [
      linkChoice(around),
      ...sides.map((side) => workingsOf(session, view, side, row)),
      remark(leftOut(attending(view), "scores", "arithmetic")),
      sides.length > 0 && pairSearch.element,
      ...sides.map((side) => headsTable(side, row)),
    ];
  };
}
