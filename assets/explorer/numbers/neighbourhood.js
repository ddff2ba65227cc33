// Which nodes are drawn around one node, and each model's numbers on the links between them.
//
// Nodes are chosen at the epoch that validation kept, so that they stay in place during a replay.
/** @import { Model, Pairs, Records, Run, Style, View } from "../types.js" */
/** @import { Link, Links } from "./links.js" */
import { nodesKey, pairsKey } from "../view/keys.js";
import { factsOf } from "../view/run.js";
import { attending } from "../view/view.js";
import { clip, sum } from "./basics.js";
import { holds, linksIn, ofHead } from "./links.js";

const MOST_NODES_IN_TWO_HOPS = 52;
const FEWEST_IN_SECOND_HOP = 12;

/** @typedef {Links & { model: Model, kept: Links }} ModelLinks At the view's and the kept epoch. */

/** Take up to `count` different items, for which the lists take turns.
 * @template T @param {T[][]} lists @param {number} count */
function inTurns(lists, count) {
  /** @type {Set<T>} */
  const taken = new Set();
  const longest = Math.max(0, ...lists.map((list) => list.length));
  for (let place = 0; place < longest && taken.size < count; place++) {
    for (const list of lists) {
      if (place < list.length && taken.size < count) taken.add(list[place]);
    }
  }
  return [...taken];
}

/** Return the link that a node listens to most, or null if it listens almost evenly.
 * @param {Link[]} links @param {number} flat */
export function favouriteOf(links, flat) {
  const edges = links.filter(({ repeats }) => repeats).sort((a, b) => b.ratio - a.ratio);
  if (!edges.length) return null;
  const weakest = edges[edges.length - 1];
  return edges[0].ratio >= flat * weakest.ratio ? edges[0] : null;
}

/** Return one model's links.
 * @param {View} view @param {Records} records @param {Model} model @returns {ModelLinks} */
function linksOf(view, records, model) {
  const pairs = records.get(pairsKey(view));
  const shown = linksIn(records.get(nodesKey("attention", view, model)), view, pairs, model.name);
  if (view.epoch === null) return { model, ...shown, kept: shown };
  const keptRecord = records.get(nodesKey("attention", { ...view, epoch: null }, model));
  return { model, ...shown, kept: linksIn(keptRecord, view) };
}

/** Return the other nodes that a node listens to in either model.
 * @param {ModelLinks[]} models @param {number} node */
function sourcesOf(models, node) {
  const sources = new Set(models.flatMap(({ kept }) => [...kept.into(node).edges.keys()]));
  sources.delete(node);
  return [...sources];
}

/** Return the nodes whose edge to this one the view cuts or adds.
 * @param {View} view @param {number} node */
function editedAt({ edits }, node) {
  return edits.filter((ends) => ends.includes(node)).map(([a, b]) => (a === node ? b : a));
}

/** Return so many of the centre's strongest and weakest neighbours.
 * @param {View} view @param {ModelLinks[]} models @param {number} count */
function extremeNeighbours({ node: centre, head }, models, count) {
  const rankings = models.flatMap(({ kept }) => {
    const strongestFirst = [...kept.into(centre).edges]
      .filter(([source]) => source !== centre)
      .map(([source, edge]) => ({ source, ratio: ofHead(edge.ratios, head) }))
      .sort((a, b) => b.ratio - a.ratio)
      .map(({ source }) => source);
    return [strongestFirst, strongestFirst.toReversed()];
  });
  return inTurns(rankings, count);
}

/** Return the nodes that the view asks for by name, by an edit, by a click or as likely links.
 * @param {View} view @param {Pairs | undefined} pairs */
function singledOut(view, pairs) {
  const selected = view.edge?.[1] === view.node ? [view.edge[0]] : [];
  return [...view.named, ...editedAt(view, view.node), ...selected, ...(pairs?.likely ?? [])];
}

/** Choose the second hop's nodes, each with the neighbour through which it is drawn.
 * @param {View} view @param {ModelLinks[]} models @param {number[]} heard @param {number[]} ring
 * @param {number} mostNodes In both hops. */
