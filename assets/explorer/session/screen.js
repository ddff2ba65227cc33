// The explorer's parts on the page: the finding, the toolbar, the picture and the column beside it.
/** @import { Picture, View } from "../types.js" */
/** @import { Session } from "./explorer.js" */
import { createGraphColumn } from "../columns/graphs.js";
import { createNodeColumn } from "../columns/nodes.js";
import { createToolbar } from "../controls/toolbar.js";
import { fill, make, problemLine, themeOf } from "../painting/dom.js";
import { createStage } from "../painting/stage.js";
import { applying } from "../words/format.js";

/**
 * @typedef {object} Column What stands beside the picture.
 * @property {HTMLElement} element
 * @property {(view: View, picture: Picture) => void} show
 * @property {(node: number | null) => void} light
 * @property {Session["pick"]} [pick] What a click in the picture does.
 * @property {Session["settle"]} [settle] What follows when a large map has come to rest.
 */

/** @type {Record<string, (session: Session) => Column>} By the kind of the run's examples. */
const COLUMNS = { node: createNodeColumn, graph: createGraphColumn };

/** Set the opening's words in the largest of its sizes that fits.
 * Its height is fixed, or a longer sentence would push the controls from under the pointer.
 * @param {HTMLElement} opening */
function fitWords(opening) {
  for (const size of ["large", "medium", "small"]) {
    opening.dataset.size = size;
    if (opening.scrollHeight <= opening.clientHeight) return;
  }
}

/** Fill the session's element with the explorer's parts.
 * @param {Session} session @param {any} vis */
export function createScreen(session, vis) {
  const { run, element, records } = session;
  const finding = make("div", { className: "sg-finding", role: "status" });
  const detail = make("div", "sg-detail sg-muted");
  const opening = make("div", "sg-opening", finding, " ", detail);
  const problem = problemLine();
  const note = make("span", { className: "sg-muted", title: run.credit ?? "" });
  const toolbar = createToolbar(session);
  const column = COLUMNS[run.examples.kind](session);
  const stageElement = make("div");
  const stage = createStage(stageElement, vis, column);
  fill(
    element,
    opening,
    toolbar.element,
    make("div", "sg-main", problem, stageElement, make("div", "sg-note", toolbar.reset, note)),
    column.element,
  );
  element.classList.add("sg-explorer");

  /** Draw a view whose records are loaded. Texts come first, so that the page is laid out once.
   * @param {View} view @param {boolean} moving */
  function draw(view, moving) {
    const picture = run.examples.picture(
      view,
      records,
      { allClasses: true },
      themeOf(element, run),
    );
    toolbar.update(view);
    [finding.textContent, detail.textContent] = picture.finding();
    note.textContent = applying([...picture.notes(), run.note]).join(" ");
    column.show(view, picture);
    stage.show(picture, moving);
    fitWords(opening);
  }

  /** Show a problem above the picture, or with "" none.
   * @param {string} words */
  function say(words) {
    problem.textContent = words;
  }

  return { draw, say, light: stage.light, focusSearch: toolbar.focusSearch, remove: stage.remove };
}
