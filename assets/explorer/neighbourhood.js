// Which nodes are drawn around one node, and each model's numbers on the links between them.
/** @import { Pairs, Records, Style, View } from "./types.js" */
/** @import { Link } from "./links.js" */
import { holds, linksIn, ofHead, sum } from "./links.js";
import { keys } from "./records.js";
import { attending, factsOf } from "./view.js";

const [MOST_NODES_IN_TWO_HOPS, FEWEST_IN_SECOND_HOP] = [52, 12];

/** Up to `count` different items, for which the lists take turns. @template T @param {T[][]} lists @param {number} count */
function inTurns(lists, count) {
  /** @type {Set<T>} */
  const taken = new Set();
  for (let place = 0; taken.size < count && lists.some((list) => place < list.length); place++) {
    for (const list of lists) if (place < list.length && taken.size < count) taken.add(list[place]);
  }
  return [...taken];
}

/** Whom a node listens to most, unless it listens almost evenly. @param {Link[]} links @param {number} flat */
export function favouriteOf(links, flat) {
  const edges = links.filter(({ repeats }) => repeats).sort((a, b) => b.ratio - a.ratio);
  return edges.length && edges[0].ratio >= flat * edges[edges.length - 1].ratio ? edges[0] : null;
}

/** @param {View} view @param {Records} records @param {Style} [style] */
export function explore(view, records, style = {}) {
  const { run, node: centre } = view;
  /** @type {Pairs | undefined} */
  const pairs = records.get(keys.pairs(view));
  const models = attending(view).map((model) => {
    const shown = linksIn(records.get(keys.attention(view, model)), view, pairs, model.name);
    const kept =
      view.epoch === null ? shown : linksIn(records.get(keys.attention({ ...view, epoch: null }, model)), view);
    return { model, ...shown, kept };
  });
  const sourcesOf = (/** @type {number} */ node) =>
    [...new Set(models.flatMap(({ kept }) => [...kept.into(node).edges.keys()]))].filter((j) => j !== node);
  const changedAt = (/** @type {number} */ node) =>
    view.edits.filter((x) => x.includes(node)).map(([a, b]) => a + b - node);
  const heard = sourcesOf(centre);

  // The strongest and the weakest at the kept epoch, so that nodes stay in place during a replay.
  const extremes = models.flatMap(({ kept }) => {
    const ratios = [...kept.into(centre).edges].map(([j, edge]) => [j, ofHead(edge.ratios, view.head)]);
    const ranked = ratios
      .filter(([j]) => j !== centre)
      .sort((a, b) => b[1] - a[1])
      .map(([j]) => j);
    return [ranked, ranked.toReversed()];
  });
  const chosen = inTurns(style.live ? [heard] : extremes, view.neighbours);
  const all = models.map(({ link }) => [centre, ...heard].map((j) => link(j, centre)));
  const favourites = style.live ? [] : all.flatMap((links) => favouriteOf(links, run.flat)?.source ?? []);
  const selected = view.edge?.[1] === centre ? [view.edge[0]] : [];
  const singledOut = [...favourites, ...view.named, ...changedAt(centre), ...selected, ...(pairs?.likely ?? [])];
  const drawn = new Set([centre, ...chosen, ...singledOut]);
  const byClass = (/** @type {number} */ a, /** @type {number} */ b) =>
    factsOf(run, a).label - factsOf(run, b).label || a - b;
  const ring = [...drawn].slice(1).sort(byClass);
  const linked = new Set(heard);
  const unlinked = ring.filter((j) => !linked.has(j));

  // Neighbours take turns, so that one hub among them cannot fill the picture. Cut edges stay in sight.
  const near = new Set([...drawn, ...heard]);
  const reached = view.hops === 2 ? [...linked, ...changedAt(centre)] : [];
  const children = new Map(
    reached.map((j) => {
      const own = [...new Set([...sourcesOf(j), ...changedAt(j)])].filter((k) => !near.has(k));
      return [j, own.sort((a, b) => a - b)];
    }),
  );
  /** @type {Map<number, number>} */
  const parents = new Map();
  const room = Math.max(FEWEST_IN_SECOND_HOP, MOST_NODES_IN_TWO_HOPS - ring.length);
  const families = ring.map((j) => (children.get(j) ?? []).slice(0, 2 * room).map((k) => [k, j]));
  for (const [child, parent] of inTurns(families, Infinity)) {
    if (parents.size < room && !parents.has(child)) parents.set(child, parent);
  }

  const ends = [...[centre, ...ring].map((j) => [j, centre]), ...parents];
  const sides = models.map((own, place) => {
    const [left, edges] = [all[place].filter((x) => x.repeats && !drawn.has(x.source)), own.into(centre).size];
    return {
      ...own,
      links: ends.map(([source, target]) => own.link(source, target)),
      keptLinks: ends.map(([source, target]) => own.kept.link(source, target)),
      table: [...all[place], ...unlinked.map((j) => own.link(j, centre))],
      rest: { count: left.length, share: sum(left.map((x) => (x.ratio * x.repeats) / edges)) },
    };
  });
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
    secondHop: new Set([...children.values()].flat()).size,
    secondHopKnown: reached.every((j) => models.every(({ record }) => holds(record, j))),
    // The row of each side's links that the view selects, or -1.
    selected: ends.findIndex((x) => `${x}` === `${view.edge}`),
  };
}

/** @typedef {ReturnType<typeof explore>} Neighbourhood */
/** @typedef {Neighbourhood["sides"][number]} Side */
