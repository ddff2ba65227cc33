// The Find tab: rankings of the nodes that are worth a look.
/** @import { View } from "../../types.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Tab } from "./parts.js" */
import { field, select } from "../../controls/choices.js";
import { make, remark } from "../../painting/dom.js";
import { swatch } from "../../painting/legend.js";
import { classColour } from "../../scenes/classes.js";
import { rankingsKey } from "../../view/keys.js";
import { factsOf } from "../../view/run.js";
import { both } from "../../view/view.js";
import { counted, percent, whole } from "../../words/format.js";
import { grid } from "./parts.js";

/** Return each ranking's name, and that of its column.
 * @param {View} view @returns {Record<string, { name: string, column: string }>} */
function rankingWords({ right }) {
  return {
    fixes: { name: `${right.title} fixes`, column: "seeds that agree" },
    breaks: { name: `${right.title} breaks`, column: "seeds that agree" },
    hubs: { name: "Hubs", column: "links" },
    attention: { name: "Attention differs most", column: "α placed otherwise" },
    boundaries: { name: "Class boundaries", column: "links to other classes" },
  };
}

/** Say which seed the fixes and breaks are of, or return "" for another ranking.
 * @param {View} view */
function seedNote(view) {
  if (!["fixes", "breaks"].includes(view.ranking) || !both(view, "seeds")) return "";
  const seeds = Object.keys(view.left.epochs).filter((seed) => seed in view.right.epochs);
  return `Those of seed ${view.seed}, without training nodes. The run has ${counted(seeds.length, "seed")}.`;
}

/** Make the button that opens a listed node as its row tells of it.
 * @param {Session} session @param {View} view @param {number} node */
function opener(session, { run, ranking }, node) {
  // A row is of the kept epoch on the unchanged graph, and of the first layer's mean α.
  /** @type {Partial<View>} */
  const changes = { node, epoch: null, edits: [] };
  if (ranking === "attention") Object.assign(changes, { layer: 1, head: null });
  const { name, label } = factsOf(run, node);
  const properties = { name: `found ${node}`, onclick: () => session.change(changes) };
  return make("button", properties, swatch(name, classColour(run, label)));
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
    const written = view.ranking === "attention" ? percent : whole;
    const rows = nodes.map((node, rank) => [opener(session, view, node), written(values[rank])]);
    const { column } = rankingWords(view)[view.ranking];
    choice.update(view);
    return [
      choice.element,
      remark(seedNote(view)),
      rows.length ? grid(["Node", column], rows) : remark("No node matches."),
    ];
  };
}
