// Paints one panel of scene.js. vis-network draws the nodes, and pans and zooms. Links are drawn here, because its
// own arrowheads grow with three times the width.
/** @import { Pick } from "./types.js" */
/** @import { Panel } from "./scene.js" */
import { writeLabels } from "./dom.js";

const MOVE_MILLISECONDS = 320;
const ACCENT = "#6273e0";

/** The panel part of the way from an older one. What is new comes from where the new centre was.
 * @param {Panel} old @param {Panel} next @param {number} share @returns {Panel} */
export function between(old, next, share) {
  const start = old.nodes.find(({ id }) => id === next.nodes[0].id) ?? { x: 0, y: 0 };
  /** @param {any[]} before @param {any[]} after */
  const moved = (before, after) => {
    const known = new Map(before.map((x) => [x.id, x]));
    return after.map((to) => {
      const from = known.get(to.id) ?? { x: start.x, y: start.y, size: 0, width: 0 };
      const mix = (/** @type {number} */ a, /** @type {number} */ b) => a + share * (b - a);
      const path = (/** @type {string} */ name) =>
        to[name]?.map((/** @type {number} */ x, /** @type {number} */ n) =>
          mix(from[name]?.[n] ?? (n % 2 ? start.y : start.x), x),
        );
      const place = { x: mix(from.x, to.x), y: mix(from.y, to.y), opacity: known.has(to.id) ? 1 : share };
      return {
        ...to,
        ...place,
        ...(to.shaft && { shaft: path("shaft"), head: path("head"), width: mix(from.width, to.width) }),
      };
    });
  };
  return {
    ...next,
    nodes: moved(old.nodes, next.nodes),
    links: moved(old.links, next.links),
    labels: moved(old.labels, next.labels),
  };
}

/** The node, name or link at a point. @param {Panel} panel @param {number} x @param {number} y @returns {Pick | null} */
export function pickAt({ nodes, labels, links }, x, y) {
  const named = labels.find((label) => {
    const middle = label.x + { left: 0.5, center: 0, right: -0.5 }[label.align] * label.width;
    return Math.abs(x - middle) <= label.width / 2 + 3 && Math.abs(y - label.y) <= 0.6 * label.size;
  });
  const id = nodes.find((node) => Math.hypot(x - node.x, y - node.y) <= node.size + 3)?.id ?? named?.of;
  if (typeof id === "number") return { node: id };
  if (id === "rest") return { rest: true };
  const gaps = links.map(({ id: own, width, shaft: [a, b, c, d] }) => {
    const along = Math.max(0, Math.min(1, ((x - a) * (c - a) + (y - b) * (d - b)) / ((c - a) ** 2 + (d - b) ** 2)));
    return own === id ? -Infinity : Math.hypot(x - a - along * (c - a), y - b - along * (d - b)) - width / 2;
  });
  const link = Math.min(...gaps) < 6 && links[gaps.indexOf(Math.min(...gaps))];
  return link ? { edge: [link.source, link.target] } : null;
}

/** @param {CanvasRenderingContext2D} context @param {number[]} points */
function trace(context, points) {
  context.beginPath();
  for (let n = 0; n < points.length; n += 2) context.lineTo(points[n], points[n + 1]);
}

/** @param {CanvasRenderingContext2D} context @param {Panel} panel @param {number | null} lit */
function paintLinks(context, { links, labels }, lit) {
  for (const { source, shaft, width, selected } of links.filter((x) => x.selected || x.source === lit)) {
    Object.assign(context, { strokeStyle: ACCENT + (selected ? "55" : "33"), lineWidth: width + 11, lineCap: "round" });
    trace(context, shaft);
    for (const { x, y, width: long } of labels.filter((label) => label.of === source && label.x)) {
      context.moveTo(x, y);
      context.lineTo(x + Math.sign(x) * long, y);
    }
    context.lineWidth = Math.max(context.lineWidth, 16);
    context.stroke();
  }
  for (const { shaft, head, width, colour, dashed } of links.toSorted((a, b) => a.width - b.width)) {
    Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineCap: "butt" });
    context.lineWidth = Math.max(width, 0.6); // a link never vanishes
    context.setLineDash(dashed ? [6, 5] : []);
    trace(context, shaft);
    context.stroke();
    trace(context, head ?? []);
    context.fill();
  }
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context @param {Panel} panel @param {string} face */
function paintMarks(context, { nodes, labels }, face) {
  for (const { x, y, cross } of nodes.filter((node) => node.cross)) {
    trace(context, [x - cross, y - cross, x + cross, y + cross, x, y, x - cross, y + cross, x + cross, y - cross]);
    for (const [strokeStyle, share] of /** @type {[string, number][]} */ ([
      ["#1b2030", 0.9],
      ["#fff", 0.45],
    ])) {
      Object.assign(context, { strokeStyle, lineWidth: share * cross, lineCap: "round", lineJoin: "round" }).stroke();
    }
  }
  writeLabels(context, labels, face);
}

