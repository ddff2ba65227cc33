// The keys of the records that a view needs. `answer` in supergat/present/explorer/records.py reads them.
/** @import { Model, View } from "./types.js" */
import { attending, has, pairOf, queryOf, showsMap } from "./view.js";

const PAIR = ["left", "right", "seed"];
/** @param {View} view */
const around = (view) => [...PAIR, "node", "epoch", "edits", "named", "likely", ...(view.likely ? ["head"] : [])];

/** @param {string} kind @param {View} view @param {Model} model @param {string[]} more */
function ofModel(kind, view, model, ...more) {
  const names = ["left", "right", "edits", ...more];
  if (has(model, "seeds")) names.push("seed");
  if (has(model, "attention") || view.run.collection) names.push("epoch");
  return JSON.stringify([kind, queryOf({ ...view, left: model, right: model }, names, PAIR), model.name]);
}

/** Of a large graph, the server sends only what lies around the view's node.
 * @param {string} kind @param {View} view @param {Model} model */
function ofNodes(kind, view, model) {
  if (!view.run.byPart) return ofModel(kind, view, model);
  const names = [...around(view), "hops", ...(view.likely ? ["layer"] : [])];
  return JSON.stringify([kind, queryOf(view, names, [...PAIR, "node"]), model.name]);
}

/** Of a large collection, it sends only these graphs. @param {string} key @param {View} view @param {number[]} graphs */
const ofGraphs = (key, view, graphs = [view.node]) =>
  view.run.byPart ? JSON.stringify([...JSON.parse(key), ...graphs]) : key;

export const keys = {
  attention: (/** @type {View} */ view, /** @type {Model} */ model) =>
    view.run.collection ? ofGraphs(ofModel("attention", view, model), view) : ofNodes("attention", view, model),
  /** @param {View} view @param {number[]} [graphs] */
  graphs: (view, graphs) => ofGraphs(JSON.stringify(["graphs", {}, ""]), view, graphs),
  /** @param {View} view @param {Model} model @param {number[]} [graphs] */
  pooling: (view, model, graphs) => ofGraphs(ofModel("pooling", view, model), view, graphs),
  verdicts: (/** @type {View} */ view, /** @type {Model} */ model) => ofModel("verdicts", view, model),
  prediction: (/** @type {View} */ view, /** @type {Model} */ model) => ofNodes("prediction", view, model),
  map: (/** @type {View} */ view, /** @type {Model} */ model) => ofModel("map", view, model),
  layout: () => JSON.stringify(["layout", {}, ""]),
  points: (/** @type {View} */ view, /** @type {Model} */ model) =>
    view.arrangement === "links" ? keys.layout() : ofModel("points", view, model, "arrangement"),
  found: (/** @type {View} */ view) => JSON.stringify(["found", queryOf(view, PAIR, PAIR), ""]),
  pairs: (/** @type {View} */ view) =>
    JSON.stringify(["pairs", queryOf(view, [...around(view), "layer", "edge"], [...PAIR, "node"]), ""]),
};

/** Without these there is no neighbourhood or graph. A replay keeps the nodes of the kept epoch. @param {View} view */
export function attentionKeys(view) {
  const epochs = view.run.collection ? [view] : [view, { ...view, epoch: null }];
  const own = attending(view).flatMap((model) => epochs.map((x) => keys.attention(x, model)));
  return view.run.collection ? [...own, keys.graphs(view), ...pairOf(view).map((x) => keys.pooling(view, x))] : own;
}

/** The browser can score any pair by GAT's score, and only edges by the others. @param {View} view */
export function pairKeys(view) {
  const scored = attending(view).filter((model) => has(model, "scores"));
  const singledOut = view.named.length || view.edits.length || view.edge;
  const unknown = singledOut && (view.run.byPart || scored.some((model) => !model.additive));
  return !view.run.collection && scored.length && (view.likely || unknown) ? [keys.pairs(view)] : [];
}

/** For the map, or the gallery that takes its place. @param {View} view */
export const mapKeys = (view) =>
  view.run.collection
    ? pairOf(view).map((model) => keys.verdicts(view, model))
    : [keys.layout(), ...pairOf(view).flatMap((model) => [keys.map(view, model), keys.points(view, model)])];

/** @param {View} view */
export const drawingKeys = (view) => (showsMap(view) ? mapKeys(view) : [...attentionKeys(view), ...pairKeys(view)]);

/** What the open tab needs besides. @param {View} view */
export function tabKeys(view) {
  if (view.run.collection) return [];
  const predicting = pairOf(view).filter((model) => has(model, "predictions"));
  const of = (/** @type {View} */ x) => predicting.map((model) => keys.prediction(x, model));
  if (view.tab === "prediction") return of(view);
  if (view.tab === "what-if" && view.edits.length) return [...of(view), ...of({ ...view, edits: [] })];
  return view.tab === "find" ? [keys.found(view)] : [];
}
