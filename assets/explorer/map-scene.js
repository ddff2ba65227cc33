// The whole graph as shapes, which map.js paints on a page and supergat/present/export/scenes.py in a file.
/** @import { Camera, Frame, Label, Layout, Legend, MapRecord, Points, Records, Theme, View } from "./types.js" */
import { widthOf } from "./layout.js";
import { keys } from "./records.js";
import { RATIO, clip, scaleOf } from "./scale.js";
import { classColour, classSwatches } from "./scene.js";
import { attending, factsOf, has, pairOf, rowOf } from "./view.js";
import { className, clipped, counted, fixed, leftOut, percent, whole } from "./words.js";

export const WHOLE = { x: 0, y: 0, zoom: 1 };

/** Each model's numbers and colours, with a row for each node of the layout.
 * @param {View} view @param {Records} records @param {Theme} theme */
export function mapOf(view, records, theme) {
  const { run, paint } = view;
  const layout = /** @type {Layout} */ (records.get(keys.layout()));
  const rows = Array.from(layout.nodes, (node) => rowOf(run, node));
  const [labels, tested] = [
    rows.map((row) => run.labels[row]),
    rows.map((row) => run.splitNames[run.split[row]] === "test"),
  ];
  const models = pairOf(view).map((model) => {
    const record = /** @type {MapRecord} */ (records.get(keys.map(view, model)));
    const heads = attending(view).includes(model) ? record.layers[view.layer - 1] : [];
    const head = heads.at(heads.length > 1 ? (view.head ?? 0) : 0);
    const received = Array.from(head?.received ?? [], (x) => (x < 0 ? NaN : x / 1000));
    const strongest = Array.from(head?.ratio.slice(0, view.strongest) ?? [], (x) => x / 1000);
    return {
      model,
      ...record,
      head,
      received,
      strongest,
      points: /** @type {Points} */ (records.get(keys.points(view, model))),
    };
  });
  const title = "Attention received, in even shares";
  const scale = scaleOf(
    { ...RATIO, title },
    paint === "received" ? models.flatMap((x) => x.received) : [],
    theme,
    view.magnify,
  );
  const strength = scaleOf(
    RATIO,
    models.flatMap((x) => x.strongest),
    theme,
    view.magnify,
  );
  const [quiet, middling] = theme.shades;
  const solid = (/** @type {string} */ name, /** @type {string} */ colour) => [name, colour, colour];
  const cases = {
    none: [paint === "received" ? "no attention" : "unlabelled", theme.paper, quiet],
    right: solid("right", quiet),
    wrong: solid("wrong", theme.ink),
    agree: solid("they agree", quiet),
    only: solid("only this model is right", theme.ink),
    other: ["only the other is", theme.paper, theme.ink],
    neither: solid("they differ, and neither is known to be right", middling),
  };
  const sides = models.map((side, place) => {
    const other = models[models.length - 1 - place].predicted;
    const looks = labels.map((label, n) => {
      const guess = side.predicted[n];
      if (paint === "class" || paint === "predicted")
        return solid("", classColour(run, paint === "class" ? label : guess));
      if (paint === "received") return side.received[n] >= 0 ? solid("", scale.colour(side.received[n])) : cases.none;
      if (paint === "correct") return label < 0 ? cases.none : guess === label ? cases.right : cases.wrong;
      return guess === other[n]
        ? cases.agree
        : guess === label
          ? cases.only
          : other[n] === label
            ? cases.other
            : cases.neither;
    });
    const right = labels.filter((label, n) => tested[n] && side.predicted[n] === label).length;
    const count = tested.filter(Boolean).length;
    const subtitle = [
      count && has(side.model, "predictions") && `${fixed((100 * right) / count, 1)}% right on test nodes here`,
      view.epoch !== null && !has(side.model, "attention") && "at its kept epoch",
      paint === "received" && !side.head && "has no such attention",
    ]
      .filter(Boolean)
      .join(" · ");
    return { ...side, looks, title: side.model.title, subtitle, wrong: count - right };
  });
  const classes =
    paint === "class" ? labels : paint === "predicted" ? sides.flatMap((x) => Array.from(x.predicted)) : [];
  const used = Object.values(cases).filter((look) => sides.some(({ looks }) => looks.includes(look)));
  const { ticks, magnified } = strength.key;
  const lines = `lines: the ${whole(view.strongest)} strongest links, solid at ${ticks[2]} an even share and unseen at 1× ${magnified}`;
  /** @type {Legend} */
  const legend = {
    scale: paint === "received" && attending(view).length ? scale.key : null,
    swatches: [...classSwatches(run, classes), ...used],
    keys: [
      "dot size: its links",
      sides.some((x) => x.strongest.length) ? lines.trim() : "",
      view.edits[0] ? "dotted: changed edges" : "",
    ].filter(Boolean),
  };
  return { view, theme, layout, labels, tested, sides, strength, legend, quiet };
}

