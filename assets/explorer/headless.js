// What supergat/present/explorer/figures.py calls, without a browser.
/** @import { Figure, Frame, Heading, Query, Run, View } from "./types.js" */
/** @import { Neighbourhood } from "./numbers/neighbourhood.js" */
import { openFigure, openRun } from "./examples/open.js";
import { nodeRows } from "./numbers/pooling.js";
import { mapPanel } from "./scenes/map.js";
import { fitted } from "./scenes/molecule.js";
import { nearest, queryOf } from "./view/query.js";
import { TABS, changed, options } from "./view/view.js";
import { workings } from "./words/arithmetic.js";
import { applying } from "./words/format.js";
import { graphNote } from "./words/graph.js";
import { mapNote } from "./words/map.js";
import { partNote, partsOnASlide } from "./words/neighbourhood.js";
import { similarWords } from "./words/typed.js";

/** Return a link as the explorer would rewrite it.
 * @param {Run} run @param {Query} query */
export function rewritten(run, query) {
  return queryOf(nearest(openRun(run), query).view);
}

/** Return the keys that draw a view, each with its kind and its model's name.
 * @param {Run} run @param {Query} query */
export function figureKeys(run, query) {
  const { view } = nearest(openRun(run), query);
  const { requiredKeys, pairKeys } = view.run.examples;
  const keys = new Set([...requiredKeys(view), ...pairKeys(view)]);
  return [...keys].map((key) => {
    const [kind, , modelName] = JSON.parse(key);
    return [key, kind, modelName];
  });
}

/** Return the keys that a view needs in any tab, layer and head.
 * @param {View} view */
function allKeysOf(view) {
  const { requiredKeys, pairKeys, overviewKeys, tabKeys } = view.run.examples;
  return [
    ...requiredKeys({ ...view, tab: "" }),
    ...requiredKeys({ ...view, tab: "", layer: 1, head: null, likely: 0 }),
    ...pairKeys(view),
    ...overviewKeys(view),
    ...Object.keys(TABS).flatMap((tab) => tabKeys({ ...view, tab })),
  ];
}

/** Return the keys of a file: for these views, and for the first with each model on the right.
 * @param {Run} record @param {Query[]} queries */
export function fileKeys(record, queries) {
  const run = openRun(record);
  const views = queries.map((query) => nearest(run, query).view);
  const unedited = { epoch: null, edits: [], likely: 0, named: [], edge: null, smiles: "" };
  const plain = changed(views[0], { ...unedited, layer: 1, head: null });
  for (const right of options(plain, "right")) {
    for (const arrangement of ["links", "pca"]) views.push(changed(plain, { right, arrangement }));
  }
  return [...new Set(views.flatMap(allKeysOf))];
}

/** Return a figure's picture, in the light theme.
 * @param {Figure} figure */
function pictureOf(figure) {
  const { view, records } = openFigure(figure);
  return view.run.examples.picture(view, records, figure.style, view.run.themes.light);
}

/** Put each panel's heading into it.
 * @param {object[]} panels @param {Heading[]} headings */
function headed(panels, headings) {
  return panels.map((panel, side) => ({ ...headings[side], ...panel }));
}

/** Return a neighbourhood's numbers, sentences and scene.
 * @param {Figure} figure @param {Frame} frame */
export function neighbourhood(figure, frame) {
  const picture = pictureOf(figure);
  /** @type {Neighbourhood} */
  const around = picture.subject;
  const { view, sides, selected } = around;
  const { headings, legend } = picture.framing();
  const panels = headed(picture.panels(frame), headings);
  return {
    links: sides.map(({ links }) => links),
    table: sides.map(({ table }) => table),
    steps: selected < 0 ? [] : sides.map((side) => workings(side, side.links[selected], view.head)),
    count: around.heard.length,
    finding: picture.finding(),
    note: partNote(around),
    scene: { kind: picture.kind, frame, legend, leftOut: partsOnASlide(around), panels },
  };
}

/** Return the map's scene and sentences.
 * @param {Figure} figure @param {Frame} frame */
export function wholeGraph(figure, frame) {
  const picture = pictureOf(figure);
  const map = picture.subject;
  const { headings, legend } = picture.framing();
  const panels = headed(
    headings.map((_, side) => mapPanel(map, side, frame, map.view.camera)),
    headings,
  );
  return {
    kind: picture.kind,
    frame,
    panels,
    legend,
    finding: picture.finding(),
    note: mapNote(map),
  };
}

/** Return the scene, sentences and table of one graph of a collection.
 * @param {Figure} figure @param {Frame} room With a height of 0, the drawing decides it. */
export function pooledGraph(figure, room) {
  const picture = pictureOf(figure);
  const pooling = picture.subject;
  const frame = { ...room, height: fitted(pooling.graph, room).height };
  const { headings, legend } = picture.framing();
  return {
    kind: picture.kind,
    frame,
    legend,
    panels: headed(picture.panels(frame), headings),
    finding: picture.finding(),
    note: applying([similarWords(pooling), graphNote(pooling)]).join(" "),
    nodes: nodeRows(pooling),
  };
}
