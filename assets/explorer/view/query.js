// A view as a link. These are the links that supergat/analysis/views.py reads and writes.
/** @import { Camera, Query, Run, View } from "../types.js" */
import { clip } from "../numbers/basics.js";
import { factsOf, modelCalled, nodeAt, rowOf } from "./run.js";
import { DEFAULTS, MOST_ZOOM, WHOLE_MAP, both, changed, options } from "./view.js";

// In the order in which they limit one another.
export const NAMES = ["left", "right", "seed", "node", ...Object.keys(DEFAULTS)];
// The fields whose default is the first option that the models allow.
const FIRST_BY_DEFAULT = ["seed", "shade", "layer", "colour", "ranking", "paint", "arrangement"];
const ONE_NODE = /^\d{1,9}$/;
const TWO_NODES = /^\d{1,9}-\d{1,9}$/;

/** @typedef {{ value: any, isExact: boolean }} Reading The nearest value to a link's text. */

/** Return what a link calls a field.
 * @param {Run} run @param {string} name */
function nameInLink(run, name) {
  return name === "node" ? run.examples.kind : name;
}

/** Return a field's value as it stands in a link.
 * @param {View} view @param {string} name @param {any} value @returns {string} */
function textOf(view, name, value) {
  if (name === "node") return factsOf(view.run, value).id;
  if (name === "edits") return value.map((/** @type {number[]} */ ends) => ends.join("-")).join();
  if (name === "edge" && value) return value.join("-");
  return `${value?.name ?? value}`;
}

/** Return the value that a field has when a link does not name it.
 * @param {View} view @param {string} name */
function defaultOf(view, name) {
  if (FIRST_BY_DEFAULT.includes(name)) return options(view, name)[0];
  const [left, right] = view.run.pair;
  /** @type {Record<string, any>} */
  const defaults = { ...DEFAULTS, left, right };
  return defaults[name];
}

/** Return these fields of a view, where they are not at their default or are wanted `always`.
 * @param {View} view @returns {Query} */
export function queryOf(view, names = NAMES, always = ["node"]) {
  /** @type {Query} */
  const query = {};
  for (const name of names) {
    if (name === "node" && view.smiles) continue; // a new molecule stands in its place
    const text = textOf(view, name, view[/** @type {keyof View} */ (name)]);
    if (always.includes(name) || text !== textOf(view, name, defaultOf(view, name))) {
      query[nameInLink(view.run, name)] = text;
    }
  }
  return query;
}

/** Return a view's whole link: its fields, and the map's zoom, which only the browser knows.
 * @param {View} view @returns {Query} */
export function linkOf(view) {
  const { x, y, zoom } = view.camera;
  if (zoom === 1) return queryOf(view);
  return { ...queryOf(view), zoom: [zoom.toFixed(2), Math.round(x), Math.round(y)].join("_") };
}

/** Read the map's zoom and its middle, as in 3.24_1200_-400. Any other text is the whole map.
 * @returns {Camera} */
function readCamera(text = "") {
  const [zoom, x, y] = text.split("_").map(Number);
  if (![zoom, x, y].every(Number.isFinite) || zoom <= 1) return WHOLE_MAP;
  return { x, y, zoom: Math.min(zoom, MOST_ZOOM) };
}

/** Return whether two views have the same fields, whatever their zoom.
 * @param {View} first @param {View} second */
export function isSameView(first, second) {
  return JSON.stringify(queryOf(first)) === JSON.stringify(queryOf(second));
}

/** Read a node, or a graph of a collection, by its id or name.
 * @param {View} view @param {string} text @returns {Reading} */
function readExample({ run, node }, text) {
  const row = run.examples.rowCalled(run, text);
  if (row < 0) return { value: node, isExact: false };
  return { value: nodeAt(run, row), isExact: true };
}

/** Read node numbers, as in 5,9 for single nodes and 0-3,0-59 for pairs.
 * @param {View} view @param {"named" | "edge" | "edits"} name @param {string} text
 * @returns {Reading} */
function readNodes(view, name, text) {
  const { run } = view;
  if (!run.examples.haveNeighbours) return { value: DEFAULTS[name], isExact: false };
  const parts = text.split(",");
  const form = name === "named" ? ONE_NODE : TWO_NODES;
  const entries = parts
    .slice(0, run.mostEdits)
    .filter((part) => form.test(part))
    .map((part) => part.split("-").map(Number))
    .filter((nodes) => nodes.every((node) => node < run.count && rowOf(run, node) >= 0));
  if (name === "named") return { value: entries.flat(), isExact: entries.length === parts.length };
  if (name === "edge") {
    return { value: entries[0] ?? null, isExact: entries.length === 1 && parts.length === 1 };
  }
  const edits = entries
    .filter(([source, target]) => source !== target && both(view, "weights"))
    .map((ends) => ends.sort((a, b) => a - b));
  return { value: edits, isExact: edits.length === parts.length };
}

/** Read one of a field's options. A number that is none of them becomes the nearest one.
 * @param {View} view @param {string} name @param {string} text @returns {Reading} */
function readOption(view, name, text) {
  const allowed = options(view, name);
  const wanted = text.trim().toLowerCase();
  const exact = allowed.find((option) => textOf(view, name, option).toLowerCase() === wanted);
  if (exact !== undefined) return { value: exact, isExact: true };
  if (typeof allowed[0] !== "number" || !/^-?\d+$/.test(wanted)) {
    return { value: view[/** @type {keyof View} */ (name)], isExact: false };
  }
  const number = clip(Number(wanted), Math.min(...allowed), Math.max(...allowed));
  const byDistance = allowed.toSorted((a, b) => Math.abs(a - number) - Math.abs(b - number));
  return { value: byDistance[0], isExact: false };
}

/** Read a new molecule. Only the server can tell whether the text is one.
 * @param {View} view @param {string} text @returns {Reading} */
function readSmiles(view, text) {
  const isPossible = view.run.examples.takeSmiles && both(view, "weights");
  return { value: isPossible ? text : "", isExact: isPossible };
}

/** Read one field's text.
 * @param {View} view @param {string} name @param {string} text @returns {Reading} */
function read(view, name, text) {
  if (name === "node") return readExample(view, text);
  if (name === "smiles") return readSmiles(view, text.trim());
  if (name === "named" || name === "edge" || name === "edits") return readNodes(view, name, text);
  return readOption(view, name, text);
}

/** Return the valid view that is closest to a link's, and what had to be ignored.
 * @param {Run} run @param {Query} query */
export function nearest(run, query) {
  const [left, right] = run.pair.map((name) => modelCalled(run, name));
  /** @type {View} */
  let view = {
    ...DEFAULTS,
    run,
    left,
    right,
    seed: -1,
    node: run.centre,
    camera: readCamera(query.zoom),
  };
  const problems = [];
  for (const name of NAMES) {
    if (name === "seed") view = changed(view, {}); // to the first seed that this pair has
    const text = query[nameInLink(run, name)];
    if (!text) continue;
    const { value, isExact } = read(view, name, text);
    view = { ...view, [name]: value };
    const what = name === "left" || name === "right" ? "model" : nameInLink(run, name);
    if (!isExact) problems.push(`There is no ${what} “${text.slice(0, 40)}” here.`);
  }
  return { view: changed(view, {}), problems };
}
