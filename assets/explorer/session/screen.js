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
 */

/** @type {Record<string, (session: Session) => Column>} By the kind of the run's examples. */
const COLUMNS = { node: createNodeColumn, graph: createGraphColumn };

/** Fill the session's element with the explorer's parts.
 * @param {Session} session @param {any} vis */
export function createScreen(session, vis) {
  const { run, element, records } = session;
  const finding = make("div", { className: "sg-finding", role: "status" });
  const detail = make("div", "sg-detail sg-muted");
  const problem = problemLine();
  const note = make("span", { className: "sg-muted", title: run.credit ?? "" });
  const toolbar = createToolbar(session);
  const column = COLUMNS[run.examples.kind](session);
  const stageElement = make("div");
  const stage = createStage(stageElement, vis, column);
  fill(
    element,
    make("div", "sg-opening", finding, detail),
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
  }

  /** Show a problem above the picture, or with "" none.
   * @param {string} words */
  function say(words) {
    problem.textContent = words;
  }

  return { draw, say, light: stage.light, focusSearch: toolbar.focusSearch, remove: stage.remove };
}
