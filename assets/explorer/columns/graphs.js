// The column beside one graph of a collection: a gallery of the others, above a table of its nodes
// or edges.
/** @import { CollectionWords, Picture, View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Column } from "../session/screen.js" */
import { field, segments, select } from "../controls/choices.js";
import { make, toggleButton } from "../painting/dom.js";
import { nodeAt } from "../view/run.js";
import { attending, having } from "../view/view.js";
import { applying, capital, counted } from "../words/format.js";
import { createGraphTable } from "./graph-table.js";
import { createTiles } from "./tiles.js";

const TRAINING = 1; // in the run's `split`

/** Return the graphs that the view asks for.
 * @param {View} view @param {ArrayLike<number>[]} guesses Each model's, by the run's rows. */
function listed({ run, show }, guesses) {
  const left = guesses[0];
  const right = guesses[guesses.length - 1];
  /** @type {Record<string, (row: number) => boolean>} */
  const tests = {
    all: () => true,
    right: (row) => run.labels[row] >= 0 && right[row] === run.labels[row],
    wrong: (row) => run.labels[row] >= 0 && right[row] !== run.labels[row],
    differing: (row) => right[row] !== left[row],
  };
  return [...run.ids.keys()].filter(tests[show]).map((row) => nodeAt(run, row));
}

/** Say in a line what the tiles' shades and signs mean.
 * @param {View} view */
function galleryKey(view) {
  const { run, right, pool } = view;
  const judges = run.classNames.length ? having(view, "predictions") : [];
  return applying([
    right.poolings[pool - 1] && `Shaded as in ${right.title}`,
    judges.length && `✓✕ ${judges.map(({ title }) => title).join(", ")}`,
    run.split.includes(TRAINING) && "■ training",
  ]).join(" · ");
}

/** Make the column for a run on a collection.
 * @param {Session} session @returns {Column} */
export function createGraphColumn(session) {
  const { run, records } = session;
  const words = /** @type {CollectionWords} */ (run.collection);
  const edgeWord = words.unit === "molecule" ? "bonds" : "edges";
  const filter = select(
    field(session, "show", "Show", {
      help: "Right and Wrong are the second model's; Disagreeing are those that the two models class differently",
    }),
  );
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
    const guesses = run.examples
      .overviewKeys(view)
      .map((verdicts) => records.get(verdicts)?.predicted);
    if (guesses.includes(undefined)) return;
    const graphs = listed(view, guesses);
    count.textContent = counted(graphs.length, words.unit);
    key.textContent = galleryKey(view);
    tiles.show(view, graphs, guesses);
  }

  return { element, show, light: table.light };
}
