// The colours of the map's dots and lines, and its legend.
/** @import { Dots, Legend, Theme } from "../types.js" */
/** @import { GraphMap } from "../numbers/map.js" */
/** @import { Scale } from "./scale.js" */
import { attending } from "../view/view.js";
import { applying, whole } from "../words/format.js";
import { solid } from "./classes.js";
import { RATIO, RECEIVED, scaleOf } from "./scale.js";

/** Return the dots coloured by the attention that each node receives.
 * @param {GraphMap} map @param {Theme} theme @returns {Dots} */
function receivedDots({ view, labels, sides }, theme) {
  const received = sides.flatMap((side) => side.received);
  const scale = scaleOf(RECEIVED, received, theme, { magnify: view.magnify });
  const none = ["no attention", theme.paper, theme.shades[0]];
  const looks = sides.map((side) =>
    labels.map((_, place) =>
      side.received[place] >= 0 ? solid(scale.colour(side.received[place])) : none,
    ),
  );
  return {
    looks,
    scale: attending(view).length ? scale.key : null,
    swatches: looks.some((dots) => dots.includes(none)) ? [none] : [],
  };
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
  const strength = scaleOf(
    RATIO,
    sides.flatMap((side) => side.strongest),
    theme,
    options,
  );
  const { looks, scale, swatches } =
    view.paint === "received" ? receivedDots(map, theme) : view.run.task.mapDots(map, theme);
  /** @type {Legend} */
  const legend = { scale, swatches, keys: keysOf(map, strength) };
  return { ...map, theme, looks, strength, legend };
}

/** @typedef {ReturnType<typeof colouredMap>} ColouredMap */
