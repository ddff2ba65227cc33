// The whole graph as shapes. painting/map.js paints them on a page, and
// supergat/present/export/scenes.py in a file.
/** @import { Camera, Frame, Layout } from "../types.js" */
/** @import { ColouredMap } from "./map-legend.js" */
import { rowOf } from "../view/run.js";
import { createLabels } from "./map-labels.js";
import { translucent } from "./scale.js";

const MOST_ENDS_ON_A_SMALL_MAP = 3000;
const CLOSEST_ZOOM_WITH_REGIONS = 4;

/** @typedef {{ ends: number[], colour: string, width: number, dashed: boolean }} Lines */

/** Return the pixels for each unit of the layout, when all of it shows.
 * @param {Layout} layout @param {Frame} frame */
export function fitOf({ extent }, { width, height }) {
  return Math.min((width - 8) / extent[0], (height - 8) / extent[1]);
}

/** Return the places of those pairs of nodes that are on the map, as one flat list.
 * @param {Layout} layout @param {number[][]} pairs */
function endsOnMap(layout, pairs) {
  const places = pairs.map((ends) => ends.map((node) => rowOf(layout, node)));
  return places.filter((ends) => !ends.includes(-1)).flat();
}

/** Return the graph's links as a background, which is fainter the more there are.
 * @param {ColouredMap} map @param {boolean} isSmall @returns {Lines} */
function backgroundOf({ view, layout }, isSmall) {
  const isTooDense = isSmall && layout.links.length > MOST_ENDS_ON_A_SMALL_MAP;
  const ends = view.arrangement === "links" && !isTooDense ? Array.from(layout.links) : [];
  const opacity = Math.min(0.5, 5 / Math.sqrt(ends.length + 1));
  return { ends, colour: translucent(view.run.neutral, opacity), width: 0.7, dashed: false };
}

/** Return a line for each of a model's strongest links.
 * @param {ColouredMap} map @param {number} side @returns {Lines[]} */
function strongestLines({ sides, strength }, side) {
  const { head, strongest } = sides[side];
  if (!head) return [];
  return strongest.map((ratio, rank) => ({
    ends: [head.source[rank], head.target[rank]],
    colour: translucent(strength.colour(ratio), strength.position(ratio)),
    width: 1.5,
    dashed: false,
  }));
}

/** Return the lines from the view's node to these neighbours.
 * @param {ColouredMap} map @param {number[]} neighbours @returns {Lines} */
function spokesOf({ view, layout, theme }, neighbours) {
  const ends = endsOnMap(
    layout,
    neighbours.map((neighbour) => [neighbour, view.node]),
  );
  return { ends, colour: translucent(theme.ink, 0.6), width: 0.8, dashed: false };
}

/** Return where a model's dots lie for a camera, and which of them are in sight.
 * @param {ColouredMap} map @param {number} side @param {Frame} frame @param {Camera} camera */
function dotsOf({ layout, sides }, side, frame, camera) {
  const { points } = sides[side];
  const fit = fitOf(layout, frame);
  const scale = fit * camera.zoom;
  const dotScale = fit * camera.zoom ** 0.65; // so that zooming in parts the dots
  const x = Array.from(points.x, (value) => (value - camera.x) * scale);
  const y = Array.from(points.y, (value) => (value - camera.y) * scale);
  const radii = Array.from(layout.radii, (radius) => Math.max(radius * dotScale, 1));
  const inSight = [...x.keys()].filter(
    (place) =>
      Math.abs(x[place]) < frame.width / 2 + radii[place] &&
      Math.abs(y[place]) < frame.height / 2 + radii[place],
  );
  return { x, y, radii, inSight, scale };
}

/** Return one model's map, around the origin.
 * A large map has the strongest links and names. A small one has the lines to `neighbours`.
 * @param {ColouredMap} map @param {number} side @param {Frame} frame @param {Camera} camera
 * @param {number[]} [neighbours] */
export function mapPanel(map, side, frame, camera, neighbours) {
  const { view, layout, theme } = map;
  const dots = dotsOf(map, side, frame, camera);
  const colours = map.looks[side].map(([, fill]) => fill);
  const borders = map.looks[side].map(([, , border]) => border);
  const [quiet] = theme.shades;
  const quietFirst = [
    ...dots.inSight.filter((place) => borders[place] === quiet),
    ...dots.inSight.filter((place) => borders[place] !== quiet),
  ];

  const lines = neighbours ? [spokesOf(map, neighbours)] : strongestLines(map, side);
  lines.push({ ends: endsOnMap(layout, view.edits), colour: theme.ink, width: 2.5, dashed: true });

  const names = createLabels(map, frame, dots);
  const ringsCentre = names.nameCentre();
  if (!neighbours) {
    const namesRegions = camera.zoom < CLOSEST_ZOOM_WITH_REGIONS && view.paint !== "predicted";
    for (const [label, x, y] of namesRegions ? map.sides[side].points.regions : []) {
      names.nameRegion(label, { x: (x - camera.x) * dots.scale, y: (y - camera.y) * dots.scale });
    }
    names.nameHubs(camera.zoom);
  }
  return {
    x: dots.x,
    y: dots.y,
    radii: dots.radii,
    colours,
    borders,
    order: quietFirst,
    faint: backgroundOf(map, Boolean(neighbours)),
    lines,
    rings: names.rings,
    ringsCentre, // whether the first ring is that of the view's node
    labels: names.labels,
  };
}

/** @typedef {ReturnType<typeof mapPanel>} MapPanel */
