// The colours of the map's dots and lines, and its legend.
/** @import { Legend, Swatch, Theme } from "../types.js" */
/** @import { GraphMap, MapSide } from "../numbers/map.js" */
/** @import { Scale } from "./scale.js" */
import { attending } from "../view/view.js";
import { applying, whole } from "../words/format.js";
import { classColour, classSwatches } from "./classes.js";
import { RATIO, RECEIVED, scaleOf } from "./scale.js";

/** Return the look of a filled dot.
 * @param {string} colour @returns {Swatch} */
function solid(colour, name = "") {
  return [name, colour, colour];
}

/** Return the looks that the legend explains by name.
 * @param {string} paint @param {Theme} theme */
function namedLooks(paint, { ink, paper, shades: [quiet, middling] }) {
  return {
    none: [paint === "received" ? "no attention" : "unlabelled", paper, quiet],
    right: solid(quiet, "right"),
    wrong: solid(ink, "wrong"),
    agree: solid(quiet, "they agree"),
    onlyThis: solid(ink, "only this model is right"),
    onlyOther: ["only the other is", paper, ink],
    neither: solid(middling, "they differ, and neither is known to be right"),
  };
}

/** Return the look of each of a model's dots.
 * @param {GraphMap} map @param {MapSide} side @param {ReturnType<typeof namedLooks>} looks
 * @param {Scale} scale Of the attention received. */
function dotLooks({ view: { run, paint }, labels, sides }, side, looks, scale) {
  const other = sides.find((candidate) => candidate !== side) ?? side;
  return labels.map((label, place) => {
    const guess = side.predicted[place];
    switch (paint) {
      case "class":
        return solid(classColour(run, label));
      case "predicted":
        return solid(classColour(run, guess));
      case "received":
        return side.received[place] >= 0 ? solid(scale.colour(side.received[place])) : looks.none;
      case "correct":
        if (label < 0) return looks.none;
        return guess === label ? looks.right : looks.wrong;
      default:
        if (guess === other.predicted[place]) return looks.agree;
        if (guess === label) return looks.onlyThis;
        return other.predicted[place] === label ? looks.onlyOther : looks.neither;
    }
  });
}

/** Return the classes whose colours are on the map.
 * @param {GraphMap} map */
function paintedClasses({ view, labels, sides }) {
  if (view.paint === "class") return labels;
  if (view.paint === "predicted") return sides.flatMap(({ predicted }) => Array.from(predicted));
  return [];
}

/** Return a phrase for each sign that the map uses.
 * @param {GraphMap} map @param {Scale} strength Of the strongest links. */
function keysOf({ view, sides }, strength) {
  const { ticks, magnified } = strength.key;
  const hasLines = sides.some(({ strongest }) => strongest.length);
  const lines = `purple lines: the ${whole(view.strongest)} strongest links, solid at ${ticks[2]} an even share and unseen at 1×`;
  return applying([
    "dot size: its links",
    hasLines && applying([lines, magnified]).join(" "),
    view.edits.length && "dotted: changed edges",
  ]);
}

/** Return a map with the look of each model's dots, the scale of its lines, and its legend.
 * @param {GraphMap} map @param {Theme} theme */
export function colouredMap(map, theme) {
  const { view, sides } = map;
  const options = { magnify: view.magnify };
  const showsReceived = view.paint === "received" && attending(view).length > 0;
  const received = showsReceived ? sides.flatMap((side) => side.received) : [];
  const scale = scaleOf(RECEIVED, received, theme, options);
  const strength = scaleOf(
    RATIO,
    sides.flatMap((side) => side.strongest),
    theme,
    options,
  );
  const named = namedLooks(view.paint, theme);
  const looks = sides.map((side) => dotLooks(map, side, named, scale));
  const used = Object.values(named).filter((look) => looks.some((dots) => dots.includes(look)));
  /** @type {Legend} */
  const legend = {
    scale: showsReceived ? scale.key : null,
    swatches: [...classSwatches(view.run, paintedClasses(map)), ...used],
    keys: keysOf(map, strength),
  };
  return { ...map, theme, looks, strength, legend };
}

/** @typedef {ReturnType<typeof colouredMap>} ColouredMap */
