// What starts in a file of its own: the explorer, which may follow a report's sections.
import { fileHost, scriptUrl } from "./hosts/file.js";
import { createChart } from "./painting/chart.js";
import { make } from "./painting/dom.js";
import { createFigure } from "./painting/figure.js";
import { libraries } from "./painting/libraries.js";
import { createExplorer } from "./session/explorer.js";

/** Return the page's element with this id.
 * @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Add a section to the report. Its texts are HTML, which Python has escaped.
 * @param {any} section */
function addSection({ heading, words, caption, about, chart, figure }) {
  const picture = make("div", { className: "sg-figure", hidden: !chart && !figure });
  byId("sections").append(
    make("h2", { innerHTML: heading }),
    make("div", { className: "words", innerHTML: words }),
    picture,
    make("div", { className: "caption", innerHTML: caption }),
    make("div", { className: "about", innerHTML: about }),
  );
  if (chart) createChart(picture, { canSave: true }).show(chart);
  if (figure) createFigure(picture).show(figure);
}

/** Draw the page from the data that it holds. */
export async function start() {
  const { query, contents, sections } = JSON.parse(byId("data").textContent ?? "");
  libraries.url = (file) => scriptUrl(contents[file]);
  const host = fileHost(contents, query, () => explorer.follow());
  const explorer = await createExplorer(byId("explorer"), host);
  addEventListener("popstate", explorer.follow);
  sections.forEach(addSection);
  if (sections.length && location.hash) byId("explorer").scrollIntoView();
}
