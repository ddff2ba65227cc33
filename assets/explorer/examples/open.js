// The one place that asks whether a run is on one graph or on a collection, and whether it
// predicts classes or a measurement.
/** @import { Figure, Records, Run } from "../types.js" */
import { classesOf } from "../tasks/classes.js";
import { measurementOf } from "../tasks/measurement.js";
import { nearest } from "../view/query.js";
import { graphsOf } from "./graphs.js";
import { NODES } from "./nodes.js";

/** Return a run's record with the `examples` and the `task` that answer for its kind.
 * @param {Run} record @returns {Run} */
export function openRun(record) {
  return {
    ...record,
    examples: record.collection ? graphsOf(record.collection) : NODES,
    task: record.measurement ? measurementOf(record.measurement) : classesOf(record),
  };
}

/** Return the view and the records that a figure brings along.
 * @param {Figure} figure */
export function openFigure(figure) {
  /** @type {Records} */
  const records = new Map(Object.entries(figure.records));
  return { view: nearest(openRun(figure.run), figure.query).view, records };
}
