// The gallery's tiles. They are made as they come into sight, so the list starts at the open graph
// and wraps around.
/** @import { Theme, View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { graphIn } from "../numbers/graph.js";
import { contributionsIn, weightsIn } from "../numbers/pooling.js";
import { make, themeOf } from "../painting/dom.js";
import { drawing } from "../painting/graph.js";
import { swatch } from "../painting/legend.js";
import { nodeShading } from "../scenes/graph.js";
import { shapesOf } from "../scenes/molecule.js";
import { drawingsKey, graphsKey } from "../view/keys.js";
import { factsOf, has, rowOf } from "../view/run.js";
import { pairOf, withoutTyped } from "../view/view.js";
import { clipped } from "../words/format.js";

const AT_ONCE = 36;
const MOST_NODES_IN_A_TILE = 300;
const TILE = { width: 160, height: 104, text: 6 };

/**
 * A ranked list starts at its top, wherever the open graph is.
 * @typedef {{ view: View, graphs: number[], guesses: number[][], isRanked: boolean }} Listing
 */

/** Return the graph whose tile is outlined, or -1 while a new molecule is shown.
 * @param {View} view */
function openGraph({ smiles, node }) {
  return smiles ? -1 : node;
}

/** Make a graph's tile, as yet without its drawing.
 * @param {Session} session @param {Listing} listing @param {number} number @param {Theme} theme */
function tileOf(session, { view, guesses }, number, theme) {
  const { run } = view;
  const { name, label, split } = factsOf(run, number);
  const verdicts = pairOf(view)
    .map((model, side) => ({ model, guess: guesses[side][rowOf(run, number)] }))
    .filter(({ model }) => has(model, "predictions"));
  const tip = [
    `${clipped(name, 200)}: ${run.task.labelWords(label)}, ${split}`,
    ...verdicts.map(({ model, guess }) => `${model.title} predicts ${run.task.guessName(guess)}`),
  ];
  const signs = run.task
    .tileSigns(
      view,
      label,
      verdicts.map(({ guess }) => guess),
      theme,
    )
    .map(({ text, colour }) => (colour ? swatch(text, colour) : text));
  return make(
    "button",
    {
      value: number,
      title: tip.join("\n"),
      ariaLabel: name,
      ariaCurrent: `${number === openGraph(session.view())}`,
      onclick: () => session.pick({ node: number }),
    },
    make("div", "sg-drawing"),
    make("span", {}, split === "train" ? `■ ${name}` : name),
    make("span", "sg-muted", ...signs),
  );
}

/** Draw these graphs into their tiles, shaded as in the right model.
 * @param {Session} session @param {View} view @param {number[]} graphs
 * @param {HTMLElement[]} tiles */
async function paintTiles(session, view, graphs, tiles) {
  const ofRun = withoutTyped(view);
  const keys = [drawingsKey(ofRun, graphs), graphsKey("pooling", ofRun, view.right, graphs)];
  const [drawings, pooling] = await session.fetch(keys).catch(() => []);
  if (!drawings) return;
  const theme = themeOf(session.element, view.run);
  graphs.forEach((number, place) => {
    if (factsOf(view.run, number).degree > MOST_NODES_IN_A_TILE) return;
    const graph = graphIn(drawings, number);
    const side = {
      weights: weightsIn(pooling, graph, view.pool),
      contributions: contributionsIn(pooling, graph),
    };
    // A sure model's contributions would all lie at the ends of a steady scale.
    const steady = view.shade === "weight";
    const looks = nodeShading(view, [side], theme, { steady }).looks(graph, side);
    tiles[place].firstChild?.replaceWith(drawing(shapesOf(graph, TILE, theme, looks), TILE));
  });
}

/** Make the list of tiles.
 * @param {Session} session */
export function createTiles(session) {
  const element = make("div", "sg-tiles");
  const end = make("div");
  /** @type {Listing | undefined} */
  let listing;
  /** @type {number[]} The listed graphs, from the one that was open when the list was made. */
  let order = [];
  let shownLook = "";
  const observer = new IntersectionObserver(
    (entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) addTiles();
    },
    { root: element, rootMargin: "200px" },
  );
  session.onRemoval.push(() => observer.disconnect());

  /** Count the tiles that have been made. */
  function tileCount() {
    return element.children.length - 1;
  }

  /** Add the next tiles, if any are left. */
  function addTiles() {
    const current = listing;
    const graphs = order.slice(tileCount(), tileCount() + AT_ONCE);
    if (!current || !graphs.length) return;
    const theme = themeOf(session.element, session.run);
    const tiles = graphs.map((number) => tileOf(session, current, number, theme));
    end.before(...tiles);
    paintTiles(session, current.view, graphs, tiles);
    observer.unobserve(end); // so that it reports again if the end is still in sight
    observer.observe(end);
  }

  /** Make the tiles anew: at least `count` of them, scrolled to `scrollTop`.
   * @param {number} count @param {number} scrollTop */
  function remakeTiles(count, scrollTop) {
    element.replaceChildren(end);
    addTiles();
    while (tileCount() < count) addTiles();
    element.scrollTop = scrollTop;
  }

  /** Return a graph's tile, if it has been made.
   * @param {number} number */
  function tileFor(number) {
    return element.querySelector(`button[value="${number}"]`);
  }

  /** Outline the open graph's tile, and if asked scroll to it when it is out of sight.
   * @param {number} number @param {boolean} scrolls */
  function showOpenTile(number, scrolls) {
    for (const tile of element.querySelectorAll("button")) {
      tile.ariaCurrent = `${Number(tile.value) === number}`;
    }
    const box = element.getBoundingClientRect();
    const tile = tileFor(number)?.getBoundingClientRect();
    if (scrolls && tile && (tile.bottom < box.top + 1 || tile.top > box.bottom - 1)) {
      element.scrollTop += tile.top - box.top;
    }
  }

  /** List these graphs. The same list keeps its place when only its shades change.
   * @param {Listing} next */
  function show(next) {
    const { view, graphs, isRanked } = next;
    const { run } = view;
    const look = JSON.stringify([
      run.examples.overviewKeys(view),
      view.pool,
      view.shade,
      view.show,
      themeOf(session.element, run).ink,
    ]);
    const isOpenTileMissing = !isRanked && graphs.includes(view.node) && !tileFor(view.node);
    const isNewList = isOpenTileMissing || !listing || `${graphs}` !== `${listing.graphs}`;
    listing = next;
    if (isNewList) {
      const first = isRanked ? 0 : Math.max(graphs.indexOf(view.node), 0);
      order = [...graphs.slice(first), ...graphs.slice(0, first)];
      remakeTiles(0, 0);
    } else if (look !== shownLook) {
      remakeTiles(tileCount(), element.scrollTop);
    }
    shownLook = look;
    showOpenTile(openGraph(view), !(isRanked && isNewList));
  }

  return { element, show };
}
