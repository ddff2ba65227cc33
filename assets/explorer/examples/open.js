// The one place that asks whether a run is on one graph or on a collection.
/** @import { Figure, Records, Run } from "../types.js" */
import { nearest } from "../view/query.js";
import { graphsOf } from "./graphs.js";
import { NODES } from "./nodes.js";

/** Return a run's record with the `examples` that answer for its kind.
 * @param {Run} record @returns {Run} */
export function openRun(record) {
  return { ...record, examples: record.collection ? graphsOf(record.collection) : NODES };
}

/** Return the view and the records that a figure brings along.
 * @param {Figure} figure */
export function openFigure(figure) {
  /** @type {Records} */
  const records = new Map(Object.entries(figure.records));
  return { view: nearest(openRun(figure.run), figure.query).view, records };
}
