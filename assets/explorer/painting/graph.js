// Paints the shapes of scenes/molecule.js as SVG, in a panel or in the gallery.
/** @import { Frame } from "../types.js" */
/** @import { Shapes } from "../scenes/molecule.js" */
/** @import { Listeners, Painter } from "./stage.js" */
import { smallest } from "../numbers/basics.js";

const NEAR_A_NODE = 6; // pixels

/** Set an SVG element's attributes.
 * @param {Element} element @param {Record<string, string | number>} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
}

/** Make an SVG element.
 * @param {string} tag @param {Record<string, string | number>} attributes
 * @param {string[]} texts */
function shape(tag, attributes, ...texts) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...texts);
  return element;
}

/** Make a graph's drawing.
 * @param {Shapes} shapes @param {Frame} frame */
export function drawing({ discs, strokes, labels }, { width, height }) {
  const viewBox = `${-width / 2} ${-height / 2} ${width} ${height}`;
  const svg = shape("svg", { class: "sg-drawing", viewBox });
  for (const { x, y, size, fill, colour, border } of discs) {
    svg.append(
      shape("circle", { cx: x, cy: y, r: size, fill, stroke: colour, "stroke-width": border }),
    );
  }
  for (const stroke of strokes) {
    svg.append(
      shape("path", { d: `M${stroke.shaft}`, stroke: stroke.colour, "stroke-width": stroke.width }),
    );
  }
  for (const { text, x, y, size, colour } of labels) {
    svg.append(
      shape("text", { x, y, "font-size": size, fill: colour, "text-anchor": "middle" }, text),
    );
  }
  return svg;
}

/** Keep a graph's drawing on a surface.
 * @param {HTMLElement} surface @param {Listeners} on @returns {Painter} */
export function createGraphPainter(surface, on) {
  const ring = shape("circle", { class: "sg-ring", r: 0 });
  /** @type {Shapes["discs"]} */
  let discs = [];

  surface.onmousemove = ({ clientX, clientY }) => {
    const box = surface.getBoundingClientRect();
    const x = clientX - box.left - box.width / 2;
    const y = clientY - box.top - box.height / 2;
    const gaps = discs.map((disc) => Math.hypot(disc.x - x, disc.y - y) - disc.size);
    const leastGap = smallest(gaps);
    on.hover(leastGap < NEAR_A_NODE ? { node: gaps.indexOf(leastGap) } : null);
  };
  surface.onmouseleave = () => on.hover(null);
  surface.onclick = () => on.pick({});

  /** Put the ring around a node, or hide it.
   * @param {number | null} node */
  function light(node) {
    const disc = discs[node ?? -1];
    setAttributes(ring, disc ? { cx: disc.x, cy: disc.y, r: disc.size + 4 } : { r: 0 });
  }

  /** Show a graph's shapes.
   * @param {Shapes} shapes @param {Frame} frame */
  function show(shapes, frame) {
    discs = shapes.discs;
    const svg = drawing(shapes, frame);
    svg.append(ring);
    surface.replaceChildren(svg);
    light(null);
    return shapes;
  }

  return { show, light, follow() {}, remove() {} };
}
