// What the explorer does when a run's examples are the nodes of one graph.
/** @import { Examples, Picture, Records, Style, Theme, View } from "../types.js" */
import { holds } from "../numbers/links.js";
import { mapOf } from "../numbers/map.js";
import { explore } from "../numbers/neighbourhood.js";
import { colouredMap } from "../scenes/map-legend.js";
import { neighbourhoodFraming } from "../scenes/neighbourhood-legend.js";
import { neighbourhoodPanels } from "../scenes/neighbourhood.js";
import { LAYOUT_KEY, mapKey, nodesKey, pairsKey, pointsKey, rankingsKey } from "../view/keys.js";
import { has, rowCalled } from "../view/run.js";
import { attending, having, pairOf, scoring } from "../view/view.js";
import { describeMap, mapHeading } from "../words/map.js";
import { nameInFile, nameOf } from "../words/names.js";
import {
  absent,
  describeNeighbourhood,
  neighbourhoodTip,
  partNote,
} from "../words/neighbourhood.js";

const HINT = "Click a node to move there, or an arrow for its arithmetic.";
const PICTURE_KINDS = ["svg", "png", "pdf"];

/** Return whether large maps stand in the place of the neighbourhoods.
 * @param {View} view */
function showsMap(view) {
  return view.tab === "map" || !attending(view).length;
}

/** Return the keys of the maps.
 * @param {View} view */
function overviewKeys(view) {
  const ofModels = pairOf(view).flatMap((model) => [mapKey(view, model), pointsKey(view, model)]);
  return [LAYOUT_KEY, ...ofModels];
}

/** Return the key of the pairs' scores, if the browser cannot work them out.
 * It can score any pair by GAT's score, and only edges by the others.
 * @param {View} view */
function pairKeys(view) {
  const models = scoring(view);
  if (!models.length) return [];
  const singlesOutPairs = view.named.length || view.edits.length || view.edge;
  const canScoreAnyPair = !view.run.byPart && models.every(({ additive }) => additive);
  const needsServer = view.likely || (singlesOutPairs && !canScoreAnyPair);
  return needsServer ? [pairsKey(view)] : [];
}

/** Return the keys without which there is no picture.
 * @param {View} view */
function requiredKeys(view) {
  if (showsMap(view)) return overviewKeys(view);
  const kept = { ...view, epoch: null }; // a replay keeps the nodes of the kept epoch
  const attention = attending(view).flatMap((model) => [
    nodesKey("attention", view, model),
    nodesKey("attention", kept, model),
  ]);
  return view.likely ? [...attention, ...pairKeys(view)] : attention;
}

/** Return the keys of the models' predictions.
 * @param {View} view */
function predictionKeys(view) {
  return having(view, "predictions").map((model) => nodesKey("prediction", view, model));
}

/** Return the keys that the open tab needs besides the picture's.
 * @param {View} view */
function tabKeys(view) {
  if (view.tab === "prediction") return predictionKeys(view);
  if (view.tab === "edge") {
    const ending = attending(view).filter(
      ({ hasSkip, heads }) => hasSkip && heads.length === view.layer,
    );
    return ending.map((model) => nodesKey("prediction", view, model));
  }
  if (view.tab === "find") return [rankingsKey(view)];
  if (view.tab === "what-if" && view.edits.length) {
    return [...predictionKeys(view), ...predictionKeys({ ...view, edits: [] })];
  }
  return [];
}

/** Say that a file lacks the view's neighbourhood, or return "" if it has it.
 * @param {View} view @param {Records} records */
function refusal(view, records) {
  if (showsMap(view)) return "";
  const isHeld = attending(view).every((model) =>
    holds(records.get(nodesKey("attention", view, model)), view.node),
  );
  if (isHeld) return "";
  return `The graph has ${nameOf(view.run, view.node)}, but its neighbourhood was left out of this file.`;
}

/** Return the picture of the whole graph.
 * @param {View} view @param {Records} records @param {Theme} theme @returns {Picture} */
function mapPicture(view, records, theme) {
  const map = colouredMap(mapOf(view, records), theme);
  return {
    kind: "map",
    subject: map,
    finding: () => describeMap(map),
    notes: () => [absent(view)],
    framing: () => ({
      headings: map.sides.map((side) => mapHeading(map, side)),
      legend: map.legend,
    }),
    // The painter makes the shapes, because they change with every pan and zoom.
    panels: () => map.sides.map((_, side) => ({ map, side })),
    tip: () => [],
  };
}

/** Return the picture around the view's node.
 * @param {View} view @param {Records} records @param {Style} style @param {Theme} theme
 * @returns {Picture} */
function neighbourhoodPicture(view, records, style, theme) {
  const around = explore(view, records, style);
  return {
    kind: "neighbourhood",
    subject: around,
    finding: () => describeNeighbourhood(around),
    notes: () => [absent(view), partNote(around) || HINT],
    framing: () => neighbourhoodFraming(around, theme),
    panels: (frame) => neighbourhoodPanels(around, frame, theme),
    tip: (pick) => neighbourhoodTip(around, pick),
  };
}

/** @type {Examples} */
export const NODES = {
  kind: "node",
  unit: "node",
  haveNeighbours: true,
  takeSmiles: false,
  rowCalled,
  isReplayed: (model) => has(model, "attention"),
  fileName: (view) =>
    showsMap(view) ? `map-${view.paint}` : `neighbourhood-${nameInFile(view.run, view.node)}`,
  fileKinds: (view) =>
    showsMap(view) ? PICTURE_KINDS : [...PICTURE_KINDS, "graphml", "csv", "tex"],
  onFinding: () => ({}), // an open map stays open, and shows where the node is
  requiredKeys,
  pairKeys,
  overviewKeys,
  tabKeys,
  refusal,
  picture(view, records, style, theme) {
    if (showsMap(view)) return mapPicture(view, records, theme);
    return neighbourhoodPicture(view, records, style, theme);
  },
};
