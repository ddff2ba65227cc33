// A neighbourhood as shapes. painting/neighbourhood.js paints them on a page, and
// supergat/present/export/scenes.py in a file.
/** @import { Frame, Label, Point, Theme } from "../types.js" */
/** @import { Neighbourhood } from "../numbers/neighbourhood.js" */
import { clip } from "../numbers/basics.js";
import { factsOf } from "../view/run.js";
import { applying, clipped, counted, fixed, percent } from "../words/format.js";
import { givenWords } from "../words/names.js";
import { arrange, arrow } from "./layout.js";
import { dotsOf, guessOf, shadingOf } from "./neighbourhood-legend.js";
import { translucent } from "./scale.js";
import { BOLD_WIDTH, LINE_HEIGHT, distinctNames, widthOf, wrapped } from "./text.js";

const ORIGIN = { x: 0, y: 0 };
const SQUARE_SIDE = 0.886; // in radii of a circle of the same area
const PLAIN_WIDTH = 1.5; // of a link without α

/**
 * @typedef {{ id: number | string, x: number, y: number, size: number, square: boolean,
 *   fill: string, colour: string, border: number, cross: number, predicted: number }} Dot
 * @typedef {{ id: number | string, source: number, target: number, shaft: number[],
 *   head: number[] | null, width: number, colour: string, dashed: boolean,
 *   selected: boolean }} Arrow
 * @typedef {{ nodes: Dot[], links: Arrow[], labels: Label[] }} Panel
 */

/** Return the width that α = 1 would have. Every link of both panels is α times this.
 * An even share keeps its width from model to model, unless the strongest link would be too wide.
 * @param {Neighbourhood} around @param {Frame} frame */
function fullWidth({ heard, ring, parents, sides, style }, { text }) {
  const sources = heard.length + 1;
  const links = sides.flatMap((side) => [...side.links, ...side.keptLinks]);
  const alphas = links.map(({ alpha }) => Math.abs(alpha) || 0);
  const strongest = style.live ? Math.min(2.5 / sources, 1) : Math.max(...alphas);
  const evenWidth = clip(80 / (ring.length + 1), 2, 5);
  const widest = parents.size ? 9 : 20; // a second hop's links are short, and pass between names
  return Math.min(evenWidth * sources, widest / (strongest || 1)) * (text / 14);
}

/** Return a dot's relative radius. Each doubling of a node's links adds the same step.
 * @param {number} degree */
function bulkOf(degree) {
  return 2.6 + Math.log2(1 + degree);
}

/** Return the places, sizes and scales that the panels share.
 * There is a spot for each drawn node but the centre, in the order of a side's links.
 * @param {Neighbourhood} around @param {Frame} frame @param {Theme} theme */
function planOf(around, frame, theme) {
  const { view, ring, parents, style } = around;
  const { text } = frame;
  const others = [...ring, ...parents.keys()].map((node) => ({ node, ...factsOf(view.run, node) }));
  const longestName = Math.max(0, ...others.map(({ name }) => widthOf(clipped(name))));
  const { places, step, size, largest, hub, pole } = arrange(ring, parents, frame, longestName);
  const largestBulk = Math.max(...others.map(({ degree }) => bulkOf(degree)));
  const radiusUnit = Math.min(0.135 * text, (0.85 * largest) / largestBulk);

  const withNumbers = !style.bare && step >= 1.8 * text;
  const nameSize = withNumbers ? Math.min(text, step / 2.25) : size;
  const numberSize = 0.88 * nameSize;
  const heightForName = withNumbers ? step - LINE_HEIGHT * numberSize : step;
  const lines = Math.min(2, Math.floor(heightForName / (LINE_HEIGHT * nameSize)));
  const spots = others.map((facts) => {
    const { x, y } = places.get(facts.node) ?? ORIGIN;
    const radius = radiusUnit * bulkOf(facts.degree);
    const nameStart = Math.abs(x) + radius + 0.3 * nameSize;
    const room = (frame.width / 2 - nameStart - 3) / nameSize;
    return { ...facts, x, y, radius, nameStart, room, lines };
  });
  return {
    around,
    frame,
    theme,
    spots,
    names: distinctNames(spots),
    shading: shadingOf(around, theme),
    dots: dotsOf(around, theme),
    fullWidth: fullWidth(around, frame),
    hub,
    pole,
    poleRadius: 0.42 * text,
    poleTextSize: Math.max(nameSize, 0.85 * text),
    withNumbers,
    nameSize,
    numberSize,
  };
}

/** @typedef {ReturnType<typeof planOf>} Plan */

