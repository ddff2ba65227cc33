// A neighbourhood's panel on its way from one view to the next.
/** @import { Point } from "../types.js" */
/** @import { Panel } from "../scenes/neighbourhood.js" */

/** Return the number that lies a share of the way from one to another.
 * @param {number} from @param {number} to @param {number} share */
function mix(from, to, share) {
  return from + share * (to - from);
}

/** Move dots or labels from their old places. New ones fade in from `start`.
 * @template {Point & { id: number | string }} Shape
 * @param {Shape[]} before @param {Shape[]} after @param {Point} start @param {number} share */
function movedShapes(before, after, start, share) {
  const oldById = new Map(before.map((shape) => [shape.id, shape]));
  return after.map((shape) => {
    const from = oldById.get(shape.id) ?? start;
    const opacity = oldById.has(shape.id) ? 1 : share;
    return { ...shape, x: mix(from.x, shape.x, share), y: mix(from.y, shape.y, share), opacity };
  });
}

/** Move a flat list of points from their old places, or else from `start`.
 * @param {number[] | null | undefined} before @param {number[]} after
 * @param {Point} start @param {number} share */
function movedPoints(before, after, start, share) {
  const origin = [start.x, start.y];
  return after.map((value, place) => mix(before?.[place] ?? origin[place % 2], value, share));
}

/** Return the panel a share of the way from an older one.
 * What is new comes from where the new centre was.
 * @param {Panel} old @param {Panel} next @param {number} share @returns {Panel} */
export function between(old, next, share) {
  const start = old.nodes.find(({ id }) => id === next.nodes[0].id) ?? { x: 0, y: 0 };
  const oldLinks = new Map(old.links.map((link) => [link.id, link]));
  const links = next.links.map((link) => {
    const from = oldLinks.get(link.id);
    return {
      ...link,
      shaft: movedPoints(from?.shaft, link.shaft, start, share),
      head: link.head && movedPoints(from?.head, link.head, start, share),
      width: mix(from?.width ?? 0, link.width, share),
    };
  });
  return {
    nodes: movedShapes(old.nodes, next.nodes, start, share),
    links,
    labels: movedShapes(old.labels, next.labels, start, share),
  };
}
