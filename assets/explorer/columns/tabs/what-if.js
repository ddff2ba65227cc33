// The What if tab: cutting and adding edges, and what the models then predict.
/** @import { Model, View } from "../../types.js" */
/** @import { Neighbourhood } from "../../numbers/neighbourhood.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Tab } from "./parts.js" */
import { searchBox } from "../../controls/search-box.js";
import { make, problemLine, remark, toggleButton } from "../../painting/dom.js";
import { both, pairOf } from "../../view/view.js";
import { leftOut } from "../../words/names.js";
import { chosenRow, createLinkChoice, predictionOf } from "./parts.js";

/** Cut the edge between two nodes, or add it, or undo either. Return a refusal, or "".
 * @param {Session} session @param {number} source @param {number} target */
async function toggleEdge(session, source, target) {
  const ends = [source, target].sort((a, b) => a - b);
  const before = session.view().edits;
  const others = before.filter((edit) => `${edit}` !== `${ends}`);
  const edits = others.length < before.length ? others : [...before, ends];
  const { mostEdits } = session.run;
  if (edits.length > mostEdits) return `At most ${mostEdits} edges can be changed at once.`;
  return session.change({ edits, edge: [source, target] }, { quiet: true });
}

/** Make the sentence on what the changed edges do to a model's predictions.
 * @param {Session} session @param {View} view @param {Model} model */
function outcomeOf(session, view, model) {
  const before = predictionOf(session, { ...view, edits: [] }, model);
  const after = predictionOf(session, view, model);
  return make(
    "p",
    {},
    make("b", {}, model.title),
    ` predicted ${before.words}, and now ${after.words}.`,
    ` In the whole graph, ${view.run.task.changedWords(after.changed)}.`,
  );
}

/** Make the What if tab.
 * @param {Session} session @returns {Tab} */
export function createWhatIfTab(session) {
  /** @type {Neighbourhood} */
  let shown;
  const linkChoice = createLinkChoice(session);
  const problem = problemLine();
  const chosenLink = () => shown.sides[0].links[chosenRow(shown)];
  const toggle = toggleButton("", async () => {
    const { source, target } = chosenLink();
    problem.textContent = await toggleEdge(session, source, target);
  });
  const adder = searchBox(session.run, "Add an edge from this node to", (other) => {
    const isHeard = other === shown.centre || shown.heard.includes(other);
    if (isHeard) return "This node listens to that one already.";
    return toggleEdge(session, other, shown.centre);
  });

  return (around) => {
    shown = around;
    const { view } = around;
    if (!both(view, "weights")) return [remark(leftOut(pairOf(view), "weights", "changed edges"))];
    const outcomes = view.edits.length
      ? pairOf(view).map((model) => outcomeOf(session, view, model))
      : [];
    if (!session.host.isApp) {
      return [
        ...outcomes,
        remark("Changing edges needs the models' weights, which only the app has."),
      ];
    }
    const { source, target, repeats } = chosenLink();
    toggle.textContent = repeats ? "Cut this edge" : "Add this edge";
    toggle.disabled = source === target;
    problem.textContent = "";
    return [
      linkChoice(around),
      toggle,
      problem,
      adder.element,
      ...outcomes,
      remark("The trained models run again on the changed graph. Nothing is retrained."),
    ];
  };
}
