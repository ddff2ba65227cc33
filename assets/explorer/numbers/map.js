// Each model's numbers on the map, with a row for each node of the layout.
/** @import { Layout, MapRecord, Model, Points, Records, View } from "../types.js" */
import { LAYOUT_KEY, mapKey, pointsKey } from "../view/keys.js";
import { rowOf } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";

const THOUSAND = 1000; // ratios come in thousandths, with -1 for none

/** Return one model's places, predictions and attention.
 * @param {View} view @param {Records} records @param {Model} model */
function sideOf(view, records, model) {
  /** @type {MapRecord} */
  const record = records.get(mapKey(view, model));
  /** @type {Points} */
  const points = records.get(pointsKey(view, model));
  // The mean comes first. A layer with one head has nothing else.
  const heads = attending(view).includes(model) ? record.layers[view.layer - 1] : [];
  const head = heads.length > 1 ? heads.at(view.head ?? 0) : heads.at(0);
  const strongest = head?.ratio.slice(0, view.strongest) ?? [];
  return {
    model,
    points,
    head,
    predicted: Array.from(record.predicted, Number),
    homophily: record.homophily,
    received: Array.from(head?.received ?? [], (ratio) => (ratio < 0 ? NaN : ratio / THOUSAND)),
    strongest: Array.from(strongest, (ratio) => ratio / THOUSAND),
  };
}

/** Return the map of the whole graph. `tested` are the places of the test nodes.
 * @param {View} view @param {Records} records */
export function mapOf(view, records) {
  const { run } = view;
  /** @type {Layout} */
  const layout = records.get(LAYOUT_KEY);
  const rows = Array.from(layout.nodes, (node) => rowOf(run, node));
  const labels = rows.map((row) => Number(run.labels[row]));
  const tested = [...rows.keys()].filter(
    (place) => run.splitNames[run.split[rows[place]]] === "test",
  );
  const sides = pairOf(view).map((model) => sideOf(view, records, model));
  return { view, layout, labels, tested, sides };
}

/** @typedef {ReturnType<typeof mapOf>} GraphMap */
/** @typedef {GraphMap["sides"][number]} MapSide */

/** Return the view's camera, moved onto its node if the map is zoomed in and has that node.
 * @param {View} view @param {Records} records */
export function cameraOnNode(view, records) {
  const { zoom } = view.camera;
  const layout = records.get(LAYOUT_KEY);
  const points = layout && records.get(pointsKey(view, view.right));
  const place = points ? rowOf(layout, view.node) : -1;
  if (zoom === 1 || place < 0) return view.camera;
  return { x: points.x[place], y: points.y[place], zoom };
}
