// What is being looked at. It is the View of supergat/analysis/views.py, and reads and writes the same links.
/** @import { Model, Numbers, Query, Run, View } from "./types.js" */

export const TABS = {
  "": "Table",
  heads: "Heads",
  prediction: "Prediction",
  edge: "Edge",
  "what-if": "What if",
  find: "Find",
};
const DEFAULTS = {
  pool: 1,
  layer: 1,
  head: null,
  magnify: false,
  hops: 1,
  colour: "alpha",
  epoch: null,
  neighbours: 40,
  likely: 0,
  named: [],
  edits: [],
  edge: null,
  ranking: "fixes",
  paint: "class",
  arrangement: "links",
  strongest: 100,
  show: "all",
  tab: "",
};
// In the order in which they limit one another.
export const NAMES = ["left", "right", "seed", "node", ...Object.keys(DEFAULTS)];
const FIRST_BY_DEFAULT = ["seed", "layer", "colour", "ranking", "paint", "arrangement"];
const LIMITED = ["right", "seed", "pool", "layer", "head", "epoch", ...FIRST_BY_DEFAULT.slice(2), "show"];
const inLink = (/** @type {Run} */ run, /** @type {string} */ name) =>
  run.collection && name === "node" ? "graph" : name;

export const upTo = (/** @type {number} */ count) => Array.from({ length: count }, (_, n) => n + 1);
export const has = (/** @type {Model} */ model, /** @type {string} */ ability) => !model.missing[ability];
export const pairOf = (/** @type {View} */ view) => [...new Set([view.left, view.right])];
export const both = (/** @type {View} */ view, /** @type {string} */ ability) =>
  has(view.left, ability) && has(view.right, ability);
/** Those of the two that have attention in this layer and head. @param {View} view */
export const attending = (view) =>
  pairOf(view).filter((model) => has(model, "attention") && model.heads[view.layer - 1] >= (view.head ?? 1));
export const showsMap = (/** @type {View} */ view) =>
  !view.run.collection && (view.tab === "map" || !attending(view).length);

/** Where a node stands in a record, which may hold only some, or -1.
 * @param {{ nodes: Numbers | null }} record @param {number} node */
export function rowOf({ nodes }, node) {
  if (!nodes) return node;
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = nodes[middle] < node ? [middle + 1, high] : [low, middle];
  }
  return nodes[low] === node ? low : -1;
}

/** @param {Run} run @param {number} node */
export function factsOf(run, node) {
  const row = rowOf(run, node);
  const [id, label, degree] = [run.ids[row], run.labels[row], run.degrees[row]];
  return { id, name: run.names?.[row] ?? id, label, degree, split: run.splitNames[run.split[row]] };
}

/** @param {Run} run @param {Model[]} models */
function sharedSeeds(run, ...models) {
  const seeded = models.filter((model) => has(model, "seeds"));
  return seeded.length ? run.seeds.filter((seed) => seeded.every(({ epochs }) => seed in epochs)) : [run.seeds[0]];
}

/** The values that a field can have, given the fields before it.
 * @param {View} view @param {string} name @returns {any[]} */
export function options(view, name) {
  const [{ run }, models] = [view, pairOf(view).filter((model) => has(model, "attention"))];
  const without = (/** @type {string[]} */ ...some) => run.options[name].filter((x) => !some.includes(x));
  switch (name) {
    case "left":
      return run.models;
    case "right":
      return run.models.filter((model) => sharedSeeds(run, view.left, model).length);
    case "seed":
      return sharedSeeds(run, view.left, view.right);
    case "pool":
      return upTo(Math.max(1, ...pairOf(view).map(({ poolings }) => poolings.length)));
    case "show":
      return both(view, "predictions") ? without() : ["all"];
    case "layer":
      return upTo(Math.max(1, ...(models.length ? models : [view.right]).map(({ heads }) => heads.length)));
    case "head":
      return upTo(Math.max(1, ...models.map(({ heads }) => heads[view.layer - 1] ?? 1)));
    case "epoch": {
      const stored = (run.collection ? pairOf(view) : models).map(({ epochs }) => epochs[view.seed] ?? []);
      return (stored[0] ?? []).filter((x) => stored.every((own) => own.includes(x)));
    }
    case "colour":
      return attending(view).every((model) => has(model, "scores")) ? without() : without("phi", "both");
    case "paint":
      if (!run.classNames.length) return ["received"];
      return both(view, "predictions") ? without() : without("predicted", "correct", "disagree");
    case "arrangement":
      return both(view, "embeddings") ? without() : ["links"];
    case "ranking": {
      const compared = view.left !== view.right && both(view, "predictions");
      const possible = [compared, compared, models.length > 1, true, run.classNames.length > 1];
      return run.options[name].filter((_, place) => possible[place] || both(view, "weights"));
    }
    case "tab":
      return [...Object.keys(TABS), "neighbours", "map"];
    default:
      return run.options[name];
  }
}

