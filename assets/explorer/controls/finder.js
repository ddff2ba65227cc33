// The toolbar's search box, which opens a node, a graph or a new molecule.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { drawingsKey } from "../view/keys.js";
import { both, pairOf } from "../view/view.js";
import { leftOut } from "../words/names.js";
import { searchBox } from "./search-box.js";

/** Show a new molecule, or return why it cannot be shown.
 * @param {Session} session @param {string} smiles */
function openTyped(session, smiles) {
  const view = session.view();
  if (!both(view, "weights")) return leftOut(pairOf(view), "weights", "new molecules");
  return session.change({ smiles, ...session.run.examples.onFinding(view) }, { quiet: true });
}

/** Ask for methane, so that the server has its training fingerprints before a molecule is typed.
 * @param {Session} session */
function prepareServer(session) {
  const view = session.view();
  if (both(view, "weights")) session.fetch([drawingsKey({ ...view, smiles: "C" })]).catch(() => {});
}

/** Make the box.
 * @param {Session} session */
export function createFinder(session) {
  const { run, host } = session;
  const { unit, takeSmiles, onFinding } = run.examples;
  const { element, input } = searchBox(
    run,
    `Find a ${unit}`,
    (node) => session.change({ node, ...onFinding(session.view()) }, { quiet: true }),
    takeSmiles ? (smiles) => openTyped(session, smiles) : undefined,
  );
  if (takeSmiles && host.isApp) {
    input.placeholder = "Name or new SMILES";
    input.addEventListener("focus", () => prepareServer(session), { once: true });
  }
  let shownSmiles = "";

  /** Put the view's new molecule into the box, as after Back, unless something else is being typed.
   * @param {View} view */
  function update({ smiles }) {
    if (smiles === shownSmiles) return;
    const isBeingEdited = document.activeElement === input && input.value.trim() !== shownSmiles;
    if (!isBeingEdited) input.value = smiles;
    shownSmiles = smiles;
  }

  return { element, update, focus: () => input.focus() };
}
