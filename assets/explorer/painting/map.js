// One model's map, in which the viewer can pan, zoom and pick a node.
/** @import { Camera, Pick, Point } from "../types.js" */
/** @import { MapPanel } from "../scenes/map.js" */
/** @import { ColouredMap } from "../scenes/map-legend.js" */
/** @import { Room } from "./dom.js" */
import { clip } from "../numbers/basics.js";
import { fitOf, mapPanel } from "../scenes/map.js";
import { rowOf } from "../view/run.js";
import { MOST_ZOOM, WHOLE_MAP } from "../view/view.js";
import { mapTip } from "../words/map.js";
import { button, make } from "./dom.js";
import { showTip } from "./legend.js";
import { createLayers } from "./map-layers.js";

const ZOOM_STEP = 1.8;
const REPAINT_MILLISECONDS = 150; // after the last move
const NEAR_A_DOT = 8; // pixels
const LEAST_DRAG = 4;

/** @typedef {{ map: ColouredMap, side: number, neighbours?: number[] }} MapChoice */

/** Return the place of the dot nearest to a point, or -1 if none is near.
 * @param {MapPanel} panel @param {Point} point */
function placeAt({ order, x, y, radii }, point) {
  let nearest = -1;
  let leastGap = NEAR_A_DOT;
  for (const place of order) {
    const gap = Math.hypot(x[place] - point.x, y[place] - point.y) - radii[place];
    if (gap >= leastGap) continue;
    nearest = place;
    leastGap = gap;
  }
  return nearest;
}

/** Return a camera whose middle lies on the map.
 * @param {Camera} camera @param {ColouredMap} map */
function keptOnMap({ x, y, zoom }, { layout }) {
  const [width, height] = layout.extent;
  return { x: clip(x, -width / 2, width / 2), y: clip(y, -height / 2, height / 2), zoom };
}

/** Keep a map on a surface. Without a listener for moves, it follows its own.
 * @param {HTMLElement} surface
 * @param {{ tip: HTMLElement, pick: (pick: Pick) => void, light: (node: number | null) => void,
 *   move?: (camera: Camera) => void, settle?: (camera: Camera) => void }} on */
export function createMapPainter(surface, on) {
  const layers = createLayers();
  const marker = make("div", { className: "sg-marker", hidden: true });
  const glass = make("div", "sg-glass");
  /** @type {MapChoice & { room: Room, panel: MapPanel, camera: Camera }} As last painted. */
  let shown;
  let camera = WHOLE_MAP;
  let repainting = 0;
  /** @type {{ x: number, y: number, camera: Camera, isDragged: boolean } | null} */
  let grip = null;

  /** Paint a map for the current camera, and return its shapes.
   * @param {MapChoice} choice @param {Room} room */
  function paint({ map, side, neighbours }, room) {
    const panel = mapPanel(map, side, room, camera, neighbours);
    shown = { map, side, neighbours, room, panel, camera };
    layers.paint(panel, room, map.theme);
    layers.element.style.transform = "";
    return panel;
  }

  /** Show a map as its view's camera has it, unless the viewer is moving it.
   * @param {MapChoice} choice @param {Room} room */
  function show(choice, room) {
    if (!repainting) camera = keptOnMap(choice.map.view.camera, choice.map);
    return paint(choice, room);
  }

  /** Paint the map where it has come to rest, and report that. */
  function settle() {
    repainting = 0;
    paint(shown, shown.room);
    on.settle?.(camera);
  }

  /** Return the pixels for each unit of the layout. */
  function scale() {
    return fitOf(shown.map.layout, shown.room) * camera.zoom;
  }

  /** Shift the painted picture to a camera at once, and paint it afresh after a pause.
   * @param {Camera} next */
  function follow(next) {
    camera = keptOnMap(next, shown.map);
    const shiftX = (shown.camera.x - camera.x) * scale();
    const shiftY = (shown.camera.y - camera.y) * scale();
    const growth = camera.zoom / shown.camera.zoom;
    layers.element.style.transform = `translate(${shiftX}px, ${shiftY}px) scale(${growth})`;
    clearTimeout(repainting);
    repainting = setTimeout(settle, REPAINT_MILLISECONDS);
  }
  const move = on.move ?? follow;

  /** Zoom such that a point, in pixels from the middle, stays where it is.
   * @param {number} factor */
  function zoomBy(factor, { x, y } = { x: 0, y: 0 }) {
    if (!shown) return;
    const zoom = clip(camera.zoom * factor, 1, MOST_ZOOM);
    const shift = (1 - camera.zoom / zoom) / scale();
    move(zoom === 1 ? WHOLE_MAP : { x: camera.x + x * shift, y: camera.y + y * shift, zoom });
  }

  /** Return where the pointer is, in pixels from the middle.
   * @param {MouseEvent} event */
  function fromMiddle({ offsetX, offsetY }) {
    return { x: offsetX - shown.room.width / 2, y: offsetY - shown.room.height / 2 };
  }

  /** Light the dot at a place and show its tip, or with -1 neither.
   * @param {number} place @param {MouseEvent} event */
  function hover(place, event) {
    showTip(on.tip, place < 0 ? [] : mapTip(shown.map, place), event);
    on.light(place < 0 ? null : shown.map.layout.nodes[place]);
  }

  glass.onpointerdown = (event) => {
    if (event.button || !shown) return;
    grip = { x: event.clientX, y: event.clientY, camera, isDragged: false };
    glass.setPointerCapture(event.pointerId);
  };
  glass.onpointermove = (event) => {
    hover(shown && !grip ? placeAt(shown.panel, fromMiddle(event)) : -1, event);
    if (!grip) return;
    const dragX = event.clientX - grip.x;
    const dragY = event.clientY - grip.y;
    if (Math.hypot(dragX, dragY) > LEAST_DRAG) grip.isDragged = true;
    if (!grip.isDragged) return;
    const { x, y, zoom } = grip.camera;
    move({ x: x - dragX / scale(), y: y - dragY / scale(), zoom });
  };
  glass.onpointerup = (event) => {
    showTip(on.tip, []);
    if (!grip || grip.isDragged) return;
    const place = placeAt(shown.panel, fromMiddle(event));
    if (place >= 0) on.pick({ node: shown.map.layout.nodes[place] });
  };
  glass.onlostpointercapture = () => {
    grip = null;
  };
  glass.onpointerleave = (event) => hover(-1, event);
  glass.onwheel = (event) => {
    if (!event.ctrlKey || !shown) return; // a plain wheel scrolls the page
    event.preventDefault();
    zoomBy(Math.exp(-clip(event.deltaY, -40, 40) / 100), fromMiddle(event));
  };
  const zoomIn = button("+", () => zoomBy(ZOOM_STEP), { ariaLabel: "Zoom in" });
  const zoomOut = button("−", () => zoomBy(1 / ZOOM_STEP), { ariaLabel: "Zoom out" });
  surface.append(layers.element, marker, glass, make("div", "sg-zoom", zoomIn, zoomOut));

  /** Put the marker on a node, or hide it.
   * @param {number | null} node */
  function light(node) {
    const place = shown && node !== null ? rowOf(shown.map.layout, node) : -1;
    marker.hidden = place < 0;
    if (place >= 0) marker.style.translate = `${shown.panel.x[place]}px ${shown.panel.y[place]}px`;
  }

  return { show, light, follow, remove: () => clearTimeout(repainting) };
}
