// What the explorer does when a run's examples are the graphs of a collection.
/** @import { CollectionWords, Examples, Picture, Records, Run } from "../types.js" */
/** @import { Style, Theme, View } from "../types.js" */
import { pooled } from "../numbers/pooling.js";
import { graphFraming, graphPanels } from "../scenes/graph.js";
import { drawingsKey, graphsKey, verdictsKey } from "../view/keys.js";
import { rowCalled } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";
import { describeGraph, graphNote, graphTip } from "../words/graph.js";
import { nameInFile } from "../words/names.js";
import { describeTyped, typedInFile } from "../words/typed.js";

/** Return the row of the graph with this name, if need be in another letter case, or -1.
 * @param {Run} run @param {string} text */
function rowInAnyCase(run, text) {
  const row = rowCalled(run, text);
  if (row >= 0) return row;
  const wanted = text.trim().toLowerCase();
  return run.ids.findIndex((name) => name.toLowerCase() === wanted);
}

/** Return the keys without which there is no picture.
 * @param {View} view */
function requiredKeys(view) {
  return [
    ...attending(view).map((model) => graphsKey("attention", view, model)),
    drawingsKey(view),
    ...pairOf(view).map((model) => graphsKey("pooling", view, model)),
  ];
}

/** Return the picture of the view's graph.
 * @param {View} view @param {Records} records @param {Style} style @param {Theme} theme
 * @returns {Picture} */
function picture(view, records, style, theme) {
  const pooling = pooled(view, records, style);
  return {
    kind: "graph",
    subject: pooling,
    finding: () => (view.smiles ? describeTyped(pooling) : describeGraph(pooling)),
    notes: () => [graphNote(pooling)],
    framing: () => graphFraming(pooling, theme),
    panels: (frame) => graphPanels(pooling, frame, theme),
    tip: (pick) => graphTip(pooling, pick),
  };
}

/** Return the examples of a collection that has these words for its graphs.
 * @param {CollectionWords} words @returns {Examples} */
export function graphsOf({ unit }) {
  return {
    kind: "graph",
    unit,
    haveNeighbours: false,
    takeSmiles: unit === "molecule",
    rowCalled: rowInAnyCase,
    isReplayed: () => true, // a model without attention still pools
    fileName: ({ run, node, smiles }) => (smiles ? typedInFile(smiles) : nameInFile(run, node)),
    fileKinds: () => ["svg", "png", "pdf", "csv", "tex"],
    onFinding: ({ tab }) => (tab === "map" ? { tab: "" } : {}), // the large gallery gives way
    requiredKeys,
    pairKeys: () => [],
    overviewKeys: (view) => pairOf(view).map((model) => verdictsKey(view, model)),
    tabKeys: () => [],
    refusal: () => "", // a file draws every graph that it names
    picture,
  };
}
