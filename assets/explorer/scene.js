// A neighbourhood as shapes, which panels.js paints on a page and supergat/present/export/scenes.py in a file.
/** @import { Frame, Label, Legend, Run, Theme } from "./types.js" */
/** @import { Link } from "./links.js" */
/** @import { Neighbourhood, Side } from "./neighbourhood.js" */
import { LINE, arrange, arrow, distinctNames, widthOf, wrapped } from "./layout.js";
import { SCALES, scaleOf, widthOfAllAttention } from "./scale.js";
import { factsOf, rowOf } from "./view.js";
import { className, clipped, counted, fixed, givenWords, notDrawn, percent, prediction } from "./words.js";

export const classColour = (/** @type {Run} */ run, /** @type {number} */ label) =>
  run.classColours[label] ?? run.neutral;

/** @param {Run} run @param {number[]} labels */
export function classSwatches(run, labels) {
  const named = [...new Set(labels)]
    .sort((a, b) => a - b)
    .map((label) => {
      const grey = label < 0 ? "unlabelled" : "other classes";
      return /** @type {[string, string]} */ ([
        label in run.classColours ? clipped(className(run, label), 24) : grey,
        classColour(run, label),
      ]);
    });
  return [...new Map(named.map((x) => [`${x}`, [...x, x[1]]])).values()];
}

/** What each side's links are shaded by. @param {Link[][]} links @param {string} colour */
const shadedBy = (links, colour) =>
  links.map((own, side) =>
    own.map(({ ratio, phi }, row) => {
      if (colour === "difference") return ratio - links[links.length - 1 - side][row].ratio;
      return colour === "alpha" ? ratio : phi;
    }),
  );

/** @param {Neighbourhood} around @param {Theme} theme */
function shading({ view, sides, style }, theme) {
  const [values, kept] = [sides.map((x) => x.links), sides.map((x) => x.keptLinks)].map((x) =>
    shadedBy(x, view.colour),
  );
  return { values, ...scaleOf(SCALES[view.colour], [...values, ...kept].flat(), theme, view.magnify, style.live) };
}

/** @param {Run} run @param {Side} side @param {number} node */
function guessOf(run, { record }, node) {
  const [predicted, { label }] = [record.predicted?.[rowOf(record, node)] ?? -1, factsOf(run, node)];
  return { predicted, wrong: predicted >= 0 && label >= 0 && predicted !== label };
}

/** What stands around the panels, and does not depend on their size. @param {Neighbourhood} around @param {Theme} theme */
export function framing(around, theme) {
  const {
    view: { run, layer, colour },
    centre,
    ring,
    parents,
    sides,
    style,
  } = around;
  const [nodes, scale] = [[centre, ...ring, ...parents.keys()], shading(around, theme)];
  const dashed = sides.some(({ links }) => links.some(({ kind }) => kind === "non-edge"));
  const headings = sides.map(({ model, record }) => {
    const probe = model.probed.includes(layer) && (colour === "phi" || colour === "both" || dashed);
    const title = [model.title, model.layerNames[layer - 1]].filter(Boolean).join(" · ");
    const verdict = prediction(run, record, centre);
    const subtitle = [verdict && `predicts ${verdict}`, probe && "φ is a fitted probe"].filter(Boolean).join(" · ");
    return style.untitled ? { title: "", subtitle: "" } : { title, subtitle };
  });
  const keys = [
    !style.bare && "arrow width: attention α",
    (colour === "phi" || colour === "both") && "φ: the belief that it is an edge",
    colour === "difference" && "faint: less α than the other model",
    ring.length && "dot size: its links",
    nodes.some((node) => factsOf(run, node).split === "train") && "■ training node",
    !style.untitled &&
      sides.some((side) => nodes.slice(1).some((x) => guessOf(run, side, x).wrong)) &&
      "✕ class predicted wrongly",
    dashed && "- - not an edge",
  ].filter((key) => typeof key === "string");
  const labels = [
    ...nodes.map((x) => factsOf(run, x).label),
    ...(style.allClasses ? Object.keys(run.classColours) : []),
  ];
  const varies = scale.values.some((own) => own.filter(Number.isFinite).length > 1); // a self-loop alone does not
  /** @type {Legend} */
  const legend = {
    scale: varies && !style.bare ? scale.key : null,
    swatches: classSwatches(run, labels.map(Number)),
    keys,
  };
  return { headings, legend };
}

