// The explorer in a file of its own, which may be a report or a notebook's frame. See explorer/page.py.
/** @import { Query } from "./types.js" */
import { createChart } from "./chart.js";
import { make } from "./dom.js";
import { createExplorer } from "./explorer.js";
import { libraries } from "./libraries.js";
import { inflated, unpacked } from "./packing.js";
import { createFigure } from "./stage.js";

/** @param {string} text */
function decoded(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
  return bytes;
}

/** Python has escaped a section's texts. @param {any} section */
function addSection({ heading, words, caption, about, chart, figure }) {
  const element = make("div", { className: "sg-figure", hidden: !chart && !figure });
  const texts = Object.entries({ words, caption, about }).map(([className, innerHTML]) =>
    make("div", { className, innerHTML }),
  );
  document.getElementById("sections")?.append(make("h2", { innerHTML: heading }), texts[0], element, ...texts.slice(1));
  if (chart) createChart(element, { canSave: true }).show(chart);
  if (figure) createFigure(element).show(figure);
}

export async function start() {
  const { query, contents, sections } = JSON.parse(document.getElementById("data")?.textContent ?? "");
  libraries.url = async (name) =>
    URL.createObjectURL(
      new Blob([await inflated(decoded(contents[name])).blob()], { type: "text/javascript;charset=utf-8" }),
    );
  /** @type {Query[] | null} A notebook's frame has no address of its own, so it keeps a trail. */
  const trail = location.protocol === "about:" ? [query] : null;
  const inAddress = () =>
    location.hash.length > 1 ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : query;
  const explorer = await createExplorer(/** @type {HTMLElement} */ (document.getElementById("explorer")), {
    has: (key) => key in contents,
    load: (key) => unpacked(decoded(contents[key])),
    read: () => trail?.at(-1) ?? inAddress(),
    write(next, replace) {
      if (trail) trail.splice(trail.length - Number(replace), 1, next);
      else history[replace ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(next)}`);
    },
    back: trail ? () => trail.length > 1 && trail.pop() && explorer.follow() : undefined,
  });
  addEventListener("popstate", explorer.follow);
  sections.forEach(addSection);
  if (sections.length && location.hash) document.getElementById("explorer")?.scrollIntoView();
}
