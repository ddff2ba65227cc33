// The Find tab: rankings of the nodes that are worth a look.
/** @import { Ranking, Theme, View } from "../../types.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Tab } from "./parts.js" */
import { field, select } from "../../controls/choices.js";
import { make, remark, themeOf } from "../../painting/dom.js";
import { swatch } from "../../painting/legend.js";
import { rankingsKey } from "../../view/keys.js";
import { factsOf } from "../../view/run.js";
import { both } from "../../view/view.js";
import { counted, percent, whole } from "../../words/format.js";
import { grid } from "./parts.js";

const OF_PREDICTIONS = ["fixes", "breaks", "error", "differing"];

/** Return the words of each ranking.
 * @param {View} view @returns {Record<string, Ranking>} */
function rankingWords(view) {
  return {
    ...view.run.task.rankings(view),
    hubs: { name: "Hubs", column: "links", write: whole },
    attention: { name: "Attention differs most", column: "α placed otherwise", write: percent },
  };
}

/** Say which nodes and seed a ranking of predictions covers, or return "" for another ranking.
 * @param {View} view */
function seedNote(view) {
  if (!OF_PREDICTIONS.includes(view.ranking)) return "";
  if (!both(view, "seeds")) return "Without training nodes.";
  const seeds = Object.keys(view.left.epochs).filter((seed) => seed in view.right.epochs);
  return `Those of seed ${view.seed}, without training nodes. The run has ${counted(seeds.length, "seed")}.`;
}

/** Make the button that opens a listed node as its row tells of it.
 * @param {Session} session @param {View} view @param {number} node @param {Theme} theme */
function opener(session, view, node, theme) {
  const { run, ranking } = view;
  // A row is of the kept epoch on the unchanged graph, and of the first layer's mean α.
  /** @type {Partial<View>} */
  const changes = { node, epoch: null, edits: [] };
  if (ranking === "attention") Object.assign(changes, { layer: 1, head: null });
  const { name, label } = factsOf(run, node);
  const properties = { name: `found ${node}`, onclick: () => session.change(changes) };
  return make("button", properties, swatch(name, run.task.labelColour(view, label, theme)));
}

/** Make the Find tab.
 * @param {Session} session @returns {Tab} */
export function createFindTab(session) {
  const choice = select(
    field(session, "ranking", "Show", {
      words: (ranking, view) => rankingWords(view)[ranking].name,
    }),
  );
  return ({ view }) => {
    /** @type {{ nodes: number[], values: number[] }} */
    const { nodes, values } = session.records.get(rankingsKey(view))[view.ranking];
    const { column, write } = rankingWords(view)[view.ranking];
    const theme = themeOf(session.element, view.run);
    const rows = nodes.map((node, rank) => [
      opener(session, view, node, theme),
      write(values[rank]),
    ]);
    choice.update(view);
    return [
      choice.element,
      remark(seedNote(view)),
      rows.length ? grid(["Node", column], rows) : remark("No node matches."),
    ];
  };
}
