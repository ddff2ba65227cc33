// The column beside one graph of a collection: a gallery of the others, above a table of its nodes
// or edges.
/** @import { CollectionWords, Labelled, Picture, Theme, View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Column } from "../session/screen.js" */
import { field, segments, select } from "../controls/choices.js";
import { fill, make, themeOf, toggleButton } from "../painting/dom.js";
import { colourBar } from "../painting/legend.js";
import { has, nodeAt } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";
import { applying, capital, counted } from "../words/format.js";
import { createGraphTable } from "./graph-table.js";
import { createTiles } from "./tiles.js";

const TRAINING = 1; // in the run's `split`

/** Make the lines that say what the tiles' shades and signs mean.
 * @param {View} view @param {Labelled} graphs @param {Theme} theme */
function galleryKey(view, graphs, theme) {
  const { run, right, pool, shade } = view;
  const isShaded = shade === "weight" ? right.poolings[pool - 1] : has(right, "weights");
  const ownScales = shade === "weight" ? "" : ", each on its own scale";
  const guesses = graphs.guesses.filter((_, side) => has(pairOf(view)[side], "predictions"));
  const { scales, keys } = run.task.galleryKey(view, { ...graphs, guesses }, theme);
  const phrases = applying([
    isShaded && `Shaded as in ${right.title}${ownScales}`,
    ...keys,
    run.split.includes(TRAINING) && "■ training",
  ]);
  return [...scales.map(colourBar), make("div", "sg-signs", phrases.join(" · "))];
}

/** Make the column for a run on a collection.
 * @param {Session} session @returns {Column} */
export function createGraphColumn(session) {
  const { run, records } = session;
  const words = /** @type {CollectionWords} */ (run.collection);
  const edgeWord = words.unit === "molecule" ? "bonds" : "edges";
  const filter = select(field(session, "show", "Show", { help: run.task.showHelp }));
  const labels = Array.from(run.labels);
  const count = make("span", "sg-muted");
  const resize = toggleButton("", () =>
    session.change({ tab: session.view().tab === "map" ? "" : "map" }),
  );
  const tiles = createTiles(session);
  const key = make("div", "sg-legend sg-muted");
  const tabBar = segments(
    field(session, "tab", "Details", {
      every: ["", "edge"],
      options: (view) => (attending(view).length ? ["", "edge"] : [""]),
      value: ({ tab }) => (tab === "edge" ? tab : ""),
      words: (tab) => (tab ? `α on ${edgeWord}` : `${capital(words.node)}s`),
    }),
  );
  const table = createGraphTable(session);
  const head = make("div", "sg-head", filter.element, count, resize);
  const element = make(
    "div",
    "sg-side",
    make("div", "sg-box sg-gallery", head, tiles.element, key),
    make("div", "sg-box sg-tabs", tabBar.element, table.element),
  );

  /** Show the graph's table, and the gallery once its records have come.
   * @param {View} view @param {Picture} picture */
  function show(view, picture) {
    const isEnlarged = view.tab === "map";
    filter.update(view);
    tabBar.update(view);
    session.element.classList.toggle("sg-enlarged", isEnlarged);
    resize.textContent = isEnlarged ? "Close" : "Enlarge";
    table.show(picture.subject);
    const verdicts = run.examples.overviewKeys(view).map((name) => records.get(name));
    if (verdicts.includes(undefined)) return;
    const guesses = verdicts.map(({ predicted }) => Array.from(predicted, Number));
    const { rows, isRanked } = run.task.listed(view, { labels, guesses });
    const graphs = rows.map((row) => nodeAt(run, row));
    count.textContent = counted(graphs.length, words.unit);
    fill(key, ...galleryKey(view, { labels, guesses }, themeOf(session.element, run)));
    tiles.show({ view, graphs, guesses, isRanked });
  }

  return { element, show, light: table.light };
}