/** @typedef {ReturnType<typeof mapOf>} GraphMap */

/** A plain sentence, and the figures behind it. @param {GraphMap} map */
export function describeMap({ view, labels, tested, sides }) {
  const [nodes, [left, right]] = [counted(labels.length, "node"), sides];
  if (view.paint === "class") {
    if (!left.homophily) return [`No link joins two labelled nodes among these ${nodes}.`, ""];
    const [within, chance] = left.homophily.map(percent);
    return [
      `Among these ${nodes}, ${within} of links stay within a class.`,
      `Links drawn at random would give ${chance}.`,
    ];
  }
  if (view.paint === "received") {
    const ranges = sides.flatMap(({ title, received }) => {
      const sorted = received.filter(Number.isFinite).sort((a, b) => a - b);
      const [low, high] = [0.05, 0.95].map((share) => fixed(sorted[Math.round(share * (sorted.length - 1))] ?? NaN, 3));
      return sorted.length ? [`${low}× to ${high}× in ${title}`] : [];
    });
    if (!ranges.length) return ["No node receives attention from another here.", ""];
    const even = "1× is the attention that a node would get if its neighbours listened to all alike.";
    return [`Nine linked nodes in ten receive ${ranges.join(" and ")}.`, even];
  }
  if (view.paint === "correct") {
    const count = tested.filter(Boolean).length;
    const errors = sides.map(({ title, wrong }) => `${title} gets ${whole(wrong)} wrong`).join(" and ");
    const detail = "The dots cover all labelled nodes, also those trained on.";
    return count
      ? [`Of ${counted(count, "test node")} here, ${errors}.`, detail]
      : ["None of these nodes is a test node.", ""];
  }
  if (!right) return ["Both sides are the same model, so there is nothing to disagree on.", ""];
  const differ = [...labels.keys()].filter((n) => left.predicted[n] !== right.predicted[n]);
  const among = differ.filter((n) => tested[n]);
  const wins = sides.map(({ predicted }) => whole(among.filter((n) => predicted[n] === labels[n]).length));
  const detail = `Of the ${counted(among.length, "test node")} among them, ${left.title} gets ${wins[0]} right and ${right.title} ${wins[1]}.`;
  return [
    `The models predict different classes for ${whole(differ.length)} of these ${nodes}.`,
    among.length ? detail : "",
  ];
}

