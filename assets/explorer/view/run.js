// Looking things up in a run and its records.
/** @import { Model, Numbers, Run } from "../types.js" */

/** Return whether a model has an ability, such as "attention" or "weights".
 * @param {Model} model @param {string} ability */
export function has(model, ability) {
  return !model.missing[ability];
}

/** Return the run's model of this name.
 * @param {Run} run @param {string} name */
export function modelCalled(run, name) {
  return /** @type {Model} */ (run.models.find((model) => model.name === name));
}

/** Return a node's row in a record, which may hold only some nodes, or -1.
 * @param {{ nodes: Numbers | null }} record @param {number} node */
export function rowOf({ nodes }, node) {
  if (!nodes) return node;
  let low = 0;
  let high = nodes.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle] < node) low = middle + 1;
    else high = middle;
  }
  return nodes[low] === node ? low : -1;
}

/** Return the node in a record's row.
 * @param {{ nodes?: Numbers | null }} record @param {number} row */
export function nodeAt({ nodes }, row) {
  return nodes ? nodes[row] : row;
}

/** Return what the data says of a node, or of one graph of a collection.
 * @param {Run} run @param {number} node */
export function factsOf(run, node) {
  const row = rowOf(run, node);
  const id = run.ids[row];
  return {
    id,
    name: run.names?.[row] ?? id,
    label: Number(run.labels[row]), // JSON brings NaN as text
    degree: run.degrees[row],
    split: run.splitNames[run.split[row]],
  };
}

/** Return the row whose id, or else whose name, is exactly this text, or -1.
 * @param {Run} run @param {string} text */
export function rowCalled(run, text) {
  const row = run.ids.indexOf(text);
  if (row >= 0 || !run.names) return row;
  return run.names.indexOf(text);
}
