// Paints one panel of scenes/neighbourhood.js. vis-network draws the nodes, and pans and zooms.
// Links are drawn here, because its own arrowheads grow with three times the width.
/** @import { Point } from "../types.js" */
/** @import { Dot, Panel } from "../scenes/neighbourhood.js" */
/** @import { Room } from "./dom.js" */
/** @import { Listeners, Painter } from "./stage.js" */
import { translucent } from "../scenes/scale.js";
import { stroke, tracePath, writeLabels } from "./canvas.js";
import { between } from "./motion.js";
import { pickAt } from "./picking.js";

const MOVE_MILLISECONDS = 320;
const FRAME_MILLISECONDS = 16;
const ACCENT = "#6273e0";
const THINNEST = 1; // so that a link never vanishes

/** Paint a band behind the selected link and the lit one, and behind their names.
 * @param {CanvasRenderingContext2D} context @param {Panel} panel @param {number | null} lit */
function paintHighlights(context, { links, labels }, lit) {
  context.lineCap = "round";
  for (const { source, shaft, width, selected } of links) {
    if (!selected && source !== lit) continue;
    tracePath(context, shaft);
    for (const label of labels.filter(({ of, x }) => of === source && x !== 0)) {
      context.moveTo(label.x, label.y);
      context.lineTo(label.x + Math.sign(label.x) * label.width, label.y);
    }
    stroke(context, translucent(ACCENT, selected ? 1 / 3 : 0.2), Math.max(width + 11, 16));
  }
}

/** Paint the arrows, the widest on top.
 * @param {CanvasRenderingContext2D} context @param {Panel} panel */
function paintLinks(context, { links }) {
  context.lineCap = "butt";
  for (const { shaft, head, width, colour, dashed } of links.toSorted(
    (a, b) => a.width - b.width,
  )) {
    context.setLineDash(dashed ? [6, 5] : []);
    tracePath(context, shaft);
    stroke(context, colour, Math.max(width, THINNEST));
    tracePath(context, head ?? []);
    context.fillStyle = colour;
    context.fill();
  }
  context.setLineDash([]);
}

/** Paint a cross on each dot that has one, in the ink of the centre's name.
 * @param {CanvasRenderingContext2D} context @param {Panel} panel */
function paintCrosses(context, { nodes, labels }) {
  context.lineCap = "round";
  context.lineJoin = "round";
  for (const { x, y, cross } of nodes.filter((node) => node.cross)) {
    const falling = [x - cross, y - cross, x + cross, y + cross];
    const rising = [x - cross, y + cross, x + cross, y - cross];
    tracePath(context, [...falling, x, y, ...rising]);
    stroke(context, labels[0].colour, Math.max(0.4 * cross, 1));
  }
}

/** Return a dot's look in vis-network's terms.
 * @param {Dot} dot */
function lookOf({ id, size, square, fill, colour, border }) {
  return {
    id,
    size,
    shape: square ? "square" : "dot",
    borderWidth: border,
    color: { background: fill, border: colour },
  };
}

/** Bring vis-network's nodes from one panel's to another's, and touch only those that differ.
 * @param {any} network @param {any} dots Its DataSet. @param {Dot[]} before @param {Dot[]} after */
function updateDots(network, dots, before, after) {
  const oldLooks = new Map(before.map((dot) => [dot.id, JSON.stringify(lookOf(dot))]));
  const ids = new Set(after.map(({ id }) => id));
  const differing = after.filter((dot) => oldLooks.get(dot.id) !== JSON.stringify(lookOf(dot)));
  network.body.emitter.emit("_blockRedraw"); // or each change would ask for one
  dots.remove([...oldLooks.keys()].filter((id) => !ids.has(id)));
  dots.update(differing.map((dot) => ({ ...lookOf(dot), x: dot.x, y: dot.y })));
  network.body.emitter.emit("_allowRedraw");
}

/** Keep a neighbourhood's panel on a surface.
 * @param {HTMLElement} surface @param {Listeners} on @param {any} vis @returns {Painter} */
