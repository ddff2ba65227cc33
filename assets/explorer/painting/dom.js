// Small helpers for the page. Users' words only ever become text, never markup.
/** @import { Run } from "../types.js" */

/** @typedef {Node | string | false | null | undefined | 0} Child Those that are falsy drop out. */

/** Replace an element's children, and return it.
 * @template {HTMLElement} T @param {T} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/** Make an element.
 * @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag
 * @param {string | Record<string, any>} [properties] Its class, or any of its properties.
 * @param {Child[]} children */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return children.length ? fill(element, ...children) : element;
}

/** Make a button.
 * @param {string} text @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, any>} [properties] */
export function button(text, onclick, properties = {}) {
  return make("button", { type: "button", onclick, ...properties }, text);
}

/** Make a button whose second press undoes its first. A double click counts as one press.
 * @param {string} text @param {() => unknown} toggle @param {Record<string, any>} [properties] */
export function toggleButton(text, toggle, properties) {
  const element = make("button", { type: "button", ...properties }, text);
  element.onclick = ({ detail: clickCount }) => {
    if (clickCount < 2) toggle();
  };
  return element;
}

/** Make a line for a problem, which shows only while it has text. */
export function problemLine() {
  return make("div", { className: "sg-problem", role: "alert" });
}

/** Make a paragraph in quiet text, or nothing if there are no words.
 * @param {string} words */
export function remark(words) {
  return words && make("p", "sg-muted", words);
}

/** Return the room that an element has, and its font.
 * @param {HTMLElement} element */
export function roomIn(element) {
  const { fontSize, fontFamily } = getComputedStyle(element);
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    text: parseFloat(fontSize),
    face: fontFamily,
  };
}

/** @typedef {ReturnType<typeof roomIn>} Room */

/** @type {WeakMap<Element, boolean>} Asking for a style makes the browser work out all of them. */
const isDark = new WeakMap();

/** Return the light or the dark theme, by the colour of the element's text.
 * @param {Element} element @param {Run} run */
export function themeOf(element, { themes }) {
  if (!isDark.has(element)) {
    const red = Number(getComputedStyle(element).color.match(/[\d.]+/)?.[0]);
    isDark.set(element, red > 128);
  }
  return isDark.get(element) ? themes.dark : themes.light;
}

/** Call back whenever the element changes its size or its theme. Return a function that stops it.
 * @param {HTMLElement} element @param {() => void} redraw */
export function watch(element, redraw) {
  const sizeNow = () => `${element.clientWidth} ${element.clientHeight}`;
  let size = sizeNow();
  const observer = new ResizeObserver(() => {
    if (size === sizeNow()) return;
    size = sizeNow();
    redraw();
  });
  observer.observe(element);
  // explorer.css gives the element's colour a transition, so that a new theme sends an event.
  element.ontransitionend = ({ target }) => {
    if (target !== element) return;
    isDark.delete(element);
    redraw();
  };
  return () => observer.disconnect();
}
