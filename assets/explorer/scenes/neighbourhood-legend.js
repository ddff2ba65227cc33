// What a neighbourhood's colours mean, and the headings and the legend around its panels.
/** @import { Heading, Legend, Run, Theme } from "../types.js" */
/** @import { Link } from "../numbers/links.js" */
/** @import { Neighbourhood, Side } from "../numbers/neighbourhood.js" */
/** @import { Quantity } from "./scale.js" */
import { factsOf, rowOf } from "../view/run.js";
import { applying } from "../words/format.js";
import { predictionWords } from "../words/names.js";
import { BELIEF, DIFFERENCE, RATIO, scaleOf } from "./scale.js";

/** @type {Record<string, Quantity>} By the view's `colour`. */
const QUANTITIES = { alpha: RATIO, phi: BELIEF, both: BELIEF, difference: DIFFERENCE };

/** Return whether links are coloured by φ.
 * @param {string} colour */
export function showsPhi(colour) {
  return QUANTITIES[colour] === BELIEF;
}

/** Return the value by which each side's links are coloured.
 * @param {Link[][]} linksBySide @param {string} colour */
function shadedValues(linksBySide, colour) {
  const otherSides = linksBySide.toReversed();
  return linksBySide.map((links, side) =>
    links.map(({ ratio, phi }, row) => {
      if (colour === "difference") return ratio - otherSides[side][row].ratio;
      return showsPhi(colour) ? phi : ratio;
    }),
  );
}

/** Return each side's values, and one scale that covers them now and at the kept epoch.
 * @param {Neighbourhood} around @param {Theme} theme */
export function shadingOf({ view, sides, style }, theme) {
  const values = shadedValues(
    sides.map(({ links }) => links),
    view.colour,
  );
  const keptValues = shadedValues(
    sides.map(({ keptLinks }) => keptLinks),
    view.colour,
  );
  const covered = [...values, ...keptValues].flat();
  const options = { magnify: view.magnify, steady: style.live };
  return { values, scale: scaleOf(QUANTITIES[view.colour], covered, theme, options) };
}

/** Return what a model predicts for a node, if that is known, and whether it is a wrong class.
 * @param {Run} run @param {Side} side @param {number} node */
export function guessOf(run, { record }, node) {
  const predicted = Number(record.predicted?.[rowOf(record, node)] ?? run.task.unknown);
  return { predicted, isWrong: run.task.isWrong(factsOf(run, node).label, predicted) };
}

/** Return the drawn nodes, with the looks of their dots in each panel.
 * @param {Neighbourhood} around @param {Theme} theme */
export function dotsOf({ view, centre, ring, parents, sides, style }, theme) {
  const { run } = view;
  const nodes = [centre, ...ring, ...parents.keys()];
  const labels = nodes.map((node) => factsOf(run, node).label);
  const guesses = sides.map((side) => nodes.map((node) => guessOf(run, side, node).predicted));
  return { nodes, ...run.task.neighbourDots(view, { labels, guesses }, theme, style) };
}

/** Return whether any of the drawn links is not an edge.
 * @param {Neighbourhood} around */
function hasNonEdges({ sides }) {
  return sides.some(({ links }) => links.some(({ kind }) => kind === "non-edge"));
}

/** Return the words above one model's panel.
 * @param {Neighbourhood} around @param {Side} side @returns {Heading} */
function headingOf(around, { model, record }) {
  if (around.style.untitled) return { title: "", subtitle: "" };
  const { run, layer, colour } = around.view;
  const verdict = predictionWords(run, record, around.centre);
  const showsProbe = model.probed.includes(layer) && (showsPhi(colour) || hasNonEdges(around));
  const remarks = [verdict && `predicts ${verdict}`, showsProbe && "φ is a fitted probe"];
  return {
    title: applying([model.title, model.layerNames[layer - 1]]).join(" · "),
    subtitle: applying(remarks).join(" · "),
  };
}

/** Return a phrase for each sign that the picture uses.
 * @param {Neighbourhood} around @param {number[]} others The drawn nodes but the centre. */
function keysOf(around, others) {
  const { view, centre, sides, style } = around;
  const { run, colour } = view;
  const nonEdges = hasNonEdges(around) && "- - not an edge";
  if (style.glance) return applying([nonEdges]);
  const isSecondHopCut = style.mostNodes && around.secondHop > around.parents.size;
  const hasTrainingNodes = [centre, ...others].some((node) => factsOf(run, node).split === "train");
  const hasErrors = sides.some((side) => others.some((node) => guessOf(run, side, node).isWrong));
  return applying([
    !style.bare && "arrow width: α",
    colour === "difference" && "green: less α than the other model; purple: more",
    others.length && "dot size: its links",
    hasTrainingNodes && "■ training node",
    hasErrors && !style.untitled && "✕ class predicted wrongly",
    nonEdges,
    isSecondHopCut && `second hop: ${around.parents.size} drawn`,
  ]);
}

/** Return what stands around the panels, which does not depend on their size.
 * @param {Neighbourhood} around @param {Theme} theme */
export function neighbourhoodFraming(around, theme) {
  const { ring, parents, sides, style } = around;
  const others = [...ring, ...parents.keys()];
  const dots = dotsOf(around, theme);
  const { values, scale } = shadingOf(around, theme);
  // A self-loop alone needs no scale.
  const canVary = values.some((side) => side.filter(Number.isFinite).length > 1);
  /** @type {Legend} */
  const legend = {
    scale: canVary && !style.bare ? scale.key : null,
    otherScales: dots.scale ? [dots.scale] : [],
    swatches: dots.swatches,
    keys: keysOf(around, others),
  };
  return { headings: sides.map((side) => headingOf(around, side)), legend };
}
