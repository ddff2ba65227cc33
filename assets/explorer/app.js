// The Streamlit component of supergat/app/components.py: a chart, a figure or the explorer.
/** @import { Query } from "./types.js" */
import { createChart } from "./chart.js";
import { make } from "./dom.js";
import { createExplorer } from "./explorer.js";
import { visNetwork } from "./libraries.js";
import { unpacked } from "./packing.js";
import { createFigure } from "./stage.js";
import { watchAddress, writeView } from "./streamlit.js";

/** @type {WeakMap<Element, { show: (content: any) => unknown, remove: () => unknown }>} */
const mounted = new WeakMap();

/** @param {HTMLElement} element @param {string} run */
function serveExplorer(element, run) {
  const [page, read] = [location.pathname, () => Object.fromEntries(new URLSearchParams(location.search))];
  const url = (/** @type {string} */ what, /** @type {Query} */ query) =>
    `explorer/${what}?${new URLSearchParams({ ...query, run })}`;
  const refusal = (/** @type {string} */ words) => Object.assign(new Error(words), { name: "Refusal" });
  /** @param {string} address */
  async function ask(address, method = "GET") {
    const response = await fetch(address, { method }).catch(() =>
      Promise.reject(refusal("The server does not answer.")),
    );
    if (!response.ok) throw refusal(await response.text());
    return unpacked(await response.arrayBuffer());
  }
  const explorer = createExplorer(element, {
    has: () => true,
    load: (key) => ask(url("record", { key })),
    read,
    write: writeView,
    file: (query) => url("file", query),
    bookmark: (query, note) => ask(url("bookmark", note === null ? query : { ...query, note }), "PUT"),
  }).catch((error) => {
    if (error.name !== "Refusal") throw error;
    element.replaceChildren(make("div", "sg-problem", error.message));
  });
  const follow = (/** @type {Event} */ { isTrusted }) =>
    isTrusted && location.pathname === page && read().run === run && explorer.then((own) => own?.follow());
  addEventListener("popstate", follow);
  return () => (removeEventListener("popstate", follow), explorer.then((own) => own?.remove()));
}

/** It starts afresh for another run. @param {HTMLElement} element */
function createRunExplorer(element) {
  let [shown, stop] = ["", () => {}];
  const show = (/** @type {string} */ run) => {
    if (run === shown) return;
    stop();
    element.replaceChildren(make("div"));
    [shown, stop] = [run, serveExplorer(/** @type {HTMLElement} */ (element.firstChild), run)];
  };
  return { show, remove: () => stop() };
}

/** @param {{ data: { kind: string, content: string, height: string, clickable: boolean }, parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: any) => void }} component */
function mount({ data, parentElement, setTriggerValue }) {
  const element = /** @type {HTMLElement} */ (parentElement.querySelector(".sg-figure"));
  element.style.height = data.height;
  element.dataset.clickable = `${data.clickable}`;
  const onPick = (/** @type {any} */ value) =>
    element.dataset.clickable === "true" && setTriggerValue("picked", { value });
  const create = { chart: () => createChart(element, { onPick }), figure: () => createFigure(element, onPick) }[
    data.kind
  ];
  const own = mounted.get(element) ?? create?.() ?? createRunExplorer(element);
  mounted.set(element, own);
  own.show(JSON.parse(data.content));
  return () => (mounted.delete(element), own.remove());
}

/** Runs before Streamlit does, so vis-network loads while the server prepares the page. */
export function start() {
  watchAddress();
  visNetwork();
  return mount;
}
