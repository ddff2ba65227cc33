// The sentences about a new molecule, which a viewer types as a SMILES.
/** @import { Pooled } from "../numbers/pooling.js" */
import { factsOf } from "../view/run.js";
import { clipped, counted, fixed } from "./format.js";
import { nameOf } from "./names.js";

export const NEEDS_THE_APP = "New molecules need the app, since only it has the models' weights.";

/** Name the training molecule that is most like a new one. Return "" for any other graph.
 * @param {Pooled} pooling */
export function similarWords({ view: { run }, similar }) {
  if (!similar) return "";
  const { number, similarity } = similar;
  const label = run.task.labelWords(factsOf(run, number).label);
  const tanimoto = `Tanimoto similarity ${fixed(similarity, 2)}`;
  return `The most similar training molecule is ${nameOf(run, number)} (${label}; ${tanimoto}).`;
}

/** Return a plain sentence on what the models predict for a new molecule, and the facts behind it.
 * @param {Pooled} pooling */
export function describeTyped(pooling) {
  const { view, graph, sides } = pooling;
  const guesses = sides.toReversed().map(({ model, record }, place) => {
    const guess = view.run.task.guessName(Number(record.predicted?.[0]));
    return `${model.title} ${place ? "" : "predicts "}${guess}`;
  });
  return [
    `For the new molecule ${clipped(view.smiles, 30)}, ${guesses.join(" and ")}.`,
    `${counted(graph.nodes.length, "atom")}. ${similarWords(pooling)}`,
  ];
}

/** Return a new molecule's SMILES as a file's name.
 * @param {string} smiles */
export function typedInFile(smiles) {
  return `new-${smiles.slice(0, 60).replace(/[^\w()=+-]/g, "_")}`;
}
