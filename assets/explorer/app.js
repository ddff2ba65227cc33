// What starts in the app: the component of supergat/app/components.py, which is a chart, a figure
// or the explorer.
import { createServedExplorer } from "./hosts/server.js";
import { readView, watchAddress, writeColour } from "./hosts/streamlit.js";
import { createChart } from "./painting/chart.js";
import { createFigure } from "./painting/figure.js";
import { visNetwork } from "./painting/libraries.js";

/**
 * @typedef {{ show: (content: any) => unknown, remove: () => unknown }} Keeper
 * @typedef {{ kind: string, content: string, height: string, clickable: boolean }} ComponentData
 * @typedef {{ data: ComponentData, parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: any) => void }} Component
 */

/** @type {WeakMap<Element, Keeper>} */
const keepers = new WeakMap();

/** Start to keep one kind of content in an element.
 * @param {string} kind @param {HTMLElement} element @param {(value: any) => void} onPick
 * @returns {Keeper} */
function createKeeper(kind, element, onPick) {
  if (kind === "chart") return createChart(element, { onPick });
  if (kind === "explorer") return createServedExplorer(element);
  // A slide's words are about its own colours. Any other figure is for a glance.
  if (element.closest(".st-key-slide")) return createFigure(element, { pick: onPick });
  const glance = { readColour: () => readView().colour, writeColour };
  return createFigure(element, { pick: onPick, glance });
}

/** Show a component's data, in place if it has shown any before. Return a function that ends it.
 * @param {Component} component */
function mount({ data, parentElement, setTriggerValue }) {
  const element = /** @type {HTMLElement} */ (parentElement.querySelector(".sg-figure"));
  element.style.height = data.height;
  element.dataset.clickable = `${data.clickable}`;

  /** Report a click, if the latest data asks for clicks.
   * @param {any} value */
  function onPick(value) {
    if (element.dataset.clickable === "true") setTriggerValue("picked", { value });
  }

  const keeper = keepers.get(element) ?? createKeeper(data.kind, element, onPick);
  keepers.set(element, keeper);
  keeper.show(JSON.parse(data.content));
  return () => {
    keepers.delete(element);
    keeper.remove();
  };
}

/** Prepare the page, and return the component. */
export function start() {
  watchAddress();
  visNetwork(); // it loads while the server prepares the page
  return mount;
}
