// Numbers and names as they stand in a sentence, and the sentences about a neighbourhood.
/** @import { Attention, Model, Pooling, Run, View } from "./types.js" */
/** @import { Link } from "./links.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
import { favouriteOf } from "./neighbourhood.js";
import { attending, factsOf, has, pairOf, rowOf } from "./view.js";

export const whole = (/** @type {number} */ count) => `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
export const counted = (/** @type {number} */ count, /** @type {string} */ noun) =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
/** A dash stands for no number. @param {number} x @param {number} digits */
export const fixed = (x, digits) =>
  Number.isNaN(x)
    ? "–"
    : x
        .toFixed(digits)
        .replace(/^-(?=[0.]*$)/, "")
        .replace("-", "−");
export const times = (/** @type {number} */ ratio) => (Number.isNaN(ratio) ? "–" : `${fixed(ratio, 2)}×`);
export const percent = (/** @type {number} */ share) => `${fixed(100 * share, 0)}%`;

/** A user's name for something, on one line and short enough for a sentence. @param {string} name */
export function clipped(name, most = 40) {
  const letters = [...name.replace(/[\r\n]+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

export const className = (/** @type {Run} */ run, /** @type {number} */ label) =>
  clipped(run.classNames[label] ?? "unlabelled");

/** A bare number would not read as a node. @param {Run} run @param {number} node */
export function nameOf(run, node) {
  const name = clipped(factsOf(run, node).name);
  return /\p{L}/u.test(name) ? `“${name}”` : `${run.collection?.unit ?? "node"} ${name}`;
}

/** @param {Run} run @param {{ source: number, target: number }} link */
export const nameOfLink = (run, { source, target }) =>
  [source, target].map((node) => clipped(factsOf(run, node).name, 30)).join(" → ");

/** An edge's first weights or features, as in "weight 2.5". @param {Link} link @param {number} most */
export const givenWords = ({ given }, most) =>
  given
    .filter(({ values }) => values.length)
    .slice(0, most)
    .map(({ label, values }) => `${clipped(label, 20)} ${values.map((x) => Number(x.toPrecision(3))).join(" and ")}`)
    .join(", ");

/** @param {Run} run @param {number} node @param {number} guess @param {number} sure In percent. */
export function guessWords(run, node, guess, sure) {
  const { label } = factsOf(run, node);
  return `${className(run, guess)} (${sure}% sure${label < 0 ? "" : label === guess ? ", right" : ", wrong"})`;
}

/** @param {Run} run @param {Attention | Pooling} record @param {number} node */
export function prediction(run, record, node) {
  const row = rowOf(record, node);
  return record.predicted && record.sure && row >= 0
    ? guessWords(run, node, record.predicted[row], record.sure[row])
    : "";
}

/** A sentence for each model that lacks the ability. @param {Model[]} models @param {string} ability @param {string} what */
export const leftOut = (models, ability, what) =>
  models
    .filter((x) => !has(x, ability))
    .map((x) => `No ${what} for ${x.title}: ${x.missing[ability]}.`)
    .join(" ");

/** Why one of the pair has no panel, if one has none. @param {View} view */
export function absent(view) {
  return pairOf(view)
    .filter((model) => !attending(view).includes(model))
    .map((model) => {
      const what = model.heads[view.layer - 1] ? `head ${view.head} in layer ${view.layer}` : `layer ${view.layer}`;
      return `${model.title} has no ${has(model, "attention") ? what : "attention"}, so it has no neighbourhood here.`;
    })
    .join(" ");
}

/** @param {Neighbourhood} around */
function describeNode({ view: { run, layer }, centre, heard, sides }) {
  const [subject, facts] = [nameOf(run, centre).replace(/^n/, "N"), factsOf(run, centre)];
  const edges = sides.map(({ model, table }) => ({ model, links: table.filter(({ repeats }) => repeats) }));
  const last = edges.findLast(({ links }) => links.some(({ source }) => source !== centre));
  if (!last) {
    const looped = edges.every(({ links }) => links.length) ? ", so all its attention goes to itself" : "";
    return [
      `${subject} gets no edge from another node in layer ${layer}${looped}.`,
      `Its class: ${className(run, facts.label)}.`,
    ];
  }
  const [favourite, own] = [favouriteOf(last.links, run.flat), last.links.filter(({ source }) => source !== centre)];
  const most = favourite && (favourite.source === centre ? "itself" : nameOf(run, favourite.source));
  const ranges = edges
    .filter(({ links }) => links.length)
    .map(({ model, links }) => {
      const ratios = links.map(({ ratio }) => ratio).sort((a, b) => a - b);
      const ends = new Set([ratios[0], ratios[ratios.length - 1]].map(times));
      return `${[...ends].join(" to ")} in ${model.title}`;
    });
  return [
    favourite
      ? `${subject} listens most to ${most} in ${last.model.title}: ${fixed(favourite.ratio, 1)} times an even share.`
      : `${subject} listens almost evenly to its ${counted(own.length, "neighbour")} in ${last.model.title}.`,
    `${facts.label < 0 ? "Unlabelled" : `Class “${className(run, facts.label).replace(/^Class /, "")}”`}, ` +
      `${counted(heard.length, "neighbour")}. Attention is ${ranges.join(" and ")}.`,
  ];
}

/** @param {Neighbourhood} around */
function describeLink({ view, sides, selected }) {
  const rows = sides.map(({ model, links }) => ({ model, ...links[selected] }));
  const [linked, pair] = [rows.filter(({ repeats }) => repeats), nameOfLink(view.run, rows[0])];
  const beliefs = rows
    .filter(({ phi }) => !Number.isNaN(phi))
    .map(
      ({ model, phi }) =>
        `${fixed(phi, 2)} in ${model.title}${model.probed.includes(view.layer) ? " (fitted probe)" : ""}`,
    );
  const phi = beliefs.length ? `The belief φ in an edge is ${beliefs.join(" and ")}.` : "";
  if (!linked.length) return [`${pair} is not an edge, so it gets no attention.`, phi];
  const given = linked.map((link) => givenWords(link, 4)).find(Boolean) ?? "";
  const shares = linked.map(({ model, alpha }) => `${fixed(alpha, 3)} in ${model.title}`).join(" and ");
  return [
    `The share of attention on ${pair} is ${shares}.`,
    `That is ${linked.map(({ ratio }) => times(ratio)).join(" and ")} an even share. ${phi} ${given && `It has ${given}.`}`.trim(),
  ];
}

/** A plain sentence, and the figures behind it. @param {Neighbourhood} around */
export const finding = (around) => (around.selected < 0 ? describeNode(around) : describeLink(around));

/** What the picture leaves out, as phrases. @param {Neighbourhood} around */
export function notDrawn({ view, style, sides, heard, hidden, chosen, parents, secondHop, secondHopKnown }) {
  const [more, when] = [heard.length - hidden - chosen, view.epoch === null ? "" : " at the kept epoch"];
  const either = sides[1] && !style.live ? " in either model" : "";
  const which = style.live ? `first ${chosen}` : `${chosen} strongest and weakest`;
  return [
    hidden && `the ${which} of ${whole(heard.length)} neighbours${either}${when}${more ? `, and ${more} more` : ""}`,
    (secondHop > parents.size || !secondHopKnown) &&
      `${parents.size} of ${secondHopKnown ? "" : "at least "}${counted(secondHop, "second-hop node")}`,
  ].filter((phrase) => typeof phrase === "string");
}

/** @param {Neighbourhood} around */
export const capNote = (around) =>
  notDrawn(around)
    .map((phrase) => `Showing ${phrase}.`)
    .join(" ");