/** @param {Link} link @param {string} colour @param {number} value */
function numbersOf(link, colour, value) {
  const { repeats, alpha, phi } = link;
  const [share, belief] = [`α ${fixed(alpha, 3)}`, Number.isNaN(phi) ? "" : `φ ${fixed(phi, 2)}`];
  if (!repeats || colour === "phi") return belief;
  if (colour === "difference") return Number.isNaN(value) ? "" : `${value > -0.0005 ? "+" : ""}${fixed(value, 3)}×`;
  if (colour === "both") return `${share}  ${belief}`;
  // Without their count, the width of repeated edges would belie their shade.
  return repeats > 1 ? `${share}, ${repeats} edges` : [share, givenWords(link, 1)].filter(Boolean).join(", ");
}

/** The places, sizes and scales that the panels share. @param {Neighbourhood} around @param {Required<Frame>} frame */
function measure(around, frame) {
  const [{ ring, parents, sides, style }, { run }, { text, theme }] = [around, around.view, frame];
  const others = [...ring, ...parents.keys()].map((node) => ({ node, ...factsOf(run, node) }));
  const longest = Math.max(0, ...others.map(({ name }) => widthOf(clipped(name))));
  const { places, step, size, largest, hub, pole } = arrange(ring, parents, frame, longest);
  // Each doubling of a node's links adds the same step.
  const bulk = (/** @type {number} */ degree) => 2.6 + Math.log2(1 + degree);
  const unit = Math.min(0.2 * text, largest / Math.max(...others.map(({ degree }) => bulk(degree))));
  const withNumbers = !style.bare && step >= 1.8 * text;
  const [nameSize, numberSize] = [1, 0.88].map((x) => x * (withNumbers ? Math.min(text, step / 2.25) : size));
  const mostLines = Math.min(2, Math.floor((step - (withNumbers ? LINE * numberSize : 0)) / (LINE * nameSize)));
  const spots = others.map((own) => {
    const [{ x, y }, radius] = [places.get(own.node) ?? { x: 0, y: 0 }, unit * bulk(own.degree)];
    const start = Math.abs(x) + radius + 0.3 * nameSize;
    return { ...own, x, y, radius, start, room: (frame.width / 2 - start - 3) / nameSize, lines: mostLines };
  });
  const [names, scale] = [distinctNames(spots), shading(around, theme)];
  const alphas = sides.flatMap(({ links, keptLinks }) =>
    [...links, ...keptLinks].map(({ alpha }) => Math.abs(alpha) || 0),
  );
  const sources = around.heard.length + 1;
  const strongest = style.live ? Math.min(2.5 / sources, 1) : Math.max(...alphas);
  const full = widthOfAllAttention(strongest, sources, ring.length + 1, text, parents.size > 0);
  return { spots, names, scale, full, hub, pole, withNumbers, nameSize, numberSize };
}

/** @param {Neighbourhood} around @param {Required<Frame>} frame @param {ReturnType<typeof measure>} shared
 * @param {number} place Which model's. */