/** Write the numbers that stand under a neighbour's name.
 * @param {Plan} plan @param {number} side @param {number} row */
function numbersOf({ around, shading }, side, row) {
  const { colour } = around.view;
  const link = around.sides[side].links[row];
  const share = `α ${fixed(link.alpha, 3)}`;
  const belief = Number.isNaN(link.phi) ? "" : `φ ${fixed(link.phi, 2)}`;
  if (!link.repeats || colour === "phi") return belief;
  if (colour === "both") return `${share}  ${belief}`;
  if (colour === "difference") {
    const difference = shading.values[side][row];
    if (Number.isNaN(difference)) return "";
    const digits = fixed(difference, 3);
    return digits.startsWith("−") ? `${digits}×` : `+${digits}×`;
  }
  // Without their count, the width of repeated edges would belie their colour.
  if (link.repeats > 1) return `${share}, ${link.repeats} edges`;
  return applying([share, givenWords(link, 1)]).join(", ");
}

/** Return how a label at this x is aligned, so that it runs away from the centre.
 * @param {number} x @returns {Label["align"]} */
function alignmentAt(x) {
  if (x === 0) return "center";
  return x > 0 ? "left" : "right";
}

/** Return the labels of one name: its lines, and any numbers under them, centred on a point.
 * @param {Plan} plan @param {number | string} of The id of its dot.
 * @param {string[]} lines @param {string} numbers @param {Point} point
 * @param {{ size?: number, bold?: boolean, halo?: string }} [look] @returns {Label[]} */
function labelsOf(plan, of, lines, numbers, { x, y }, look = {}) {
  const { ink } = plan.theme;
  const rows = lines.map((text) => ({ text, size: look.size ?? plan.nameSize, colour: ink }));
  if (numbers) rows.push({ text: numbers, size: plan.numberSize, colour: translucent(ink, 0.72) });
  const room = plan.frame.width / 2 - Math.abs(x);
  let top = y - rows.reduce((height, { size }) => height + LINE_HEIGHT * size, 0) / 2;
  return rows.map((row, line) => {
    const middle = top + (LINE_HEIGHT * row.size) / 2;
    top += LINE_HEIGHT * row.size;
    const width = Math.min(widthOf(row.text) * row.size * (look.bold ? BOLD_WIDTH : 1), room);
    const place = { x, y: middle, width, align: alignmentAt(x) };
    return { id: `${of} ${line}`, of, ...place, bold: false, ...look, ...row };
  });
}

/** Return whether a node is drawn as a square, which says that it is trained on.
 * @param {Neighbourhood} around @param {number} node */
function isSquare({ view, style }, node) {
  return !style.glance && factsOf(view.run, node).split === "train";
}

/** Return a node's dot, which is crossed if its class is predicted wrongly.
 * @param {Plan} plan @param {number} side @param {number} node @param {Point} point
 * @param {number} radius @returns {Dot} */
function dotOf({ around, dots }, side, node, { x, y }, radius) {
  const { run } = around.view;
  const { predicted, isWrong } = guessOf(run, around.sides[side], node);
  const [, fill, colour] = dots.looks[side][dots.nodes.indexOf(node)];
  const square = isSquare(around, node);
  const size = square ? SQUARE_SIDE * radius : radius;
  const { untitled, glance } = around.style;
  const cross = isWrong && !untitled && !glance ? 0.36 * radius : 0;
  return { id: node, x, y, size, square, fill, colour, border: 2, cross, predicted };
}

/** Return how far short of its target a link must stop.
 * @param {Plan} plan @param {Point} from @param {{ radius: number }} [target] Unless the centre. */
function clearanceOf({ around, frame, hub }, from, target) {
  if (target) return target.radius + 1;
  const gap = 0.3 * frame.text;
  if (!isSquare(around, around.centre)) return hub + gap;
  // A square's corner reaches further than its side.
  const slant = Math.hypot(from.x, from.y) / Math.max(Math.abs(from.x), Math.abs(from.y));
  return SQUARE_SIDE * hub * slant + gap;
}

/** Return the arrow of the link in one of a side's rows.
 * @param {Plan} plan @param {number} side @param {number} row @param {Point} from
 * @returns {Arrow} */
