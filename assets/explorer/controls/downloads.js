// The buttons that save what the explorer shows. Only the app has them, as Python makes the files.
/** @import { Session } from "../session/explorer.js" */
/** @import { Control } from "./choices.js" */
import { button, make } from "../painting/dom.js";
import { queryOf } from "../view/query.js";

const FORMATS = {
  svg: "SVG",
  png: "PNG",
  pdf: "PDF",
  graphml: "GraphML",
  csv: "CSV",
  tex: "LaTeX",
};

/** Make a button for each format.
 * @param {Session} session @returns {Control} */
export function createDownloads(session) {
  const { run, host } = session;
  const withTitle = make("input", { type: "checkbox", checked: true });

  /** Save the view as a file with this ending.
   * @param {string} kind */
  function download(kind) {
    const view = session.view();
    const href = host.fileUrl?.({ ...queryOf(view), kind, title: `${withTitle.checked}` });
    make("a", { href, download: `${run.examples.fileName(view)}.${kind}` }).click();
  }

  const buttons = Object.entries(FORMATS).map(([kind, label]) =>
    button(label, () => download(kind), { value: kind }),
  );
  const element = make(
    "div",
    { hidden: !host.fileUrl },
    make("b", {}, "Download"),
    make("div", "sg-wrap", ...buttons),
    make("label", {}, withTitle, " With title"),
  );
  return {
    element,
    update(view) {
      const kinds = run.examples.fileKinds(view);
      for (const format of buttons) format.disabled = !kinds.includes(format.value);
    },
  };
}