/** How the nodes were chosen and placed. @param {GraphMap} map */
export function mapNote({ view, layout }) {
  const [count, byLinks] = [layout.nodes.length, view.arrangement === "links"];
  const kind = layout.connected ? "a connected sample" : "a sample, from the largest components,";
  return [
    layout.isPart && `This file maps ${whole(count)} of the ${whole(view.run.count)} nodes.`,
    !layout.isPart &&
      count < view.run.count &&
      `This is ${kind} of ${whole(count)} of the ${whole(view.run.count)} nodes, favouring those with many links.`,
    byLinks
      ? "Linked nodes lie close; neither labels nor models place them."
      : `Placed by ${view.run.words[view.arrangement]} of each model's last hidden layer.`,
    byLinks &&
      layout.links.length < 2 * layout.linkCount &&
      `${whole(layout.links.length / 2)} of ${whole(layout.linkCount)} links are drawn.`,
    leftOut(pairOf(view), "predictions", "predictions"),
    leftOut(pairOf(view), "embeddings", "hidden layer"),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Pixels for each unit of the layout, when all of it shows. @param {Layout} layout @param {Frame} frame */
export const fitOf = ({ extent }, { width, height }) => Math.min((width - 8) / extent[0], (height - 8) / extent[1]);

/** One model's map, around the origin. A small one marks the `neighbours` of the view's node, where a large one
 * has the strongest links and the regions' names.
 * @param {GraphMap} map @param {number} place @param {Frame} frame @param {Camera} camera @param {number[]} [neighbours] */
export function mapPanel({ view, theme, layout, sides, strength, quiet }, place, frame, camera, neighbours) {
  const [{ run }, side, fit] = [view, sides[place], fitOf(layout, frame)];
  const [scale, dot] = [fit * camera.zoom, fit * camera.zoom ** 0.65];
  const x = Array.from(side.points.x, (u) => (u - camera.x) * scale);
  const y = Array.from(side.points.y, (v) => (v - camera.y) * scale);
  const radii = Array.from(layout.radii, (radius) => Math.max(radius * dot, 1));
  const inSight = [...x.keys()].filter(
    (n) => Math.abs(x[n]) < frame.width / 2 + radii[n] && Math.abs(y[n]) < frame.height / 2 + radii[n],
  );
  const [colours, borders] = [1, 2].map((part) => side.looks.map((look) => look[part]));
  const order = [true, false].flatMap((under) => inSight.filter((n) => (borders[n] === quiet) === under));
  const centre = rowOf(layout, view.node);

  /** @param {number[]} ends @param {string} colour @param {number} width */
  const drawn = (ends, colour, width, dashed = false) => ({ ends, colour, width, dashed });
  const opacity = (/** @type {number} */ share) =>
    Math.round(255 * clip(share, 0, 1))
      .toString(16)
      .padStart(2, "0");
  const onMap = (/** @type {number[][]} */ pairs) =>
    pairs
      .map((ends) => ends.map((j) => rowOf(layout, j)))
      .filter((ends) => !ends.includes(-1))
      .flat();
  const background =
    view.arrangement === "links" && !(neighbours && layout.links.length > 3000) ? Array.from(layout.links) : [];
  const faint = drawn(background, run.neutral + opacity(Math.min(0.5, 5 / Math.sqrt(background.length + 1))), 0.7);
  const lines = neighbours
    ? [drawn(onMap(neighbours.map((j) => [j, view.node])), `${theme.ink}99`, 0.8)]
    : side.strongest.map((ratio, n) =>
        drawn([side.head?.source[n] ?? 0, side.head?.target[n] ?? 0], theme.ink + opacity(strength.position(ratio)), 1),
      );
  lines.push(drawn(onMap(view.edits), theme.ink, 2.5, true));

  // The view's node, the regions, and then the largest nodes in sight, as long as there is room.
  /** @type {Label[]} */
  const labels = [];
  const size = 0.9 * frame.text;
  /** @param {string} text @param {number} u @param {number[]} heights @param {boolean} bold */
  const write = (text, u, heights, bold) => {
    const width = widthOf(text) * size * (bold ? 1.07 : 1);
    const at = clip(u, (width - frame.width) / 2 + 4, (frame.width - width) / 2 - 4);
    const isFree = (/** @type {number} */ v) =>
      Math.abs(v) < frame.height / 2 - 0.6 * size &&
      rings.slice(0, 1).every(([a, b, r]) => Math.abs(a - at) > width / 2 + r || Math.abs(b - v) > 0.55 * size + r) &&
      labels.every(
        (other) => Math.abs(other.x - at) > (other.width + width) / 2 + 6 || Math.abs(other.y - v) > 1.35 * size,
      );
    const v = heights.find(isFree);
    return (
      v !== undefined &&
      labels.push({ id: text, text, x: at, y: v, width, size, bold, align: "center", colour: theme.ink })
    );
  };
  const name = (/** @type {number} */ n, /** @type {number} */ gap) =>
    write(
      clipped(factsOf(run, layout.nodes[n]).name, 24),
      x[n],
      [-1, 1].map((way) => y[n] + way * (radii[n] + gap + 0.7 * size)),
      n === centre,
    );
  const rings = inSight.includes(centre) ? [[x[centre], y[centre], radii[centre] + 4]] : [];
  if (rings.length) name(centre, 5);
  if (!neighbours) {
    for (const [label, u, v] of camera.zoom < 4 && view.paint !== "predicted" ? side.points.regions : []) {
      const [left, top] = [(u - camera.x) * scale, (v - camera.y) * scale];
      const heights = [0, 1.4, -1.4].map((lower) => top + lower * size);
      if (Math.abs(left) < frame.width / 2)
        write(clipped(className(run, label), 24).toUpperCase(), left, heights, false);
    }
    const hubs = inSight.filter((n) => n !== centre).sort((a, b) => radii[b] - radii[a]);
    for (const n of hubs.slice(0, hubs.length <= 60 ? 60 : Math.min(3 + 5 * camera.zoom, 40))) {
      if (name(n, 0)) rings.push([x[n], y[n], radii[n]]);
    }
  }
  return {
    title: side.title,
    subtitle: side.subtitle,
    x,
    y,
    radii,
    colours,
    borders,
    order,
    faint,
    lines,
    rings,
    labels,
  };
}

/** @typedef {ReturnType<typeof mapPanel>} MapPanel */