/** Choices that the change rules out go back to their default. A new centre leaves the old one's behind.
 * @param {View} view @param {Partial<View>} changes @returns {View} */
export function changed(view, changes) {
  const moved = (changes.node ?? view.node) !== view.node;
  /** @type {any} */
  const next = { ...view, ...(moved && { named: [], edge: null }), ...changes };
  for (const name of LIMITED) {
    const allowed = options(next, name);
    if (!allowed.includes(next[name])) next[name] = name === "head" || name === "epoch" ? null : allowed[0];
  }
  const edits = [...new Map(next.edits.map((/** @type {number[]} */ x) => [`${x}`, x])).values()];
  return { ...next, edits: both(next, "weights") ? edits.sort((a, b) => a[0] - b[0] || a[1] - b[1]) : [] };
}

/** @param {View} view @param {string} name @param {any} value */
function textOf(view, name, value) {
  if (name === "node") return factsOf(view.run, value).id;
  if (name === "edits") return value.map((/** @type {number[]} */ ends) => ends.join("-")).join();
  return name === "edge" ? `${value?.join("-")}` : `${value?.name ?? value}`;
}

/** These fields, where they are not at their default or are wanted `always`.
 * @param {View} view @returns {Query} */
export function queryOf(view, names = NAMES, always = ["node"]) {
  /** @type {Record<string, any>[]} */
  const [values, usual] = [view, { ...DEFAULTS, left: view.run.pair[0], right: view.run.pair[1] }];
  const isUsual = (/** @type {string} */ name, /** @type {string} */ text) =>
    text === textOf(view, name, FIRST_BY_DEFAULT.includes(name) ? options(view, name)[0] : usual[name]);
  const texts = names.map((name) => [name, textOf(view, name, values[name])]);
  const wanted = texts.filter(([name, text]) => always.includes(name) || !isUsual(name, text));
  return Object.fromEntries(wanted.map(([name, text]) => [inLink(view.run, name), text]));
}

/** A field's value, and what was wrong with its text.
 * @param {View} view @param {string} name @param {string} text @returns {[any, boolean]} */
function read(view, name, text) {
  const { run } = view;
  if (name === "node") {
    const inAnyCase = () =>
      run.collection ? run.ids.findIndex((x) => x.toLowerCase() === text.trim().toLowerCase()) : -1;
    const row = [run.ids.indexOf(text), run.names?.indexOf(text) ?? -1, inAnyCase()].find((found) => found >= 0);
    return row === undefined ? [view.node, false] : [run.nodes?.[row] ?? row, true];
  }
  if (name === "named" || name === "edge" || name === "edits") {
    if (run.collection) return [DEFAULTS[name], false];
    const [parts, form] = [text.split(","), name === "named" ? /^\d{1,9}$/ : /^\d{1,9}-\d{1,9}$/];
    let entries = parts
      .slice(0, run.mostEdits)
      .filter((x) => form.test(x))
      .map((x) => x.split("-").map(Number));
    entries = entries.filter((x) => x.every((node) => node < run.count && rowOf(run, node) >= 0));
    if (name === "edge") return [entries[0] ?? null, entries.length === 1 && parts.length === 1];
    if (name === "edits") entries = entries.filter(([a, b]) => a !== b && both(view, "weights"));
    const value = name === "named" ? entries.flat() : entries.map((ends) => ends.sort((a, b) => a - b));
    return [value, entries.length === parts.length];
  }
  const [allowed, wanted] = [options(view, name), text.trim().toLowerCase()];
  const exact = allowed.find((option) => textOf(view, name, option).toLowerCase() === wanted);
  if (exact !== undefined) return [exact, true];
  if (typeof allowed[0] !== "number" || !/^-?\d+$/.test(wanted)) return [/** @type {any} */ (view)[name], false];
  const number = Math.max(Math.min(Number(wanted), Math.max(...allowed)), Math.min(...allowed));
  return [allowed.reduce((best, x) => (Math.abs(x - number) < Math.abs(best - number) ? x : best)), false];
}

/** The valid view that is closest to a link's, and what had to be ignored. @param {Run} run @param {Query} query */
export function nearest(run, query) {
  const [left, right] = run.pair.map((name) => /** @type {Model} */ (run.models.find((x) => x.name === name)));
  /** @type {View} */
  let view = { ...DEFAULTS, run, left, right, seed: -1, node: run.centre };
  const problems = [];
  for (const name of NAMES) {
    if (name === "seed") view = changed(view, {});
    const text = query[inLink(run, name)];
    if (!text) continue;
    const [value, fine] = read(view, name, text);
    view = { ...view, [name]: value };
    const what = name === "left" || name === "right" ? "model" : inLink(run, name);
    if (!fine) problems.push(`There is no ${what} “${text.slice(0, 40)}” here.`);
  }
  return { view: changed(view, {}), problems };
}
