// The main picture: the models' neighbourhoods, maps or molecules side by side, and their legend.
// The explorer, slides, the report and the first page all draw through it.
/** @import { Camera, Heading, Legend, Pick, Picture } from "../types.js" */
/** @import { Room } from "./dom.js" */
import { fill, make, roomIn } from "./dom.js";
import { createGraphPainter } from "./graph.js";
import { briefLegendParts, legendParts, makeTip, showTip } from "./legend.js";
import { createMapPainter } from "./map.js";
import { createNeighbourhoodPainter } from "./neighbourhood.js";

/**
 * @typedef {object} Painter It keeps one panel on its surface.
 * @property {(panel: any, room: Room, moving: boolean) => object} show Returns the shapes shown.
 * @property {(node: number | null) => void} light
 * @property {(camera: any) => void} follow Takes up the pan and zoom of the panel beside it.
 * @property {() => void} remove
 */

/**
 * @typedef {object} Listeners What a painter reports to.
 * @property {HTMLElement} tip
 * @property {(pick: Pick) => void} pick
 * @property {(pick: Pick | null) => void} hover
 * @property {(node: number | null) => void} light
 * @property {(camera: any) => void} move
 * @property {(camera: Camera) => void} [settle] When a map has come to rest.
 */

/** @type {Record<Picture["kind"], (surface: HTMLElement, on: Listeners, vis: any) => Painter>} */
const PAINTERS = {
  neighbourhood: createNeighbourhoodPainter,
  map: createMapPainter,
  graph: createGraphPainter,
};

/** Keep pictures in an element.
 * @param {HTMLElement} element @param {any} vis
 * @param {{ pick?: (pick: Pick) => void, light?: (node: number | null) => void,
 *   settle?: (camera: Camera) => void }} on
 * @param {HTMLElement} [beforeLegend] With it, the legend takes only the rest of its line. */
export function createStage(element, vis, on, beforeLegend) {
  const row = make("div", "sg-row");
  const legend = make("div", "sg-legend");
  const tip = makeTip();
  const footer = beforeLegend ? make("div", "sg-brief", beforeLegend, legend) : legend;
  const partsOf = beforeLegend ? briefLegendParts : legendParts;
  fill(element, row, footer, tip).classList.add("sg-stage");
  /** @type {{ heading: HTMLElement, surface: HTMLElement, painter: Painter }[]} */
  let panels = [];
  /** @type {Picture | undefined} */
  let shown;
  /** @type {number | null} */
  let lit = null;
  let shownLegend = "";
  /** @type {{ scene?: { panels: object[] } }} What is painted, for tests and benchmarks. */
  const state = {};
  Object.assign(element, { state });

  /** Light a node in every panel, or none.
   * @param {number | null} node */
  function light(node) {
    if (node === lit) return;
    lit = node;
    for (const { painter } of panels) painter.light(node);
    on.light?.(node);
  }

  /** @type {Listeners} */
  const listeners = {
    tip,
    light,
    settle: on.settle,
    pick(pick) {
      showTip(tip, []);
      light(null);
      on.pick?.(pick);
    },
    hover(pick) {
      row.style.cursor = pick && on.pick ? "pointer" : "";
      // In a corner, since beside the pointer it would hide the same node in the other panel.
      showTip(tip, shown?.tip(pick) ?? []);
      light(pick?.node ?? pick?.edge?.[0] ?? null);
    },
    move(camera) {
      for (const { painter } of panels) painter.follow(camera);
    },
  };

  /** Stop the painters. */
  function remove() {
    for (const { painter } of panels) painter.remove();
  }

  /** Replace the panels with empty ones for a kind of picture.
   * @param {Picture["kind"]} kind @param {number} count */
  function makePanels(kind, count) {
    remove();
    row.replaceChildren();
    row.dataset.kind = kind;
    panels = Array.from({ length: count }, () => {
      const heading = make("div", "sg-heading");
      const surface = make("div", { className: "sg-surface", role: "img" });
      row.append(make("div", "sg-panel", heading, surface));
      return { heading, surface, painter: PAINTERS[kind](surface, listeners, vis) };
    });
  }

  /** Write what stands around the panels.
   * @param {Picture["kind"]} kind @param {{ headings: Heading[], legend: Legend }} framing */
  function frame(kind, framing) {
    framing.headings.forEach(({ title, subtitle }, side) => {
      const { heading, surface } = panels[side];
      fill(heading, make("span", "sg-title", title), make("span", "sg-subtitle", subtitle));
      surface.ariaLabel = `The ${kind} in ${title || "the graph"}`;
    });
    const newLegend = JSON.stringify(framing.legend);
    if (newLegend !== shownLegend) fill(legend, ...partsOf(framing.legend));
    shownLegend = newLegend;
  }

  /** Show a picture. The words come first, and the panels take the room that is left.
   * @param {Picture} picture */
  function show(picture, moving = false) {
    const framing = picture.framing();
    const count = framing.headings.length;
    if (picture.kind !== shown?.kind || count !== panels.length) makePanels(picture.kind, count);
    shown = picture;
    frame(picture.kind, framing);
    const room = roomIn(panels[0].surface);
    if (!room.width) return;
    const painted = picture.panels(room).map((panel, side) => {
      const { painter } = panels[side];
      const shapes = painter.show(panel, room, moving);
      if (lit !== null) painter.light(lit);
      return { ...framing.headings[side], ...shapes };
    });
    state.scene = { panels: painted };
  }

  return { show, light, remove, room: () => roomIn(panels[0].surface) };
}

/** @typedef {ReturnType<typeof createStage>} Stage */
