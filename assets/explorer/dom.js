// Small helpers for the page. Users' words only ever become text, never markup.
/** @import { Label, Legend, Run } from "./types.js" */

/** @typedef {Node | string | false | null | undefined | 0} Child */

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string | Record<string, any>} [properties] A class, or properties. @param {Child[]} children */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(
    document.createElement(tag),
    typeof properties === "string" ? { className: properties } : properties,
  );
  return fill(/** @type {HTMLElementTagNameMap[Tag]} */ (element), ...children);
}

/** @template {HTMLElement} T @param {T} element @param {Child[]} children */
export function fill(element, ...children) {
  if (children.length) element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/** @param {string} text @param {() => void} onclick @param {Record<string, any>} [more] */
export const button = (text, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, text);

/** @param {string} name @param {string} fill @param {string} [border] */
export const swatch = (name, fill, border = fill) =>
  make("span", { className: "sg-swatch", style: `--fill: ${fill}; --border: ${border}` }, name);

/** @param {Legend} legend */
export function legendParts({ scale: first, second, swatches, keys }) {
  return [
    ...[first, second].map(
      (scale) =>
        scale &&
        make(
          "div",
          "sg-scale",
          make("div", {}, scale.title, scale.magnified && make("span", "sg-magnified", scale.magnified)),
          make("div", { className: "sg-bar", style: `background: linear-gradient(90deg, ${scale.shades})` }),
          make("div", "sg-ticks", ...scale.ticks.map((tick) => make("span", {}, tick))),
        ),
    ),
    make(
      "div",
      "sg-keys",
      make("div", {}, ...swatches.map(([name, inside, border]) => swatch(name, inside, border))),
      make("div", "sg-muted", ...keys.map((key) => make("span", {}, key))),
    ),
  ];
}

/** @type {WeakMap<Element, boolean>} Asking for a style makes the browser work out all of them first. */
const isDark = new WeakMap();

/** Light or dark, as the text around the element is. @param {Element} element @param {Run} run */
export function themeOf(element, { themes }) {
  if (!isDark.has(element)) isDark.set(element, Number(getComputedStyle(element).color.match(/[\d.]+/)?.[0]) > 128);
  return isDark.get(element) ? themes.dark : themes.light;
}

/** Calls back when the element changes its size or its theme, until the result is called.
 * @param {HTMLElement} element @param {() => void} redraw */
export function watch(element, redraw) {
  let size = `${element.clientWidth} ${element.clientHeight}`;
  const observer = new ResizeObserver(
    () => size !== (size = `${element.clientWidth} ${element.clientHeight}`) && redraw(),
  );
  observer.observe(element);
  element.ontransitionend = ({ target }) => {
    // of its colour; see explorer.css
    if (target !== element) return;
    isDark.delete(element);
    redraw();
  };
  return () => observer.disconnect();
}

/** Lines of text, beside the pointer if there is an event. @param {HTMLElement} tip @param {string[]} lines @param {MouseEvent} [event] */
export function showTip(tip, lines, event) {
  tip.hidden = !lines.length;
  tip.textContent = lines.join("\n");
  tip.classList.toggle("sg-docked", !event);
  if (!event || tip.hidden) return;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${event.clientY + (event.clientY > innerHeight / 2 ? -tip.offsetHeight - 14 : 20)}px`;
}

/** @param {CanvasRenderingContext2D} context @param {(Label & { opacity?: number })[]} labels @param {string} face */
export function writeLabels(context, labels, face) {
  let font = ""; // changing it is slow, so like labels go together
  for (const { text, x, y, size, bold, align, colour, width, halo, opacity = 1 } of labels.toSorted(
    (a, b) => a.size - b.size,
  )) {
    if (font !== (font = `${bold ? 700 : 400} ${size.toFixed(1)}px ${face}`)) context.font = font;
    Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: colour, globalAlpha: opacity });
    if (halo)
      Object.assign(context, { strokeStyle: halo, lineWidth: 4, lineJoin: "round" }).strokeText(
        text,
        x,
        y + 0.5,
        width,
      );
    context.fillText(text, x, y + 0.5, width); // a wider font is narrowed to the room that the layout left
  }
  context.globalAlpha = 1;
}
