// The column beside one graph of a collection: a gallery of the others, above a table of its nodes or edges.
/** @import { Records, View } from "./types.js" */
/** @import { Session } from "./explorer.js" */
/** @import { Pooled } from "./pooled.js" */
import { segments, select } from "./controls.js";
import { button, fill, make, themeOf } from "./dom.js";
import { drawing } from "./drawing.js";
import { graphIn, shapesOf } from "./molecule.js";
import { nodeName, ranked, shadingOf, weightWords, weightsIn } from "./pooled.js";
import { keys, mapKeys } from "./records.js";
import { field } from "./toolbar.js";
import { attending, factsOf, has, pairOf, rowOf } from "./view.js";
import { className, clipped, counted, fixed, whole } from "./words.js";

const [AT_ONCE, MOST_ROWS, MOST_NODES_IN_A_TILE] = [36, 500, 300];
const TILE = { width: 160, height: 104, text: 6 };
const capital = (/** @type {string} */ word) => word[0].toUpperCase() + word.slice(1);

/** The graphs that the view asks for, by each model's guesses. @param {View} view @param {ArrayLike<number>[]} guesses */
export function listed({ run, show }, guesses) {
  const own = guesses[guesses.length - 1];
  /** @type {Record<string, (n: number) => boolean>} */
  const tests = {
    all: () => true,
    right: (n) => run.labels[n] >= 0 && own[n] === run.labels[n],
    wrong: (n) => run.labels[n] >= 0 && own[n] !== run.labels[n],
    differing: (n) => own[n] !== guesses[0][n],
  };
  return [...run.ids.keys()].filter(tests[show]).map((row) => run.nodes?.[row] ?? row);
}

/** @param {Session} session */
function createTiles(session) {
  const [element, end] = [make("div", "sg-tiles"), make("div")];
  let [drawn, first, more] = ["", 0, () => {}];
  const observer = new IntersectionObserver((seen) => seen.some((x) => x.isIntersecting) && more(), {
    root: element,
    rootMargin: "200px",
  });
  session.onRemoval.push(() => observer.disconnect());

  /** Shaded as in the right model. A file may lack some. @param {View} view @param {number[]} graphs @param {HTMLElement[]} tiles */
  async function paint(view, graphs, tiles) {
    const wanted = [keys.graphs(view, graphs), keys.pooling(view, view.right, graphs)];
    const [record, pooling] = await session.fetch(wanted).catch(() => []);
    const theme = themeOf(session.element, view.run);
    graphs.forEach((number, n) => {
      if (!record || rowOf(record, number) < 0 || factsOf(view.run, number).degree > MOST_NODES_IN_A_TILE) return;
      const graph = graphIn(record, number);
      const weights = weightsIn(pooling, graph, view.pool);
      const looks = shadingOf([weights], theme, false, true).looks(graph, weights);
      tiles[n].firstChild?.replaceWith(
        drawing(
          shapesOf(graph, { ...TILE, theme }, looks, () => NaN),
          TILE,
        ),
      );
    });
  }

  /** @param {View} view @param {number[]} graphs @param {ArrayLike<number>[]} guesses */
  function show(view, graphs, guesses) {
    const { run } = view;
    /** @param {number} number */
    const tile = (number) => {
      const { name, label, split } = factsOf(run, number);
      const verdicts = pairOf(view).flatMap((model, side) =>
        has(model, "predictions") ? [{ model, guess: guesses[side][rowOf(run, number)] }] : [],
      );
      const lines = verdicts.map(({ model, guess }) => `${model.title} predicts ${className(run, guess)}`);
      const signs = label < 0 ? "" : verdicts.map(({ guess }) => (guess === label ? "✓" : "✕")).join("");
      return make(
        "button",
        {
          value: number,
          title: [`${clipped(name, 200)}: ${className(run, label)}, ${split}`, ...lines].join("\n"),
          ariaLabel: name,
          ariaCurrent: `${number === session.view().node}`,
          onclick: () => session.pick({ node: number }),
        },
        make("div", "sg-drawing"),
        make("span", {}, name),
        make("span", "sg-muted", `${signs}${split === "train" ? " ■" : ""} ${className(run, label)}`),
      );
    };
    const now = JSON.stringify([mapKeys(view), view.show, view.pool, themeOf(session.element, run).ink]);
    const openTile = () => /** @type {HTMLElement | null} */ (element.querySelector(`button[value="${view.node}"]`));
    const far = graphs.includes(view.node) && !openTile();
    if (drawn !== (drawn = now) || far) {
      const [before, same] = [element.children.length - 1, element.dataset.list === `${graphs}` && !far];
      const place = element.scrollTop;
      // Tiles are made as they come into sight, so the list starts at the open graph and wraps around.
      if (!same) first = Math.max(graphs.indexOf(view.node), 0);
      const order = [...graphs.slice(first), ...graphs.slice(0, first)];
      more = () => {
        const next = order.slice(element.children.length - 1).slice(0, AT_ONCE);
        if (!next.length) return;
        const tiles = next.map(tile);
        end.before(...tiles);
        paint(view, next, tiles);
        observer.unobserve(end); // so that it reports again if the end is still in sight
        observer.observe(end);
      };
      element.dataset.list = `${graphs}`;
      element.replaceChildren(end);
      do more();
      while (same && element.children.length - 1 < before);
      element.scrollTop = same ? place : 0;
    }
    for (const own of element.querySelectorAll("button")) own.ariaCurrent = `${Number(own.value) === view.node}`;
    const [box, own] = [element, openTile() ?? element].map((x) => x.getBoundingClientRect());
    if (own.bottom < box.top + 1 || own.top > box.bottom - 1) element.scrollTop += own.top - box.top;
  }
  return { element, show };
}

