// Paints a panel of scenes/map.js on three canvases, each again only when it changes.
/** @import { Theme } from "../types.js" */
/** @import { Lines, MapPanel } from "../scenes/map.js" */
/** @import { Room } from "./dom.js" */
import { translucent } from "../scenes/scale.js";
import { stroke, traceCircle, tracePath, writeLabels } from "./canvas.js";
import { make } from "./dom.js";

const SMALLEST_ROUND_DOT = 1.6; // a smaller one cannot show its shape, and a square is far quicker

/** Paint lines one by one, since a single long path takes many times as long.
 * @param {CanvasRenderingContext2D} context @param {MapPanel} panel @param {Lines} lines */
function paintLines(context, { x, y }, { ends, colour, width, dashed }) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dashed ? [3, 3] : []);
  for (let end = 0; end < ends.length; end += 2) {
    const from = ends[end];
    const to = ends[end + 1];
    tracePath(context, [x[from], y[from], x[to], y[to]]);
    context.stroke();
  }
  context.setLineDash([]);
}

/** Paint the dots.
 * @param {CanvasRenderingContext2D} context @param {MapPanel} panel */
function paintDots(context, { order, x, y, radii, colours, borders }) {
  for (const place of order) {
    const radius = radii[place];
    const isHollow = colours[place] !== borders[place];
    context.fillStyle = colours[place];
    if (radius < SMALLEST_ROUND_DOT && !isHollow) {
      const half = 0.9 * radius;
      context.fillRect(x[place] - half, y[place] - half, 2 * half, 2 * half);
      continue;
    }
    traceCircle(context, [x[place], y[place], radius]);
    context.fill();
    if (isHollow) stroke(context, borders[place], 0.8);
  }
}

/** Paint the rings around named nodes, with a bold one for the view's node.
 * @param {CanvasRenderingContext2D} context @param {MapPanel} panel @param {Theme} theme */
function paintRings(context, { rings, ringsCentre }, { ink, paper }) {
  rings.forEach((ring, place) => {
    const isCentre = ringsCentre && place === 0;
    traceCircle(context, ring);
    if (isCentre) stroke(context, paper, 6);
    stroke(context, ink, isCentre ? 2.5 : 1);
  });
}

/** Paint the names, each on a patch of paper.
 * @param {CanvasRenderingContext2D} context @param {MapPanel} panel @param {Theme} theme
 * @param {string} face */
function paintNames(context, { labels }, { paper }, face) {
  context.fillStyle = translucent(paper, 0.85);
  for (const { x, y, width, size } of labels) {
    context.fillRect(x - width / 2 - 1, y - 0.58 * size, width + 2, 1.16 * size);
  }
  writeLabels(context, labels, face);
}

/** Empty a canvas, and return its context with the origin in the middle of the room.
 * @param {HTMLCanvasElement} canvas @param {Room} room */
function cleared(canvas, { width, height }) {
  const density = devicePixelRatio;
  canvas.width = width * density;
  canvas.height = height * density;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(density, 0, 0, density, (density * width) / 2, (density * height) / 2);
  return context;
}

/** Make a sheet with a canvas each for the links, the dots, and all that lies over them. */
export function createLayers() {
  const links = make("canvas");
  const dots = make("canvas");
  const overlay = make("canvas");
  let paintedPlaces = "";
  let paintedColours = "";

  /** Paint a panel.
   * @param {MapPanel} panel @param {Room} room @param {Theme} theme */
  function paint(panel, room, theme) {
    const somePlaces = [panel.x.slice(0, 9), panel.y.slice(0, 9)];
    const places = JSON.stringify([room, theme.ink, somePlaces, panel.faint.ends.length]);
    const colours = places + panel.colours.join() + panel.borders.join();
    if (places !== paintedPlaces) paintLines(cleared(links, room), panel, panel.faint);
    if (colours !== paintedColours) paintDots(cleared(dots, room), panel);
    paintedPlaces = places;
    paintedColours = colours;
    const context = cleared(overlay, room);
    for (const lines of panel.lines) paintLines(context, panel, lines);
    paintRings(context, panel, theme);
    paintNames(context, panel, theme, room.face);
  }

  return { element: make("div", "sg-sheet", links, dots, overlay), paint };
}