/** @param {any} vis @param {HTMLElement} surface
 * @param {{ pick: (pick: Pick) => void, hover: (pick: Pick | null) => void, moved: (camera: object) => void }} on */
export function createPanel(vis, surface, on) {
  const dots = new vis.DataSet();
  const network = new vis.Network(
    surface,
    { nodes: dots },
    {
      physics: false,
      autoResize: false,
      layout: { improvedLayout: false },
      nodes: { chosen: false },
      interaction: { dragNodes: false, selectable: false, dragView: !matchMedia("(pointer: coarse)").matches },
    },
  );
  /** @type {{ panel?: Panel, now?: Panel, lit: number | null, face: string, frame: number, size: string }} */
  const state = { lit: null, face: "", frame: 0, size: "" };
  const at = (/** @type {{ x: number, y: number }} */ { x, y }) => (state.panel ? pickAt(state.panel, x, y) : null);
  network.on("beforeDrawing", (/** @type {any} */ context) => state.now && paintLinks(context, state.now, state.lit));
  network.on("afterDrawing", (/** @type {any} */ context) => state.now && paintMarks(context, state.now, state.face));
  for (const name of ["zoom", "dragging", "dragEnd"]) {
    network.on(name, () => on.moved({ position: network.getViewPosition(), scale: network.getScale() }));
  }
  network.on("click", (/** @type {any} */ { pointer }) => on.pick(at(pointer.canvas) ?? {}));
  surface.onmousemove = (event) => on.hover(at(network.DOMtoCanvas({ x: event.offsetX, y: event.offsetY })));
  surface.onmouseleave = () => on.hover(null);
  // A plain wheel scrolls the page; with Ctrl, or a pinch, it zooms.
  surface.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);

  /** @param {Panel} now */
  function paint(now) {
    state.now = now;
    // moveNode would schedule a redraw for each node.
    for (const { id, x, y } of now.nodes) Object.assign(network.body.nodes[id], { x, y });
    network.body.emitter.emit("_redraw");
  }

  /** @param {Panel} panel @param {string} face @param {string} size The surface's. @param {boolean} moving */
  function show(panel, face, size, moving) {
    const [old, started, ids] = [state.now, performance.now(), new Set(panel.nodes.map(({ id }) => id))];
    const refit = size !== state.size || panel.nodes[0].id !== state.panel?.nodes[0].id;
    if (size !== state.size) network.setSize("100%", "100%");
    const before = new Map(state.panel?.nodes.map((node) => [node.id, node]));
    Object.assign(state, { panel, face, size });
    cancelAnimationFrame(state.frame);
    const look = (/** @type {Panel["nodes"][number]} */ { id, size: radius, square, fill, colour, border }) => ({
      id,
      size: radius,
      shape: square ? "square" : "dot",
      borderWidth: border,
      color: { background: fill, border: colour },
    });
    const fresh = panel.nodes.filter((node) => {
      const was = before.get(node.id);
      return !was || JSON.stringify(look(was)) !== JSON.stringify(look(node));
    });
    network.body.emitter.emit("_blockRedraw"); // or each of these would ask for one
    dots.remove([...before.keys()].filter((id) => !ids.has(id)));
    dots.update(fresh.map((node) => ({ ...look(node), x: node.x, y: node.y })));
    network.body.emitter.emit("_allowRedraw");
    if (refit) network.body.view.scale = 1;
    if (refit) network.body.view.translation = { x: surface.clientWidth / 2, y: surface.clientHeight / 2 };
    if (!old || !moving || matchMedia("(prefers-reduced-motion: reduce)").matches) return paint(panel);
    const step = () => {
      const left = 1 - Math.min(1, (performance.now() - started + 16) / MOVE_MILLISECONDS);
      paint(left ? between(old, panel, 1 - left ** 3) : panel);
      if (left) state.frame = requestAnimationFrame(step);
    };
    state.frame = requestAnimationFrame(step);
  }

  return {
    show,
    /** @param {number | null} lit */
    light(lit) {
      state.lit = lit;
      network.body.emitter.emit("_requestRedraw");
    },
    follow: (/** @type {object} */ camera) => network.moveTo(camera),
    remove: () => (cancelAnimationFrame(state.frame), network.destroy()),
  };
}
