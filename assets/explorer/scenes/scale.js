// How a number becomes a colour. Scales have a least range, so that flat attention looks flat.
/** @import { Ramp, ScaleKey, Theme } from "../types.js" */
import { clip, largest } from "../numbers/basics.js";

const MOST_MAGNIFIED = 1000; // beyond this, float32's rounding would start to show
const MOST_RATIO = 8; // or one α near zero would crowd all the others into the middle of the bar
const BAR_STEPS = 18; // to either side of a colour bar's centre
const SLACK = 1e-9;

/**
 * @typedef {object} Quantity
 * @property {string} title
 * @property {string[]} brief The words before and after its bar, in a legend of one line.
 * @property {"attention" | "belief" | "pooling" | "gates" | "contribution"} ramp Which of the theme's it has.
 * @property {number} centre
 * @property {number} least How far the colours reach to either side, however close the values lie.
 * @property {string} unit
 * @property {boolean} [log] Whether distances count in doublings.
 */

/** @type {Quantity} */
export const RATIO = {
  title: "α, as a multiple of an even share",
  brief: ["Attention", "an even share"],
  ramp: "attention",
  centre: 1,
  least: 1,
  unit: "×",
  log: true,
};
/** @type {Quantity} */
export const RECEIVED = { ...RATIO, title: "Attention received, in even shares" };
/** @type {Quantity} */
export const DIFFERENCE = {
  title: "α minus the other's, in even shares",
  brief: ["α minus the other's", "an even share"],
  ramp: "attention",
  centre: 0,
  least: 0.5,
  unit: "×",
};
/** @type {Quantity} */
export const BELIEF = {
  title: "φ, the model's belief in an edge",
  brief: ["Belief that it is an edge", ""],
  ramp: "belief",
  centre: 0.5,
  least: 0.5,
  unit: "",
};
/** @type {Quantity} */
export const SHARE = {
  ...RATIO,
  title: "Pooling weight, in even shares",
  brief: ["Pooling", "an even share"],
  ramp: "pooling",
};
/** @type {Quantity} */
export const GATE = {
  title: "Pooling weight: a gate",
  brief: ["Pooling gate", ""],
  ramp: "gates",
  centre: 0,
  least: 1,
  unit: "",
};

/** Write a number from 0 to 255 as a colour's two hexadecimal digits.
 * @param {number} value */
function hexByte(value) {
  return Math.round(value).toString(16).padStart(2, "0");
}

/** Return a colour with an opacity from 0 to 1.
 * @param {string} colour @param {number} opacity */
export function translucent(colour, opacity) {
  return colour + hexByte(255 * clip(opacity, 0, 1));
}

/** Return the colour that lies a share of the way from one to another.
 * @param {string} from @param {string} to @param {number} share */
export function mixed(from, to, share) {
  const channels = [1, 3, 5].map((digit) => {
    const start = parseInt(from.slice(digit, digit + 2), 16);
    const end = parseInt(to.slice(digit, digit + 2), 16);
    return hexByte(start + (end - start) * share);
  });
  return `#${channels.join("")}`;
}

/** Return a ramp's colour at a place, or that of its nearer end.
 * @param {Ramp} ramp @param {number} place */
function colourAt(ramp, place) {
  const next = ramp.findIndex(([stop]) => stop >= place);
  if (next < 0) return ramp[ramp.length - 1][1];
  if (next === 0) return ramp[0][1];
  const [start, from] = ramp[next - 1];
  const [end, to] = ramp[next];
  return mixed(from, to, (place - start) / (end - start));
}

/** Return how far a value lies from a quantity's centre.
 * @param {Quantity} quantity @param {number} value */
function offsetOf({ centre, log }, value) {
  return log ? Math.log2(Math.max(value, SLACK) / centre) : value - centre;
}

/** Return how far the colours reach from the centre, to cover the furthest value.
 * @param {Quantity} quantity @param {number} furthest @param {boolean} magnify */
function reachOf({ least, log }, furthest, magnify) {
  if (magnify && furthest < least) return Math.max(furthest, least / MOST_MAGNIFIED);
  const reach = Math.max(least, furthest);
  if (!log) return reach;
  const wholeRatio = Math.ceil(2 ** reach - SLACK);
  return Math.log2(Math.min(wholeRatio, MOST_RATIO));
}

