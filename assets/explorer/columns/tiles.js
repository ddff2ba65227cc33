// The gallery's tiles. They are made as they come into sight, so the list starts at the open graph
// and wraps around.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { graphIn } from "../numbers/graph.js";
import { weightsIn } from "../numbers/pooling.js";
import { make, themeOf } from "../painting/dom.js";
import { drawing } from "../painting/graph.js";
import { weightShading } from "../scenes/graph.js";
import { shapesOf } from "../scenes/molecule.js";
import { drawingsKey, graphsKey } from "../view/keys.js";
import { factsOf, has, rowOf } from "../view/run.js";
import { pairOf } from "../view/view.js";
import { clipped } from "../words/format.js";
import { className } from "../words/names.js";

const AT_ONCE = 36;
const MOST_NODES_IN_A_TILE = 300;
const TILE = { width: 160, height: 104, text: 6 };

/** @typedef {{ view: View, graphs: number[], guesses: ArrayLike<number>[] }} Listing */

/** Make a graph's tile, as yet without its drawing.
 * @param {Session} session @param {Listing} listing @param {number} number */
function tileOf(session, { view, guesses }, number) {
  const { run } = view;
  const { name, label, split } = factsOf(run, number);
  const tip = [`${clipped(name, 200)}: ${className(run, label)}, ${split}`];
  let signs = "";
  pairOf(view).forEach((model, side) => {
    if (!has(model, "predictions")) return;
    const guess = guesses[side][rowOf(run, number)];
    tip.push(`${model.title} predicts ${className(run, guess)}`);
    if (label >= 0) signs += guess === label ? "✓" : "✕";
  });
  if (split === "train") signs += " ■";
  return make(
    "button",
    {
      value: number,
      title: tip.join("\n"),
      ariaLabel: name,
      ariaCurrent: `${number === session.view().node}`,
      onclick: () => session.pick({ node: number }),
    },
    make("div", "sg-drawing"),
    make("span", {}, name),
    make("span", "sg-muted", `${signs} ${className(run, label)}`),
  );
}

/** Draw these graphs into their tiles, shaded as in the right model.
 * @param {Session} session @param {View} view @param {number[]} graphs
 * @param {HTMLElement[]} tiles */
async function paintTiles(session, view, graphs, tiles) {
  const keys = [drawingsKey(view, graphs), graphsKey("pooling", view, view.right, graphs)];
  const [drawings, pooling] = await session.fetch(keys).catch(() => []);
  if (!drawings) return;
  const theme = themeOf(session.element, view.run);
  graphs.forEach((number, place) => {
    if (factsOf(view.run, number).degree > MOST_NODES_IN_A_TILE) return;
    const graph = graphIn(drawings, number);
    const weights = weightsIn(pooling, graph, view.pool);
    const looks = weightShading([weights], theme, { steady: true }).looks(graph, weights);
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
    const tiles = graphs.map((number) => tileOf(session, current, number));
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

  /** Outline the open graph's tile, and scroll to it if it is out of sight.
   * @param {number} number */
  function showOpenTile(number) {
    for (const tile of element.querySelectorAll("button")) {
      tile.ariaCurrent = `${Number(tile.value) === number}`;
    }
    const box = element.getBoundingClientRect();
    const tile = tileFor(number)?.getBoundingClientRect();
    if (tile && (tile.bottom < box.top + 1 || tile.top > box.bottom - 1)) {
      element.scrollTop += tile.top - box.top;
    }
  }

  /** List these graphs. The same list keeps its place when only its shades change.
   * @param {View} view @param {number[]} graphs @param {ArrayLike<number>[]} guesses */
  function show(view, graphs, guesses) {
    const { run } = view;
    const look = JSON.stringify([
      run.examples.overviewKeys(view),
      view.pool,
      themeOf(session.element, run).ink,
    ]);
    const isOpenTileMissing = graphs.includes(view.node) && !tileFor(view.node);
    const isNewList = isOpenTileMissing || !listing || `${graphs}` !== `${listing.graphs}`;
    listing = { view, graphs, guesses };
    if (isNewList) {
      const first = Math.max(graphs.indexOf(view.node), 0);
      order = [...graphs.slice(first), ...graphs.slice(0, first)];
      remakeTiles(0, 0);
    } else if (look !== shownLook) {
      remakeTiles(tileCount(), element.scrollTop);
    }
    shownLook = look;
    showOpenTile(view.node);
  }

  return { element, show };
}