function arrowOf(plan, side, row, from) {
  const { around, shading, theme } = plan;
  const { source, target, repeats, alpha } = around.sides[side].links[row];
  const link = { id: source, source, target, dashed: !repeats, selected: row === around.selected };
  if (around.style.bare) {
    const shaft = [from.x, from.y, 0, 0];
    return { ...link, shaft, head: null, width: PLAIN_WIDTH, colour: theme.shades[1] };
  }
  const to = plan.spots.find(({ node }) => node === target);
  const width = repeats ? plan.fullWidth * Math.abs(alpha) : PLAIN_WIDTH;
  const shape = arrow(from, to ?? ORIGIN, clearanceOf(plan, from, to), width);
  return { ...link, ...shape, width, colour: shading.scale.colour(shading.values[side][row]) };
}

/** Add the centre, as a ring with its name inside.
 * @param {Panel} panel @param {Plan} plan @param {number} side */
function addCentre(panel, plan, side) {
  const { around, frame, theme, hub } = plan;
  const { name } = factsOf(around.view.run, around.centre);
  const dot = dotOf(plan, side, around.centre, ORIGIN, hub);
  panel.nodes.push({ ...dot, fill: theme.paper, border: 0.2 * frame.text, cross: 0 });
  const [firstWord] = name.split(/\s/);
  const size = clip((1.6 * hub) / widthOf(firstWord), 0.72 * frame.text, frame.text);
  const lines = wrapped(name, (1.64 * hub) / size, 2);
  panel.labels.push(...labelsOf(plan, around.centre, lines, "", ORIGIN, { size, bold: true }));
}

/** Add the centre's self-loop, as an arrow from a copy of it at the top.
 * @param {Panel} panel @param {Plan} plan @param {number} side */
function addSelfLoop(panel, plan, side) {
  const { around, frame, pole, poleRadius, poleTextSize } = plan;
  const top = { x: 0, y: poleRadius - pole };
  const id = "itself";
  panel.nodes.push({ ...dotOf(plan, side, around.centre, top, poleRadius), id, cross: 0 });
  panel.links.push({ ...arrowOf(plan, side, 0, top), id });
  const words = `itself  ${numbersOf(plan, side, 0)}`;
  const above = { x: 0, y: -pole - 0.7 * frame.text };
  panel.labels.push(...labelsOf(plan, id, [words], "", above, { size: poleTextSize }));
}

/** Add each neighbour and second-hop node, with its arrow and its name.
 * @param {Panel} panel @param {Plan} plan @param {number} side */
function addOthers(panel, plan, side) {
  const { parents } = plan.around;
  plan.spots.forEach((spot, place) => {
    const row = place + 1; // after the self-loop
    panel.nodes.push(dotOf(plan, side, spot.node, spot, spot.radius));
    panel.links.push(arrowOf(plan, side, row, spot));
    const numbers = plan.withNumbers ? numbersOf(plan, side, row) : "";
    const beside = { x: Math.sign(spot.x) * spot.nameStart, y: spot.y };
    const liesOverLinks = parents.size > 0 && !parents.has(spot.node);
    const look = liesOverLinks ? { bold: true, halo: plan.theme.paper } : {};
    panel.labels.push(...labelsOf(plan, spot.node, plan.names[place], numbers, beside, look));
  });
}

/** Add one dot for the neighbours that are not drawn.
 * It has no arrow, as one of their joint width would hide all the others.
 * @param {Panel} panel @param {Plan} plan @param {number} side */
function addRest(panel, plan, side) {
  const { around, frame, theme, pole, poleRadius, poleTextSize } = plan;
  const dot = dotOf(plan, side, around.centre, { x: 0, y: pole - poleRadius }, poleRadius);
  const hollow = { fill: theme.paper, colour: around.view.run.neutral };
  panel.nodes.push({ ...dot, ...hollow, id: "rest", square: false, cross: 0 });
  const { count, share } = around.sides[side].rest;
  let words = counted(count, "other");
  if (!around.style.bare) words += `, with ${percent(share)} of α`;
  const below = { x: 0, y: pole + 0.7 * frame.text };
  panel.labels.push(...labelsOf(plan, "rest", [words], "", below, { size: poleTextSize }));
}

/** Return each model's panel. A node has the same place in all of them.
 * @param {Neighbourhood} around @param {Frame} frame @param {Theme} theme */
export function neighbourhoodPanels(around, frame, theme) {
  const plan = planOf(around, frame, theme);
  return around.sides.map(({ links: [selfLoop] }, side) => {
    /** @type {Panel} */
    const panel = { nodes: [], links: [], labels: [] };
    addCentre(panel, plan, side);
    if (selfLoop.repeats && !around.style.bare) addSelfLoop(panel, plan, side);
    addOthers(panel, plan, side);
    if (around.hidden) addRest(panel, plan, side);
    return panel;
  });
}
