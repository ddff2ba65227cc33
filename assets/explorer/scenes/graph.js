// One graph of a collection in each model: the shades of its nodes, its legend and its panels.
/** @import { Frame, Heading, Legend, Theme, View } from "../types.js" */
/** @import { Graph } from "../numbers/graph.js" */
/** @import { Contributions, Pooled, Weights } from "../numbers/pooling.js" */
/** @import { NodeLook } from "./molecule.js" */
/** @import { Quantity } from "./scale.js" */
import { attending } from "../view/view.js";
import { applying, clipped } from "../words/format.js";
import { predictionWords } from "../words/names.js";
import { CLEAR, shapesOf } from "./molecule.js";
import { GATE, RATIO, SHARE, scaleOf } from "./scale.js";

/**
 * @typedef {{ weights: Weights | null, contributions: Contributions | null }} Shaded In one model.
 * @typedef {{ magnify?: boolean, steady?: boolean }} ScaleOptions
 */

/** Return the shades of these models' weights. Gates and shares each have a scale of their own.
 * @param {Shaded[]} sides @param {Theme} theme @param {ScaleOptions} options */
function weightShading(sides, theme, options) {
  const models = sides.map(({ weights }) => weights);
  const gates = models.flatMap((weights) => (weights?.gated ? weights.shown : []));
  const shares = models.flatMap((weights) => (weights && !weights.gated ? weights.shown : []));
  const gateScale = scaleOf(GATE, gates, theme, options);
  const shareScale = scaleOf(SHARE, shares, theme, options);
  const keys = [];
  if (gates.length) keys.push(gateScale.key);
  if (shares.length) keys.push(shareScale.key);

  /** Return the look of each of a graph's nodes in one model.
   * @param {Graph} graph @param {Shaded} side @returns {NodeLook[]} */
  function looks({ nodes }, { weights }) {
    return nodes.map((_, node) => {
      if (!weights) return { fill: CLEAR, faded: false };
      if (!weights.kept[node]) return { fill: CLEAR, faded: true };
      const scale = weights.gated ? gateScale : shareScale;
      return { fill: scale.colour(weights.shown[node]), faded: false };
    });
  }
  return { looks, keys };
}

/** Return the shades of these models' contributions, on one scale in the output's units.
 * @param {View} view @param {Shaded[]} sides @param {Theme} theme @param {ScaleOptions} options */
function contributionShading({ run }, sides, theme, options) {
  const { name, least } = run.task.output;
  const values = sides.flatMap(({ contributions }) => contributions?.byNode ?? []);
  /** @type {Quantity} */
  const quantity = {
    title: `Adds to ${name}`,
    brief: ["Contribution", ""],
    ramp: "contribution",
    centre: 0,
    least,
    unit: "",
  };
  const scale = scaleOf(quantity, values, theme, options);

  /** Return the look of each of a graph's nodes in one model.
   * @param {Graph} graph @param {Shaded} side @returns {NodeLook[]} */
  function looks({ nodes }, { weights, contributions }) {
    return nodes.map((_, node) => {
      if (!contributions) return { fill: CLEAR, faded: false };
      if (weights?.kept[node] === 0) return { fill: CLEAR, faded: true };
      return { fill: scale.colour(contributions.byNode[node]), faded: false };
    });
  }
  return { looks, keys: values.length ? [scale.key] : [] };
}

/** Return the shades that a view asks for.
 * @param {View} view @param {Shaded[]} sides @param {Theme} theme @param {ScaleOptions} options */
export function nodeShading(view, sides, theme, options) {
  if (view.shade === "contribution") return contributionShading(view, sides, theme, options);
  return weightShading(sides, theme, options);
}

/** Return the shades that both panels share.
 * @param {Pooled} pooling @param {Theme} theme */
function shadingOf({ view, style, sides }, theme) {
  return nodeShading(view, sides, theme, { magnify: view.magnify, steady: style.live });
}

/** Return the scale of α on the graph's edges in both panels, or null if neither has α.
 * @param {Pooled} pooling @param {Theme} theme */
function attentionScale({ view, style, graph, sides }, theme) {
  const links = sides.flatMap(({ link }) =>
    graph.edges.flatMap(({ a, b }) => [link(a, b), link(b, a)]),
  );
  const ratios = links.flatMap((link) => link?.ratio ?? []);
  if (!ratios.length) return null;
  return scaleOf(RATIO, ratios, theme, { magnify: view.magnify, steady: style.live });
}

/** Return the words above one model's panel.
 * @param {Pooled} pooling @param {Pooled["sides"][number]} side @returns {Heading} */
function headingOf({ view, style, graph, facts }, { model, record }) {
  if (style.untitled) return { title: "", subtitle: "" };
  const step = model.poolings.length > 1 && model.poolings[view.pool - 1];
  const verdict = style.live ? "" : predictionWords(view.run, record, graph.number, facts.label);
  // At a glance, no sentence above the picture names the graph.
  const name = style.glance && `“${clipped(facts.name, 20)}”`;
  return {
    title: applying([model.title, step, name]).join(" · "),
    subtitle: applying([verdict && `predicts ${verdict}`, view.smiles && "new molecule"]).join(
      " · ",
    ),
  };
}

/** Return a phrase for each sign that the picture uses.
 * @param {Pooled} pooling */
function keysOf({ view, style, graph, sides, words }) {
  if (style.bare) return [];
  const hasReversed = sides.some(
    ({ weights }) => weights?.gated && weights.weight.some((gate) => gate < 0),
  );
  const showsAlpha = attending(view).length > 0 && graph.edges.length > 0;
  const line = graph.isMolecule ? "bond" : "line";
  return applying([
    graph.nodes.some(({ marked }) => marked) && "◯ marked",
    sides.some(({ weights }) => weights?.kept.includes(0)) && "faded: dropped",
    hasReversed && view.shade === "weight" && "grey disc: gate below 0",
    showsAlpha && !style.glance && `each half of a ${line}: its ${words.node}'s α for the other`,
  ]);
}

/** Return what stands around the panels, which does not depend on their size.
 * @param {Pooled} pooling @param {Theme} theme */
export function graphFraming(pooling, theme) {
  const { keys } = shadingOf(pooling, theme);
  const attention = attentionScale(pooling, theme);
  const [scale = null, ...otherScales] = attention ? [...keys, attention.key] : keys;
  /** @type {Legend} */
  const legend = { scale, otherScales, swatches: [], keys: keysOf(pooling) };
  return { headings: pooling.sides.map((side) => headingOf(pooling, side)), legend };
}

/** Return each model's panel.
 * @param {Pooled} pooling @param {Frame} frame @param {Theme} theme */
export function graphPanels(pooling, frame, theme) {
  const { graph, sides, style } = pooling;
  const { looks } = shadingOf(pooling, theme);
  const scale = attentionScale(pooling, theme);
  return sides.map((side) =>
    shapesOf(graph, frame, theme, looks(graph, side), {
      attentionOf(source, target) {
        const ratio = side.link(source, target)?.ratio ?? NaN;
        return scale && !Number.isNaN(ratio) ? { ratio, colour: scale.colour(ratio) } : null;
      },
      withMarks: !style.bare,
    }),
  );
}