function chooseSecondHop(view, models, heard, ring, mostNodes) {
  const near = new Set([view.node, ...ring, ...heard]);
  // Cut edges stay in sight.
  const reached = view.hops === 2 ? [...heard, ...editedAt(view, view.node)] : [];
  /** @type {Map<number, number[]>} */
  const children = new Map();
  for (const parent of reached) {
    const sources = new Set([...sourcesOf(models, parent), ...editedAt(view, parent)]);
    children.set(
      parent,
      [...sources].filter((node) => !near.has(node)).sort((a, b) => a - b),
    );
  }

  // Neighbours take turns, so that one hub among them cannot fill the picture.
  const usualRoom = Math.max(FEWEST_IN_SECOND_HOP, MOST_NODES_IN_TWO_HOPS - ring.length);
  const room = clip(mostNodes - ring.length, 0, usualRoom);
  const families = ring.map((parent) => {
    const candidates = children.get(parent)?.slice(0, 2 * room) ?? [];
    return candidates.map((child) => ({ child, parent }));
  });
  /** @type {Map<number, number>} */
  const parents = new Map();
  for (const { child, parent } of inTurns(families, Infinity)) {
    if (parents.size < room && !parents.has(child)) parents.set(child, parent);
  }
  return {
    parents,
    secondHop: new Set([...children.values()].flat()).size,
    secondHopKnown: reached.every((node) => models.every(({ record }) => holds(record, node))),
  };
}

/** Return what the ring is sorted by: a node's class or its measurement, the unknown ones first.
 * @param {Run} run @param {number} node */
function ringRank(run, node) {
  const { label } = factsOf(run, node);
  return Number.isNaN(label) ? -Infinity : label;
}

/** Count the edges into the centre that are not drawn, and their joint share of α.
 * @param {Link[]} links @param {Set<number>} drawn @param {number} edgeCount */
function restOf(links, drawn, edgeCount) {
  const hidden = links.filter(({ repeats, source }) => repeats && !drawn.has(source));
  const shares = hidden.map(({ ratio, repeats }) => (ratio * repeats) / edgeCount);
  return { count: hidden.length, share: sum(shares) };
}

/** Return the neighbourhood of a view's node.
 *
 * `heard` are all the centre's neighbours, and `ring` the nodes drawn next to it. Each model's side
 * has the drawn `links`, the self-loop first, and a `table` of every link into the centre.
 * @param {View} view @param {Records} records @param {Style} [style] */
export function explore(view, records, style = {}) {
  const { run, node: centre } = view;
  const models = attending(view).map((model) => linksOf(view, records, model));
  const heard = sourcesOf(models, centre);
  const tables = models.map(({ link }) => [centre, ...heard].map((source) => link(source, centre)));

  const { mostNodes = Infinity } = style;
  const asked = singledOut(view, records.get(pairsKey(view)));
  const count = clip(Math.floor(mostNodes / view.hops) - asked.length, 0, view.neighbours);
  // While a model trains, its strongest links change from moment to moment.
  const chosen = style.live ? heard.slice(0, count) : extremeNeighbours(view, models, count);
  const favourites = style.live
    ? []
    : tables.flatMap((links) => favouriteOf(links, run.flat)?.source ?? []);
  const drawn = new Set([centre, ...chosen, ...favourites, ...asked]);
  const ring = [...drawn].slice(1);
  ring.sort((a, b) => ringRank(run, a) - ringRank(run, b) || a - b);
  const linked = new Set(heard);
  const unlinked = ring.filter((node) => !linked.has(node));
  const { parents, secondHop, secondHopKnown } = chooseSecondHop(
    view,
    models,
    heard,
    ring,
    mostNodes,
  );

  const ends = [...[centre, ...ring].map((source) => [source, centre]), ...parents];
  const sides = models.map((links, side) => ({
    ...links,
    links: ends.map(([source, target]) => links.link(source, target)),
    keptLinks: ends.map(([source, target]) => links.kept.link(source, target)),
    table: [...tables[side], ...unlinked.map((source) => links.link(source, centre))],
    rest: restOf(tables[side], drawn, links.into(centre).size),
  }));
  return {
    view,
    style,
    centre,
    heard,
    ring,
    parents,
    sides,
    chosen: chosen.length,
    hidden: heard.length + unlinked.length - ring.length,
    secondHop,
    secondHopKnown,
    selected: ends.findIndex((pair) => `${pair}` === `${view.edge}`), // a row of `links`, or -1
  };
}

/** @typedef {ReturnType<typeof explore>} Neighbourhood */
/** @typedef {Neighbourhood["sides"][number]} Side */
