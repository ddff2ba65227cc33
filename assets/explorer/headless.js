// What supergat/present/explorer/figures.py calls, without a browser.
/** @import { Figure, Frame, Query, Run, View } from "./types.js" */
import { workings } from "./arithmetic.js";
import { WHOLE, describeMap, mapNote, mapOf, mapPanel } from "./map-scene.js";
import { explore } from "./neighbourhood.js";
import { describeGraph, graphNote, graphScene, nodeRows, pooled } from "./pooled.js";
import { attentionKeys, drawingKeys, mapKeys, pairKeys, tabKeys } from "./records.js";
import { sceneOf } from "./scene.js";
import { TABS, changed, nearest, options, queryOf } from "./view.js";
import { capNote, finding } from "./words.js";

/** @param {Figure} figure @returns {[View, Map<string, any>]} */
export const opened = ({ run, query, records }) => [nearest(run, query).view, new Map(Object.entries(records))];

/** A link as the explorer would rewrite it. @param {Run} run @param {Query} query */
export const rewritten = (run, query) => queryOf(nearest(run, query).view);

/** Each with its kind and its model. @param {Run} run @param {Query} query */
export const figureKeys = (run, query) =>
  [...new Set(drawingKeys(nearest(run, query).view))].map((key) => [key, ...JSON.parse(key).toSpliced(1, 1)]);

/** For every tab of these views, and of the first with each model on the right. @param {Run} run @param {Query[]} queries */
export function fileKeys(run, queries) {
  const views = queries.map((query) => nearest(run, query).view);
  const plain = changed(views[0], { epoch: null, edits: [], likely: 0, named: [], edge: null, layer: 1, head: null });
  const others = options(plain, "right").flatMap((right) =>
    ["links", "pca"].map((arrangement) => changed(plain, { right, arrangement })),
  );
  return [
    ...new Set(
      [...views, ...others].flatMap((view) => [
        ...[view, { ...view, layer: 1, head: null }].flatMap(attentionKeys),
        ...pairKeys(view),
        ...mapKeys(view),
        ...Object.keys(TABS).flatMap((tab) => tabKeys({ ...view, tab })),
      ]),
    ),
  ];
}

/** @param {Figure} figure @param {Frame} frame */
export function neighbourhood(figure, frame) {
  const around = explore(...opened(figure), figure.style);
  const [links, table] = [around.sides.map((x) => x.links), around.sides.map((x) => x.table)];
  const steps =
    around.selected < 0
      ? []
      : around.sides.map((side) => workings(side, side.links[around.selected], around.view.head));
  return {
    links,
    table,
    steps,
    count: around.heard.length,
    finding: finding(around),
    note: capNote(around),
    scene: sceneOf(around, frame),
  };
}

/** @param {Figure} figure @param {Frame} frame */
export function wholeGraph(figure, frame) {
  const map = mapOf(...opened(figure), figure.run.themes.light);
  const panels = map.sides.map((_, place) => mapPanel(map, place, frame, WHOLE));
  return { frame, panels, legend: map.legend, finding: describeMap(map), note: mapNote(map) };
}

/** @param {Figure} figure @param {Frame} frame */
export function pooledGraph(figure, frame) {
  const pooling = pooled(...opened(figure), figure.style);
  return {
    ...graphScene(pooling, frame),
    finding: describeGraph(pooling),
    note: graphNote(pooling),
    nodes: nodeRows(pooling),
  };
}
