// What a neighbourhood's colours mean, and the headings and the legend around its panels.
/** @import { Heading, Legend, Run, Theme } from "../types.js" */
/** @import { Link } from "../numbers/links.js" */
/** @import { Neighbourhood, Side } from "../numbers/neighbourhood.js" */
/** @import { Quantity } from "./scale.js" */
import { factsOf, rowOf } from "../view/run.js";
import { applying } from "../words/format.js";
import { predictionWords } from "../words/names.js";
import { classSwatches, washed } from "./classes.js";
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

/** Return the class that a model predicts for a node, or -1, and whether that is wrong.
 * @param {Run} run @param {Side} side @param {number} node */
export function guessOf(run, { record }, node) {
  const predicted = record.predicted?.[rowOf(record, node)] ?? -1;
  const { label } = factsOf(run, node);
  return { predicted, isWrong: predicted >= 0 && label >= 0 && predicted !== label };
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
  const { view, centre, ring, parents, sides, style } = around;
  const others = [...ring, ...parents.keys()];
  const labels = [centre, ...others].map((node) => factsOf(view.run, node).label);
  if (style.allClasses) labels.push(...Object.keys(view.run.classColours).map(Number));
  const { values, scale } = shadingOf(around, theme);
  // A self-loop alone needs no scale.
  const canVary = values.some((side) => side.filter(Number.isFinite).length > 1);
  /** @type {Legend} */
  const legend = {
    scale: canVary && !style.bare ? scale.key : null,
    swatches: classSwatches(view.run, labels).map(([name, colour]) => [
      name,
      washed(colour, theme),
      colour,
    ]),
    keys: keysOf(around, others),
  };
  return { headings: sides.map((side) => headingOf(around, side)), legend };
}
