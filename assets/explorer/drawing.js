// Paints the shapes of molecule.js as SVG, in a panel or in the gallery.
/** @import { Frame, Pick } from "./types.js" */
/** @import { Shapes } from "./molecule.js" */

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {Shapes} shapes @param {Frame} frame */
export function drawing({ discs, strokes, labels }, { width, height }) {
  const picture = shape("svg", { class: "sg-drawing", viewBox: `${-width / 2} ${-height / 2} ${width} ${height}` });
  for (const { x, y, size, fill, colour, border } of discs)
    picture.append(shape("circle", { cx: x, cy: y, r: size, fill, stroke: colour, "stroke-width": border }));
  for (const { shaft, width: wide, colour } of strokes)
    picture.append(shape("path", { d: `M${shaft}`, stroke: colour, "stroke-width": wide }));
  for (const { text, x, y, size, colour, align } of labels) {
    const anchor = { left: "start", center: "middle", right: "end" }[align];
    picture.append(shape("text", { x, y, "font-size": size, fill: colour, "text-anchor": anchor }, text));
  }
  return picture;
}

/** @param {HTMLElement} surface @param {{ pick: (pick: Pick) => void, hover: (pick: Pick | null) => void }} on */
export function createDrawing(surface, on) {
  const ring = shape("circle", { class: "sg-ring", r: 0 });
  /** @type {Shapes["discs"]} */
  let discs = [];
  surface.onmousemove = ({ clientX, clientY }) => {
    const box = surface.getBoundingClientRect();
    const [x, y] = [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
    const gaps = discs.map((disc) => Math.hypot(disc.x - x, disc.y - y) - disc.size);
    const least = gaps.reduce((a, b) => Math.min(a, b), Infinity);
    on.hover(least < 6 ? { node: gaps.indexOf(least) } : null);
  };
  surface.onmouseleave = () => on.hover(null);
  surface.onclick = () => on.pick({});
  /** @param {number | null} node */
  function light(node) {
    const { x = 0, y = 0, size = -4 } = discs[node ?? -1] ?? {};
    Object.entries({ cx: x, cy: y, r: size + 4 }).forEach(([name, value]) => ring.setAttribute(name, `${value}`));
  }
  /** @param {Shapes} shapes @param {Frame} frame */
  function show(shapes, frame) {
    discs = shapes.discs;
    surface.replaceChildren(drawing(shapes, frame));
    surface.firstElementChild?.append(ring);
    light(null);
  }
  return { show, light, remove: () => {} };
}
