// Paints one panel of map-scene.js, and lets the viewer pan, zoom and pick a node.
/** @import { Camera, Frame, Pick } from "./types.js" */
/** @import { GraphMap, MapPanel } from "./map-scene.js" */
import { button, make, showTip, writeLabels } from "./dom.js";
import { WHOLE, fitOf, mapPanel } from "./map-scene.js";
import { clip } from "./scale.js";
import { factsOf, rowOf } from "./view.js";
import { className, clipped, counted, fixed } from "./words.js";

const MOST_ZOOM = 30;

/** @param {CanvasRenderingContext2D} context @param {MapPanel} panel @param {MapPanel["faint"]} lines */
function paintLines(context, { x, y }, { ends, colour, width, dashed }) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).setLineDash(dashed ? [3, 3] : []);
  for (let n = 0; n < ends.length; n += 2) {
    // one by one, as a long path takes many times as long
    context.beginPath();
    context.moveTo(x[ends[n]], y[ends[n]]);
    context.lineTo(x[ends[n + 1]], y[ends[n + 1]]);
    context.stroke();
  }
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context @param {number[]} circle */
function trace(context, [x, y, radius]) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {CanvasRenderingContext2D} context @param {MapPanel} panel */
function paintDots(context, { order, x, y, radii, colours, borders }) {
  for (const n of order) {
    const [radius, hollow] = [radii[n], colours[n] !== borders[n]];
    context.fillStyle = colours[n];
    if (radius < 1.6 && !hollow) {
      // too small to show its shape, and far quicker
      context.fillRect(x[n] - 0.9 * radius, y[n] - 0.9 * radius, 1.8 * radius, 1.8 * radius);
      continue;
    }
    trace(context, [x[n], y[n], radius]);
    context.fill();
    if (hollow) Object.assign(context, { strokeStyle: borders[n], lineWidth: 0.8 }).stroke();
  }
}

/** @param {HTMLElement} surface @param {HTMLElement} tip
 * @param {{ pick: (pick: Pick) => void, light: (node: number | null) => void, moved?: (camera: Camera) => void }} on */