export function createNeighbourhoodPainter(surface, on, vis) {
  const dots = new vis.DataSet();
  const isTouchScreen = matchMedia("(pointer: coarse)").matches; // where a drag scrolls the page
  const network = new vis.Network(
    surface,
    { nodes: dots },
    {
      physics: false,
      autoResize: false,
      layout: { improvedLayout: false },
      nodes: { chosen: false },
      interaction: { dragNodes: false, selectable: false, dragView: !isTouchScreen },
    },
  );
  /** @type {Panel | undefined} Where the motion ends. */
  let goal;
  /** @type {Panel | undefined} Where it is now. */
  let painted;
  /** @type {number | null} */
  let lit = null;
  /** @type {Room} */
  let room = { width: 0, height: 0, text: 0, face: "" };
  let animation = 0;

  /** Return what lies at a point of the canvas.
   * @param {Point} point */
  function pickOn({ x, y }) {
    return goal ? pickAt(goal, x, y) : null;
  }

  network.on("beforeDrawing", (/** @type {CanvasRenderingContext2D} */ context) => {
    if (!painted) return;
    paintHighlights(context, painted, lit);
    paintLinks(context, painted);
  });
  network.on("afterDrawing", (/** @type {CanvasRenderingContext2D} */ context) => {
    if (!painted) return;
    paintCrosses(context, painted);
    writeLabels(context, painted.labels, room.face);
  });
  for (const event of ["zoom", "dragging", "dragEnd"]) {
    network.on(event, () =>
      on.move({ position: network.getViewPosition(), scale: network.getScale() }),
    );
  }
  network.on("click", (/** @type {any} */ { pointer, event }) => {
    // The second half of a double click would land on whatever has moved under the pointer.
    if (event.tapCount === 1) on.pick(pickOn(pointer.canvas) ?? {});
  });
  surface.onmousemove = ({ offsetX, offsetY }) =>
    on.hover(pickOn(network.DOMtoCanvas({ x: offsetX, y: offsetY })));
  surface.onmouseleave = () => on.hover(null);
  // A plain wheel scrolls the page. With Ctrl, or as a pinch, it reaches vis-network and zooms.
  surface.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey) event.stopPropagation();
    },
    true,
  );

  /** Paint a panel at once.
   * @param {Panel} panel */
  function paint(panel) {
    painted = panel;
    // vis-network's moveNode would schedule a redraw for each node.
    for (const { id, x, y } of panel.nodes) Object.assign(network.body.nodes[id], { x, y });
    network.body.emitter.emit("_redraw");
  }

  /** Move from one panel to another, slowing towards the end.
   * @param {Panel} from @param {Panel} to */
  function glide(from, to) {
    const started = performance.now() - FRAME_MILLISECONDS;
    const step = () => {
      const remaining = 1 - (performance.now() - started) / MOVE_MILLISECONDS;
      if (remaining <= 0) return paint(to);
      paint(between(from, to, 1 - remaining ** 3));
      animation = requestAnimationFrame(step);
    };
    animation = requestAnimationFrame(step);
  }

  /** Show a panel. The viewer's pan and zoom last until the centre or the room changes.
   * @param {Panel} panel @param {Room} newRoom @param {boolean} moving */
  function show(panel, newRoom, moving) {
    const isResized = newRoom.width !== room.width || newRoom.height !== room.height;
    const hasNewCentre = panel.nodes[0].id !== goal?.nodes[0].id;
    if (isResized) network.setSize("100%", "100%");
    cancelAnimationFrame(animation);
    updateDots(network, dots, goal?.nodes ?? [], panel.nodes);
    goal = panel;
    room = newRoom;
    if (isResized || hasNewCentre) {
      network.body.view.scale = 1;
      network.body.view.translation = { x: room.width / 2, y: room.height / 2 };
    }
    const prefersStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (painted && moving && !prefersStill) glide(painted, panel);
    else paint(panel);
    return panel;
  }

  return {
    show,
    light(node) {
      lit = node;
      network.body.emitter.emit("_requestRedraw");
    },
    follow: (camera) => network.moveTo(camera),
    remove() {
      cancelAnimationFrame(animation);
      network.destroy();
    },
  };
}