/** Write the values at a scale's ends and centre, and say if some lie beyond the ends.
 * @param {Quantity} quantity @param {number} reach @param {number} furthest */
function ticksOf({ centre, unit, log }, reach, furthest) {
  const fewestDigits = log && reach >= 3 ? 3 : 2; // an eighth needs three
  const digits = Math.max(fewestDigits, 1 - Math.floor(Math.log10(reach / 2)));
  const [low, middle, high] = [-reach, 0, reach].map((offset) => {
    const value = log ? centre * 2 ** offset : centre + offset;
    return `${Number(value.toFixed(digits))}${unit}`.replace("-", "−");
  });
  return furthest > reach + SLACK ? [`≤ ${low}`, middle, `≥ ${high}`] : [low, middle, high];
}

/** Say how much a scale is magnified, or return "" if the eye could not tell.
 * @param {number} factor */
function magnification(factor) {
  if (factor < 1.05) return "";
  return `magnified ${factor.toFixed(factor < 9.95 ? 1 : 0)}×`;
}

/** Return a scale that covers these values. A `steady` one keeps its least range regardless.
 * @param {Quantity} quantity @param {number[]} values @param {Theme} theme
 * @param {{ magnify?: boolean, steady?: boolean }} [options] */
export function scaleOf(quantity, values, theme, { magnify = false, steady = false } = {}) {
  const known = values.filter((value) => !Number.isNaN(value));
  const furthest = Math.max(0, largest(known.map((value) => Math.abs(offsetOf(quantity, value)))));
  const reach = steady ? quantity.least : reachOf(quantity, furthest, magnify);
  const ramp = theme[quantity.ramp];
  // A wider scale goes further along its ramp, while that lasts, so that values keep their colours.
  const [rampEnd] = ramp[ramp.length - 1];
  const placeOfEnd = clip(reach / quantity.least, 1, rampEnd);

  /** Return a value's position on the scale, from -1 to 1.
   * @param {number} value */
  function position(value) {
    return clip(offsetOf(quantity, value) / reach, -1, 1);
  }

  /** Return a value's colour. No value gets the plain grey.
   * @param {number} value */
  function colour(value) {
    return Number.isNaN(value) ? theme.shades[1] : colourAt(ramp, position(value) * placeOfEnd);
  }

  /** @type {ScaleKey} */
  const key = {
    title: quantity.title,
    brief: quantity.brief,
    magnified: magnification(quantity.least / reach),
    ticks: ticksOf(quantity, reach, furthest),
    shades: Array.from({ length: 2 * BAR_STEPS + 1 }, (_, step) =>
      colourAt(ramp, (step / BAR_STEPS - 1) * placeOfEnd),
    ),
  };
  return { position, colour, key };
}

/** @typedef {ReturnType<typeof scaleOf>} Scale */

/**
 * A quantity whose colours run between two fixed values, so that a value has one colour everywhere.
 * @typedef {object} Span
 * @property {string} title
 * @property {string[]} brief
 * @property {"value" | "error"} ramp
 * @property {number} low
 * @property {number} high
 */

/** Return a span's scale. Its ticks say so if any of these values lie beyond its ends.
 * @param {Span} span @param {number[]} values @param {Theme} theme */
export function spanScale({ title, brief, ramp, low, high }, values, theme) {
  const ticks = [low, (low + high) / 2, high].map((value) =>
    `${Number(value.toPrecision(12))}`.replace("-", "−"),
  );
  if (values.some((value) => value < low)) ticks[0] = `≤ ${ticks[0]}`;
  if (values.some((value) => value > high)) ticks[2] = `≥ ${ticks[2]}`;
  const shades = Array.from({ length: 2 * BAR_STEPS + 1 }, (_, step) =>
    colourAt(theme[ramp], step / BAR_STEPS - 1),
  );
  return {
    /** Return a value's colour.
     * @param {number} value */
    colour: (value) => colourAt(theme[ramp], (2 * (value - low)) / (high - low) - 1),
    /** @type {ScaleKey} */
    key: { title, brief, magnified: "", ticks, shades },
  };
}