export function createMap(surface, tip, on) {
  // Three layers, each painted again only when it changes: links, dots, and marks and names.
  const layers = [0, 1, 2].map(() => ({ canvas: make("canvas"), key: "" }));
  const [sheet, marker] = [
    make("div", "sg-sheet", ...layers.map(({ canvas }) => canvas)),
    make("div", { className: "sg-marker", hidden: true }),
  ];
  /** @type {{ map: GraphMap, place: number, frame: Frame, face: string, neighbours?: number[], panel: MapPanel, painted: Camera }} */
  let shown;
  let [camera, pause] = [WHOLE, 0];

  /** @param {GraphMap} map @param {number} place @param {Frame} frame @param {string} face @param {number[]} [neighbours] */
  function show(map, place, frame, face, neighbours) {
    const [{ points }, centre] = [map.sides[place], rowOf(map.layout, map.view.node)];
    if (shown?.map.view.arrangement !== map.view.arrangement) camera = WHOLE;
    else if (shown.map.view.node !== map.view.node && camera.zoom > 1 && centre >= 0) {
      camera = { x: points.x[centre], y: points.y[centre], zoom: camera.zoom };
    }
    const [panel, { ink, paper }] = [mapPanel(map, place, frame, camera, neighbours), map.theme];
    const where = JSON.stringify([frame.width, frame.height, camera, ink, panel.x.slice(0, 9), map.view.arrangement]);
    shown = { map, place, frame, face, neighbours, panel, painted: camera };
    /** @param {number} depth @param {string} key @param {(context: CanvasRenderingContext2D) => void} draw */
    const paint = (depth, key, draw) => {
      const [layer, dots] = [layers[depth], devicePixelRatio];
      if (key && layer.key === key) return;
      layer.key = key;
      const context = Object.assign(layer.canvas, {
        width: frame.width * dots,
        height: frame.height * dots,
      }).getContext("2d");
      context?.setTransform(dots, 0, 0, dots, (dots * frame.width) / 2, (dots * frame.height) / 2);
      if (context) draw(context);
    };
    paint(0, where, (context) => paintLines(context, panel, panel.faint));
    paint(1, where + panel.colours.join() + panel.borders.join(), (context) => paintDots(context, panel));
    paint(2, "", (context) => {
      for (const lines of panel.lines) paintLines(context, panel, lines);
      panel.rings.forEach((ring, n) => {
        const marked = !n && ring[0] === panel.x[centre];
        trace(context, ring);
        if (marked) Object.assign(context, { strokeStyle: paper, lineWidth: 6 }).stroke();
        Object.assign(context, { strokeStyle: ink, lineWidth: marked ? 2.5 : 1 }).stroke();
      });
      context.fillStyle = `${paper}d9`;
      for (const label of panel.labels) {
        context.fillRect(
          label.x - label.width / 2 - 1,
          label.y - 0.58 * label.size,
          label.width + 2,
          1.16 * label.size,
        );
      }
      writeLabels(context, panel.labels, face);
    });
    sheet.style.transform = "";
  }

  /** The picture moves at once, and is painted afresh after a pause. @param {Camera} next */
  function follow(next) {
    const { map, place, frame, painted } = shown;
    const [width, height] = map.layout.extent;
    camera = { x: clip(next.x, -width / 2, width / 2), y: clip(next.y, -height / 2, height / 2), zoom: next.zoom };
    const scale = fitOf(map.layout, frame) * camera.zoom;
    const shift = `${(painted.x - camera.x) * scale}px, ${(painted.y - camera.y) * scale}px`;
    sheet.style.transform = `translate(${shift}) scale(${camera.zoom / painted.zoom})`;
    clearTimeout(pause);
    pause = setTimeout(() => show(shown.map, place, shown.frame, shown.face, shown.neighbours), 150);
  }
  const move = (/** @type {Camera} */ next) => shown && (on.moved ?? follow)(next);
  const scale = () => fitOf(shown.map.layout, shown.frame) * camera.zoom;
  /** The point that lies (u, v) pixels from the middle stays where it is. @param {number} factor */
  function zoom(factor, u = 0, v = 0) {
    const next = clip(camera.zoom * factor, 1, MOST_ZOOM);
    const shift = (1 - camera.zoom / next) / scale();
    move(next === 1 ? WHOLE : { x: camera.x + u * shift, y: camera.y + v * shift, zoom: next });
  }
  /** @param {MouseEvent} event @returns {[number, number]} */
  const fromMiddle = ({ offsetX, offsetY }) => [offsetX - shown.frame.width / 2, offsetY - shown.frame.height / 2];
  /** @param {MouseEvent} event */
  function placeAt(event) {
    const [[u, v], { order, x, y, radii }] = [fromMiddle(event), shown.panel];
    const gap = (/** @type {number} */ n) => Math.hypot(x[n] - u, y[n] - v) - radii[n];
    return order.reduce((best, n) => (gap(n) < (best < 0 ? 8 : gap(best)) ? n : best), -1);
  }
  /** @param {number} place */
  function tipOf(place) {
    const {
      view: { run },
      layout,
      sides,
    } = shown.map;
    const { name, label, split, degree } = factsOf(run, layout.nodes[place]);
    return [
      clipped(name, 60),
      `${className(run, label)}, ${split}, ${counted(degree, "link")}`,
      ...sides.map((side) => {
        const [guess, received] = [side.predicted[place], side.received[place]];
        return `${side.title}${guess < 0 ? "" : `: ${className(run, guess)}`}${received >= 0 ? `; receives ${fixed(received, 3)}×` : ""}`;
      }),
    ];
  }

  /** @type {{ u: number, v: number, from: Camera, dragged: boolean } | null} */
  let grip = null;
  const glass = make("div", "sg-glass");
  glass.onpointerdown = (event) => {
    if (event.button || !shown) return;
    grip = { u: event.clientX, v: event.clientY, from: camera, dragged: false };
    glass.setPointerCapture(event.pointerId);
  };
  glass.onpointermove = (event) => {
    const place = shown && !grip ? placeAt(event) : -1;
    showTip(tip, place < 0 ? [] : tipOf(place), event);
    on.light(place < 0 ? null : shown.map.layout.nodes[place]);
    if (!grip) return;
    const [u, v, { from }] = [event.clientX - grip.u, event.clientY - grip.v, grip];
    if ((grip.dragged ||= Math.hypot(u, v) > 4))
      move({ x: from.x - u / scale(), y: from.y - v / scale(), zoom: from.zoom });
  };
  glass.onpointerup = (event) => {
    const place = grip && !grip.dragged ? placeAt(event) : -1;
    showTip(tip, []);
    if (place >= 0) on.pick({ node: shown.map.layout.nodes[place] });
  };
  glass.onlostpointercapture = () => (grip = null);
  glass.onpointerleave = () => (showTip(tip, []), on.light(null));
  glass.onwheel = (event) => {
    if (!event.ctrlKey || !shown) return;
    event.preventDefault();
    zoom(Math.exp(-clip(event.deltaY, -40, 40) / 100), ...fromMiddle(event));
  };
  const steps = [
    button("+", () => zoom(1.8), { ariaLabel: "Zoom in" }),
    button("−", () => zoom(1 / 1.8), { ariaLabel: "Zoom out" }),
  ];
  surface.append(sheet, marker, glass, make("div", "sg-zoom", ...steps));

  /** @param {number | null} node */
  function light(node) {
    const place = shown && node !== null ? rowOf(shown.map.layout, node) : -1;
    marker.hidden = place < 0;
    if (place >= 0) marker.style.translate = `${shown.panel.x[place]}px ${shown.panel.y[place]}px`;
  }
  return { show, light, follow, remove: () => clearTimeout(pause), panel: () => shown?.panel };
}
