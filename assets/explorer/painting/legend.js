// Legends and tips.
/** @import { Legend, ScaleKey } from "../types.js" */
import { make } from "./dom.js";

/** Make a name with a dot of its colour before it.
 * @param {string} name @param {string} fill */
export function swatch(name, fill, border = fill) {
  return make(
    "span",
    { className: "sg-swatch", style: `--fill: ${fill}; --border: ${border}` },
    name,
  );
}

/** Make a scale's strip of colours.
 * @param {ScaleKey} scale */
function strip({ shades }) {
  return make("div", {
    className: "sg-bar",
    style: `background: linear-gradient(90deg, ${shades})`,
  });
}

/** Make the tag that says how much a scale is magnified, if it is.
 * @param {ScaleKey} scale */
function magnifiedTag({ magnified }) {
  return magnified && make("span", "sg-magnified", magnified);
}

/** Make a colour bar, with its title above it and its ticks below.
 * @param {ScaleKey} scale */
export function colourBar(scale) {
  const ticks = make("div", "sg-ticks", ...scale.ticks.map((tick) => make("span", {}, tick)));
  return make(
    "div",
    "sg-scale",
    make("div", {}, scale.title, magnifiedTag(scale)),
    strip(scale),
    ticks,
  );
}

/** Make a colour bar that stands in a line, between its end values.
 * @param {ScaleKey} scale */
function inlineColourBar(scale) {
  const [before, after] = scale.brief;
  const [low, , high] = scale.ticks;
  const bar = make("div", "sg-ticks sg-muted", low, strip(scale), `${high} ${after}`);
  return make(
    "div",
    { className: "sg-scale", title: scale.title },
    before,
    bar,
    magnifiedTag(scale),
  );
}

/** Return a legend's scales.
 * @param {Legend} legend */
function scalesOf({ scale, otherScales = [] }) {
  return scale ? [scale, ...otherScales] : otherScales;
}

/** Make a legend's parts: its colour bars, and then its swatches above its keys.
 * @param {Legend} legend */
export function legendParts(legend) {
  const dots = legend.swatches.map(([name, fill, border]) => swatch(name, fill, border));
  const signs = legend.keys.map((key) => make("span", {}, key));
  const keys = make("div", "sg-keys", make("div", {}, ...dots), make("div", "sg-muted", ...signs));
  return [...scalesOf(legend).map(colourBar), keys];
}

/** Make the parts of a legend of one line. What does not fit is cut, and is in its tooltip.
 * @param {Legend} legend */
export function briefLegendParts(legend) {
  const dots = legend.swatches.map(([name, fill, border]) => swatch(name, fill, border));
  const signs = legend.keys.map((key) => make("span", {}, key));
  const title = [...legend.keys, ...legend.swatches.map(([name]) => name)].join(", ");
  const keys = make("div", { className: "sg-keys sg-muted", title }, ...signs, ...dots);
  return [...scalesOf(legend).map(inlineColourBar), keys];
}

/** Make a tip, which is hidden until it has lines. */
export function makeTip() {
  return make("div", { className: "sg-tip", hidden: true });
}

/** Show lines in a tip: beside the pointer if there is an event, and else in the picture's corner.
 * @param {HTMLElement} tip @param {string[]} lines @param {MouseEvent} [event] */
export function showTip(tip, lines, event) {
  tip.hidden = !lines.length;
  tip.textContent = lines.join("\n");
  tip.classList.toggle("sg-docked", !event);
  if (!event || tip.hidden) return;
  const furthestLeft = innerWidth - tip.offsetWidth - 4;
  const isLow = event.clientY > innerHeight / 2;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, furthestLeft))}px`;
  tip.style.top = `${isLow ? event.clientY - tip.offsetHeight - 14 : event.clientY + 20}px`;
}
