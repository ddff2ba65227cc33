// The keys of records. `read_key` in supergat/present/explorer/records.py reads them.
//
// A key names only the fields that its record depends on, so that many views share one record.
/** @import { Model, Query, View } from "../types.js" */
import { queryOf } from "./query.js";
import { has } from "./run.js";

const PAIR = ["left", "right", "seed"];

/** Return a key. `graphs` limit a record of a large collection.
 * @param {string} kind @param {Query} query @param {number[]} graphs */
function key(kind, query, modelName = "", graphs = []) {
  return JSON.stringify([kind, query, modelName, ...graphs]);
}

/** Return the fields that decide one model's forward pass, and any others that are named.
 * @param {View} view @param {Model} model @param {string[]} others */
function passQuery(view, model, ...others) {
  const names = ["left", "right", "edits", ...others];
  if (has(model, "seeds")) names.push("seed");
  if (view.run.examples.isReplayed(model)) names.push("epoch");
  return queryOf({ ...view, left: model, right: model }, names, PAIR);
}

/** Return the fields that decide which nodes stand around the centre, and any others named.
 * @param {View} view @param {string[]} others */
function centreQuery(view, ...others) {
  const names = [...PAIR, "node", "epoch", "edits", "named", "likely"];
  if (view.likely) names.push("head");
  return queryOf(view, [...names, ...others], [...PAIR, "node"]);
}

/** Return the key of a model's record of nodes. Of a large graph, it has those around the centre.
 * @param {string} kind @param {View} view @param {Model} model */
export function nodesKey(kind, view, model) {
  if (!view.run.byPart) return key(kind, passQuery(view, model), model.name);
  const others = view.likely ? ["hops", "layer"] : ["hops"];
  return key(kind, centreQuery(view, ...others), model.name);
}

/** Return the key of the scores of the pairs that a view singles out.
 * @param {View} view */
export function pairsKey(view) {
  return key("pairs", centreQuery(view, "layer", "edge"));
}

/** Return the key of the Find tab's rankings.
 * @param {View} view */
export function rankingsKey(view) {
  return key("found", queryOf(view, PAIR, PAIR));
}

export const LAYOUT_KEY = key("layout", {});

/** Return the key of a model's numbers on the map.
 * @param {View} view @param {Model} model */
export function mapKey(view, model) {
  return key("map", passQuery(view, model), model.name);
}

/** Return the key of the places of a model's dots on the map.
 * @param {View} view @param {Model} model */
export function pointsKey(view, model) {
  if (view.arrangement === "links") return LAYOUT_KEY;
  return key("points", passQuery(view, model, "arrangement"), model.name);
}

/** Return the key of a collection's drawings, or a new molecule's.
 * Of a large collection, it has only these graphs.
 * @param {View} view */
export function drawingsKey(view, graphs = [view.node]) {
  if (view.smiles) {
    const { name } = view.right; // the run's first pair may be unable to take a new molecule
    return key("graphs", { left: name, right: name, smiles: view.smiles });
  }
  return key("graphs", {}, "", view.run.byPart ? graphs : []);
}

/** Return the key of a model's record of graphs. Of a large collection, it has only these.
 * @param {string} kind @param {View} view @param {Model} model */
export function graphsKey(kind, view, model, graphs = [view.node]) {
  if (view.smiles) return key(kind, passQuery(view, model, "smiles"), model.name);
  return key(kind, passQuery(view, model), model.name, view.run.byPart ? graphs : []);
}

/** Return the key of what a model predicts for each graph in the run's rows.
 * @param {View} view @param {Model} model */
export function verdictsKey(view, model) {
  return key("verdicts", passQuery(view, model), model.name);
}
