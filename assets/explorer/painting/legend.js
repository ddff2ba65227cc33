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

/** Make a colour bar with its title and ticks.
 * @param {ScaleKey} scale */
function colourBar({ title, magnified, shades, ticks }) {
  return make(
    "div",
    "sg-scale",
    make("div", {}, title, magnified && make("span", "sg-magnified", magnified)),
    make("div", { className: "sg-bar", style: `background: linear-gradient(90deg, ${shades})` }),
    make("div", "sg-ticks", ...ticks.map((tick) => make("span", {}, tick))),
  );
}

/** Make a legend's parts: its colour bars, and then its swatches above its keys.
 * @param {Legend} legend */
export function legendParts({ scale, second, swatches, keys }) {
  const dots = make(
    "div",
    {},
    ...swatches.map(([name, fill, border]) => swatch(name, fill, border)),
  );
  const signs = make("div", "sg-muted", ...keys.map((key) => make("span", {}, key)));
  return [
    scale && colourBar(scale),
    second && colourBar(second),
    make("div", "sg-keys", dots, signs),
  ];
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
