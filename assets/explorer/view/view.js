// What is being looked at, and which choices it allows. It is the View of
// supergat/analysis/views.py.
/** @import { Model, Run, View } from "../types.js" */
import { upTo } from "../numbers/basics.js";
import { has } from "./run.js";

export const TABS = {
  "": "Table",
  heads: "Heads",
  prediction: "Prediction",
  edge: "Edge",
  "what-if": "What if",
  find: "Find",
};
export const WHOLE_MAP = { x: 0, y: 0, zoom: 1 };
export const MOST_ZOOM = 30;
export const DEFAULTS = {
  smiles: "",
  pool: 1,
  shade: "weight",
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
  ranking: "", // `changed` makes it the first that the run has
  paint: "class",
  arrangement: "links",
  strongest: 100,
  show: "all",
  tab: "",
};
// The fields that another's change can rule out, each after those that limit it.
const LIMITED = [
  "right",
  "seed",
  "pool",
  "shade",
  "layer",
  "head",
  "epoch",
  "colour",
  "ranking",
  "paint",
  "arrangement",
  "show",
];
// Null is the mean over heads, and the epoch that validation kept.
const NULL_BY_DEFAULT = ["head", "epoch"];

/** Return the left and the right model, or one if they are the same.
 * @param {View} view */
export function pairOf(view) {
  return [...new Set([view.left, view.right])];
}

/** Return those of the two models that have an ability.
 * @param {View} view @param {string} ability */
export function having(view, ability) {
  return pairOf(view).filter((model) => has(model, ability));
}

/** Return whether both models have an ability.
 * @param {View} view @param {string} ability */
export function both(view, ability) {
  return has(view.left, ability) && has(view.right, ability);
}

/** Return those of the two models that have attention in the view's layer and head.
 * @param {View} view */
export function attending(view) {
  const head = view.head ?? 1;
  return having(view, "attention").filter((model) => model.heads[view.layer - 1] >= head);
}

/** Return those of the attending models whose scores e and φ are known.
 * @param {View} view */
export function scoring(view) {
  return attending(view).filter((model) => has(model, "scores"));
}

/** Return the view without its new molecule, for what concerns the run's own graphs.
 * @param {View} view @returns {View} */
export function withoutTyped(view) {
  return { ...view, smiles: "" };
}

/** Return the seeds that all of these models have.
 * @param {Run} run @param {Model[]} models */
function sharedSeeds(run, ...models) {
  const seeded = models.filter((model) => has(model, "seeds"));
  if (!seeded.length) return [run.seeds[0]];
  return run.seeds.filter((seed) => seeded.every(({ epochs }) => seed in epochs));
}

/** Return the checkpoints that all the models in the picture have for the view's seed.
 * @param {View} view */
function sharedEpochs(view) {
  const replayed = pairOf(view).filter(view.run.examples.isReplayed);
  const stored = replayed.map(({ epochs }) => epochs[view.seed] ?? []);
  if (!stored.length) return [];
  return stored[0].filter((epoch) => stored.every((epochs) => epochs.includes(epoch)));
}

/** Return the rankings of the Find tab that the two models allow.
 * @param {View} view */
function possibleRankings(view) {
  const rankings = view.run.options.ranking;
  if (both(view, "weights")) return rankings;
  const arePredictionsCompared = having(view, "predictions").length > 1;
  /** @type {Record<string, boolean>} */
  const isPossible = {
    fixes: arePredictionsCompared,
    breaks: arePredictionsCompared,
    differing: arePredictionsCompared,
    error: has(view.right, "predictions"),
    attention: having(view, "attention").length > 1,
    boundaries: view.run.classNames.length > 1,
  };
  return rankings.filter((ranking) => isPossible[ranking] ?? true);
}

/** Return the values that a field can have, given the fields before it.
 * @param {View} view @param {string} name @returns {any[]} */
export function options(view, name) {
  const { run } = view;
  const attentive = having(view, "attention");
  const all = run.options[name];
  switch (name) {
    case "left":
      return run.models;
    case "right":
      return run.models.filter((model) => sharedSeeds(run, view.left, model).length);
    case "seed":
      return sharedSeeds(run, view.left, view.right);
    case "pool":
      return upTo(Math.max(1, ...pairOf(view).map(({ poolings }) => poolings.length)));
    case "shade":
      if (!having(view, "weights").length) return ["weight"];
      return pairOf(view).some(({ ranksNodes }) => ranksNodes) ? all : ["contribution"];
    case "layer": {
      const models = attentive.length ? attentive : [view.right];
      return upTo(Math.max(1, ...models.map(({ heads }) => heads.length)));
    }
    case "head":
      return upTo(Math.max(1, ...attentive.map(({ heads }) => heads[view.layer - 1] ?? 1)));
    case "epoch":
      return sharedEpochs(view);
    case "colour":
      return scoring(view).length === attending(view).length ? all : ["alpha", "difference"];
    case "paint":
      if (!run.task.hasLabels) return ["received"];
      return both(view, "predictions") ? all : [all[0], "received"];
    case "arrangement":
      return both(view, "embeddings") ? all : ["links"];
    case "show":
      return both(view, "predictions") ? all : ["all"];
    case "ranking":
      return possibleRankings(view);
    case "tab":
      return [...Object.keys(TABS), "neighbours", "map"];
    default:
      return all;
  }
}

/** Return every value that a field can have in any view of a run.
 * @param {Run} run @param {string} name @returns {any[]} */
export function everyOption(run, name) {
  const { models } = run;
  switch (name) {
    case "left":
    case "right":
      return models;
    case "seed":
      return run.seeds;
    case "pool":
      return upTo(Math.max(...models.map(({ poolings }) => poolings.length)));
    case "layer":
      return upTo(Math.max(...models.map(({ heads }) => heads.length)));
    case "head":
      return upTo(Math.max(0, ...models.flatMap(({ heads }) => heads)));
    case "epoch":
      return [...new Set(models.flatMap(({ epochs }) => Object.values(epochs).flat()))];
    case "shade":
      return run.examples.haveNeighbours ? [] : run.options.shade;
    case "tab":
      return Object.keys(TABS);
    default:
      return run.options[name];
  }
}

/** Return changed edges in order, each once.
 * @param {number[][]} edits */
function sortedEdits(edits) {
  const byEnds = new Map(edits.map((ends) => [`${ends}`, ends]));
  return [...byEnds.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
}

/** Return a view with these changes. Choices that they rule out go back to their default.
 * @param {View} view @param {Partial<View>} changes @returns {View} */
export function changed(view, changes) {
  const hasMoved = changes.node !== undefined && changes.node !== view.node;
  const leftBehind = hasMoved ? { named: [], edge: null } : {};
  const typedLeftBehind = changes.node === undefined ? {} : { smiles: "" };
  /** @type {any} */
  const next = { ...view, ...leftBehind, ...typedLeftBehind, ...changes };
  for (const name of LIMITED) {
    const allowed = options(next, name);
    if (allowed.includes(next[name])) continue;
    next[name] = NULL_BY_DEFAULT.includes(name) ? null : allowed[0];
  }
  if (next.arrangement !== view.arrangement) next.camera = changes.camera ?? WHOLE_MAP;
  next.edits = both(next, "weights") ? sortedEdits(next.edits) : [];
  if (!both(next, "weights")) next.smiles = "";
  return next;
}
