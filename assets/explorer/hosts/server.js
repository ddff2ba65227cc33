// The explorer in the app, whose records come from supergat/app/explorer_routes.py.
/** @import { Query } from "../types.js" */
/** @import { Host } from "../session/explorer.js" */
import { fill, make } from "../painting/dom.js";
import { createExplorer } from "../session/explorer.js";
import { unpacked } from "./packing.js";
import { readView, writeView } from "./streamlit.js";

/** Make an error that the explorer shows as it is.
 * @param {string} words */
function refusal(words) {
  return Object.assign(new Error(words), { name: "Refusal" });
}

/** Ask the server for a record.
 * @param {string} url */
async function ask(url, method = "GET") {
  const response = await fetch(url, { method }).catch(() => null);
  if (!response) throw refusal("The server does not answer.");
  if (!response.ok) throw refusal(await response.text());
  return unpacked(await response.arrayBuffer());
}

/** Return the server as the host of one run.
 * @param {string} run Its id. @returns {Host} */
function serverHost(run) {
  /** Return the address of one of the server's routes.
   * @param {string} route @param {Query} query */
  function urlOf(route, query) {
    return `explorer/${route}?${new URLSearchParams({ ...query, run })}`;
  }
  return {
    isApp: true,
    has: () => true,
    load: (key) => ask(urlOf("record", { key })),
    read: readView,
    write: writeView,
    fileUrl: (query) => urlOf("file", query),
    bookmark: (query, note) =>
      ask(urlOf("bookmark", note === null ? query : { ...query, note }), "PUT"),
  };
}

/** Run the explorer on one run. Return a function that stops it.
 * @param {HTMLElement} element @param {string} run */
function serve(element, run) {
  const page = location.pathname;
  const started = createExplorer(element, serverHost(run)).catch((error) => {
    if (error.name !== "Refusal") throw error;
    fill(element, make("div", "sg-problem", error.message));
  });

  /** Follow a real Back or Forward that stays on this page and run.
   * @param {Event} event */
  async function follow({ isTrusted }) {
    if (!isTrusted || location.pathname !== page || readView().run !== run) return;
    const explorer = await started;
    explorer?.follow();
  }

  addEventListener("popstate", follow);
  return async () => {
    removeEventListener("popstate", follow);
    const explorer = await started;
    explorer?.remove();
  };
}

/** Keep the explorer in an element. It starts afresh for another run.
 * @param {HTMLElement} element */
export function createServedExplorer(element) {
  let shownRun = "";
  let stop = () => {};
  return {
    /** Open a run by its id.
     * @param {string} run */
    show(run) {
      if (run === shownRun) return;
      stop();
      const inner = make("div");
      fill(element, inner);
      shownRun = run;
      stop = serve(inner, run);
    },
    remove: () => stop(),
  };
}
