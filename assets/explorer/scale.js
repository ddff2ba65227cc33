// How a number becomes a shade and a width. Scales have a least range, so that flat attention looks flat.
/** @import { Theme } from "./types.js" */

const MOST_MAGNIFIED = 1000; // beyond this, float32's rounding would start to show
const MOST_RATIO = 8; // or one α near zero would wash out all the others

/** @typedef {{ title: string, centre: number, least: number, unit: string, log?: boolean }} Kind */
export const RATIO = { title: "α, as a multiple of an even share", centre: 1, least: 1, unit: "×", log: true };
export const SHARE = { ...RATIO, title: "Pooling weight, in even shares" };
export const GATE = { title: "Pooling weight: a gate", centre: 0, least: 1, unit: "" };
const PROBABILITY = { title: "φ, the model's belief in an edge", centre: 0.5, least: 0.5, unit: "" };
const DIFFERENCE = { title: "α minus the other's, in even shares", centre: 0, least: 0.5, unit: "×" };
/** @type {Record<string, Kind>} */
export const SCALES = { alpha: RATIO, phi: PROBABILITY, both: PROBABILITY, difference: DIFFERENCE };

export const clip = (/** @type {number} */ x, /** @type {number} */ low, /** @type {number} */ high) =>
  Math.min(Math.max(x, low), high);

/** @param {string[]} shades @param {number} position From -1 to 1. */
function shadeAt(shades, position) {
  const [from, to] = [shades[1], shades[position < 0 ? 0 : 2]];
  const channel = (/** @type {number} */ at) => {
    const [start, end] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(start + (end - start) * Math.abs(position))
      .toString(16)
      .padStart(2, "0");
  };
  return `#${[1, 3, 5].map(channel).join("")}`;
}

/** Shades that cover these values. On a log scale, distances count in doublings.
 * @param {Kind} kind @param {number[]} values @param {Theme} theme @param {boolean} magnify */
export function scaleOf({ title, centre, least, unit, log }, values, { shades }, magnify, fixed = false) {
  const offset = (/** @type {number} */ x) => (log ? Math.log2(Math.max(x, 1e-9) / centre) : x - centre);
  const furthest = values.reduce((most, x) => (Number.isNaN(x) ? most : Math.max(most, Math.abs(offset(x)))), 0);
  let reach = Math.max(least, furthest);
  if (fixed) reach = least;
  else if (magnify && furthest < least) reach = Math.max(furthest, least / MOST_MAGNIFIED);
  else if (log) reach = Math.log2(Math.min(Math.ceil(2 ** reach - 1e-9), MOST_RATIO));
  const digits = Math.max(log && reach >= 3 ? 3 : 2, 1 - Math.floor(Math.log10(reach / 2)));
  const ticks = [-reach, 0, reach].map((x, end) => {
    const value = Number((log ? centre * 2 ** x : centre + x).toFixed(digits));
    return `${furthest > reach + 1e-9 ? ["≤ ", "", "≥ "][end] : ""}${value}${unit}`.replace("-", "−");
  });
  const factor = least / reach;
  const magnified = factor < 1.05 ? "" : `magnified ${factor.toFixed(factor < 9.95 ? 1 : 0)}×`;
  const position = (/** @type {number} */ x) => clip(offset(x) / reach, -1, 1);
  // In steps that the eye cannot tell apart, and that a map can draw together.
  const steps = Array.from({ length: 65 }, (_, n) => shadeAt(shades, n / 32 - 1));
  const colour = (/** @type {number} */ x) => steps[Math.round(32 + 32 * position(x))] ?? shades[1];
  return { position, colour, key: { title, magnified, ticks, shades } };
}

/** The width that α = 1 would have: every link of both panels is α times this. An even share keeps its width
 * from model to model, unless the strongest link would be too wide.
 * @param {number} strongest @param {number} sources @param {number} drawn @param {number} text
 * @param {boolean} twoHops Whose links are short, and pass between names. */
export function widthOfAllAttention(strongest, sources, drawn, text, twoHops) {
  const even = clip(70 / drawn, 1.6, 4.5);
  return Math.min(even * sources, (twoHops ? 9 : 20) / (strongest || 1)) * (text / 14);
}