function panelOf(around, frame, shared, place) {
  const { spots, names, scale, full, hub, pole, withNumbers, nameSize, numberSize } = shared;
  const [{ centre, parents, style, hidden }, { run, colour }, { text, theme }] = [around, around.view, frame];
  const [side, own] = [around.sides[place], factsOf(run, centre)];
  const [small, origin, faint] = [0.42 * text, { x: 0, y: 0 }, `${theme.ink}b8`];
  const [top, bottom] = [-1, 1].map((end) => ({ x: 0, y: end * (pole - small) }));
  /** @type {Label[]} */
  const labels = [];
  /** @param {number | string} of @param {string[]} lines @param {string} numbers @param {number} x @param {number} y
   * @param {Partial<Label>} [look] */
  const write = (of, lines, numbers, x, y, look = {}) => {
    const { size: large = nameSize } = look;
    const rows = lines.map((words) => ({ text: words, size: large, colour: theme.ink }));
    if (numbers) rows.push({ text: numbers, size: numberSize, colour: faint });
    let at = y - (LINE * (lines.length * large + (numbers ? numberSize : 0))) / 2;
    rows.forEach((row, n) => {
      const align = x > 0 ? "left" : x < 0 ? "right" : "center";
      const width = Math.min(widthOf(row.text) * row.size * (look.bold ? 1.07 : 1), frame.width / 2 - Math.abs(x));
      labels.push({
        id: `${of} ${n}`,
        of,
        x,
        y: at + (LINE * row.size) / 2,
        width,
        align,
        bold: false,
        ...look,
        ...row,
      });
      at += LINE * row.size;
    });
  };
  /** @param {number} node @param {{ x: number, y: number }} at @param {number} radius */
  const dot = (node, { x, y }, radius) => {
    const [{ label, split }, { predicted, wrong }] = [factsOf(run, node), guessOf(run, side, node)];
    const [fill, square] = [classColour(run, label), split === "train"];
    const cross = wrong && !style.untitled ? 0.4 * radius : 0;
    const id = /** @type {number | string} */ (node);
    return { id, x, y, size: radius * (square ? 0.886 : 1), square, fill, colour: fill, border: 0, cross, predicted };
  };
  const middle = { ...dot(centre, origin, hub), fill: theme.paper, border: 0.3 * text, cross: 0 };
  const nodes = [middle, ...spots.map((spot) => dot(spot.node, spot, spot.radius))];
  const inner = Math.max(0.72 * text, Math.min(text, (1.6 * hub) / widthOf(own.name.split(/\s/)[0])));
  write(centre, wrapped(own.name, (1.64 * hub) / inner, 2), "", 0, 0, { size: inner, bold: true });

  const links = side.links.flatMap((link, row) => {
    const [spot, { source, target, repeats }] = [spots[row - 1], link];
    const numbers = numbersOf(link, colour, scale.values[place][row]);
    if (spot) {
      const look = parents.size && target === centre ? { bold: true, halo: theme.paper } : {};
      write(source, names[row - 1], withNumbers ? numbers : "", Math.sign(spot.x) * spot.start, spot.y, look);
    } else if (repeats && !style.bare) {
      nodes.push({ ...dot(centre, top, small), id: "itself", cross: 0 });
      write("itself", [`itself  ${numbers}`], "", 0, -pole - 0.7 * text, { size: Math.max(nameSize, 0.85 * text) });
    } else return [];
    const to = spots.find(({ node }) => node === target);
    const [from, width] = [spot ?? top, repeats && !style.bare ? full * Math.abs(link.alpha) : 1.5];
    // A square's corner reaches further than its side.
    const reach = middle.square
      ? (middle.size * Math.hypot(from.x, from.y)) / Math.max(Math.abs(from.x), Math.abs(from.y))
      : hub;
    const shape = arrow(from, to ?? origin, to ? to.radius + 1 : reach + 0.3 * text, width);
    const shade = style.bare ? theme.shades[1] : scale.colour(scale.values[place][row]);
    const plain = style.bare && { shaft: [from.x, from.y, 0, 0], head: null };
    const look = { width, colour: shade, dashed: !repeats, selected: row === around.selected };
    return [{ id: spot ? source : "itself", source, target, ...shape, ...plain, ...look }];
  });
  if (hidden) {
    // No arrow, as one of their joint width would hide all the others.
    nodes.push({
      ...dot(centre, bottom, small),
      id: "rest",
      square: false,
      fill: theme.paper,
      colour: run.neutral,
      border: 1.5,
      cross: 0,
    });
    const share = style.bare ? "" : `, with ${percent(side.rest.share)} of α`;
    write("rest", [`${counted(side.rest.count, "other")}${share}`], "", 0, pole + 0.7 * text, {
      size: Math.max(nameSize, 0.85 * text),
    });
  }
  return { nodes, links, labels };
}

/** @param {Neighbourhood} around @param {Frame} room */
export function sceneOf(around, room) {
  const frame = { theme: around.view.run.themes.light, ...room };
  const [shared, { headings, legend }] = [measure(around, frame), framing(around, frame.theme)];
  const panels = headings.map((heading, place) => ({ ...heading, ...panelOf(around, frame, shared, place) }));
  return { frame, legend, leftOut: notDrawn(around), panels };
}

/** @typedef {ReturnType<typeof sceneOf>["panels"][number]} Panel */