/** @param {Session} session @param {Pooled} pooling */
function tableOf(session, { view, graph, sides, words }) {
  const ofEdges = view.tab === "edge" && attending(view).length > 0;
  const weighed = sides.flatMap(({ model, weights }) => (weights ? [{ model, weights }] : []));
  const linked = sides.filter(({ model }) => attending(view).includes(model));
  const order = new Set([
    ...(weighed.length ? ranked(weighed[weighed.length - 1].weights) : []),
    ...graph.nodes.keys(),
  ]);
  const rows = [...order].flatMap((node) => {
    if (ofEdges)
      return [node, ...graph.nodes[node].near].map((source) => ({
        node,
        name: `${nodeName(graph, node)} ← ${source === node ? "itself" : nodeName(graph, source)}`,
        cells: linked.map(({ link }) => make("td", {}, fixed(link(source, node)?.alpha ?? NaN, 3))),
      }));
    const cells = weighed.map(({ weights }) =>
      weights.kept[node]
        ? make("td", {}, make("b", {}, weightWords(weights, node)))
        : make("td", "sg-muted", "dropped"),
    );
    return [{ node, name: `${nodeName(graph, node)}${graph.nodes[node].marked ? " ◯" : ""}`, cells }];
  });
  const head = [
    ofEdges ? "α" : `${capital(words.node)} and weight`,
    ...(ofEdges ? linked : weighed).map((x) => x.model.title),
  ];
  const body = rows
    .slice(0, MOST_ROWS)
    .map(({ node, name, cells }) =>
      make("tr", { name: node, onmouseenter: () => session.light(node) }, make("th", {}, name), ...cells),
    );
  return [
    make(
      "table",
      "sg-table",
      make("colgroup", {}, make("col", { style: "width: 48%" })),
      make("thead", {}, make("tr", "sg-muted", ...head.map((title) => make("th", { title }, title)))),
      make("tbody", { onmouseleave: () => session.light(null) }, ...body),
    ),
    rows.length > MOST_ROWS && make("p", "sg-muted", `The first ${MOST_ROWS} of ${whole(rows.length)}.`),
  ];
}

/** @param {Session} session */
export function createGallery(session) {
  const { run } = session;
  const { unit = "", node = "" } = run.collection ?? {};
  const which = select(
    field(session, "show", "Show", {
      help: "Right and Wrong are the second model's; Disagreeing are those that the two models class differently",
    }),
  );
  const resize = button("", () => session.change({ tab: session.view().tab === "map" ? "" : "map" }));
  const [count, key] = [make("span", "sg-muted"), make("div", "sg-legend sg-muted")];
  const bar = segments(
    field(session, "tab", "Details", {
      options: (view) => (attending(view).length ? ["", "edge"] : []),
      value: ({ tab }) => (tab === "edge" ? tab : ""),
      words: (tab) => (tab ? `α on ${unit === "molecule" ? "bonds" : "edges"}` : `${capital(node)}s`),
    }),
  );
  const [tiles, body] = [createTiles(session), make("div", "sg-details")];
  const element = make(
    "div",
    "sg-side",
    make("div", "sg-box sg-gallery", make("div", "sg-head", which.element, count, resize), tiles.element, key),
    make("div", "sg-box sg-tabs", bar.element, body),
  );

  /** @param {Pooled} pooling @param {Records} records */
  function show(pooling, records) {
    const { view } = pooling;
    for (const control of [which, bar]) control.update(view);
    session.element.classList.toggle("sg-enlarged", view.tab === "map");
    resize.textContent = view.tab === "map" ? "Close" : "Enlarge";
    fill(body, ...tableOf(session, pooling));
    if (!mapKeys(view).every((x) => records.has(x))) return;
    const guesses = mapKeys(view).map((x) => records.get(x).predicted);
    const graphs = listed(view, guesses);
    const judges = pairOf(view).filter((model) => has(model, "predictions") && run.classNames.length);
    count.textContent = counted(graphs.length, unit);
    key.textContent = [
      view.right.poolings[view.pool - 1] && `Shaded as in ${view.right.title}`,
      judges.length && `✓✕ ${judges.map((x) => x.title).join(", ")}`,
      run.split.includes(1) && "■ training",
    ]
      .filter(Boolean)
      .join(" · ");
    tiles.show(view, graphs, guesses);
  }

  /** @param {number | null} lit */
  function light(lit) {
    for (const row of body.querySelectorAll("tbody tr"))
      row.classList.toggle("sg-lit", /** @type {any} */ (row).name === lit);
    if (!body.matches(":hover")) body.querySelector(".sg-lit")?.scrollIntoView({ block: "nearest" });
  }
  return { element, show, light };
}
