// The sentences about a neighbourhood. A finding is a plain sentence and the figures behind it.
/** @import { Model, Pick, View } from "../types.js" */
/** @import { Link } from "../numbers/links.js" */
/** @import { Neighbourhood, Side } from "../numbers/neighbourhood.js" */
import { largest, smallest } from "../numbers/basics.js";
import { favouriteOf } from "../numbers/neighbourhood.js";
import { factsOf, has } from "../view/run.js";
import { attending, pairOf } from "../view/view.js";
import { applying, capital, clipped, counted, fixed, times, whole } from "./format.js";
import { givenWords, nameOf, nameOfLink, predictionWords } from "./names.js";

/** Name what a model lacks for a panel in this view.
 * @param {View} view @param {Model} model */
function whatIsLacking({ layer, head }, model) {
  if (!has(model, "attention")) return "attention";
  return model.heads[layer - 1] ? `head ${head} in layer ${layer}` : `layer ${layer}`;
}

/** Say why one of the pair has no panel, if one has none.
 * @param {View} view */
export function absent(view) {
  return pairOf(view)
    .filter((model) => !attending(view).includes(model))
    .map(
      (model) =>
        `${model.title} has no ${whatIsLacking(view, model)}, so it has no neighbourhood here.`,
    )
    .join(" ");
}

/** Give the range of a model's attention on these edges.
 * @param {{ model: Model, edges: Link[] }} side */
function rangeWords({ model, edges }) {
  const ratios = edges.map(({ ratio }) => ratio);
  const ends = new Set([times(smallest(ratios)), times(largest(ratios))]);
  return `${[...ends].join(" to ")} in ${model.title}`;
}

/** Return the finding on whom the centre listens to.
 * @param {Neighbourhood} around */
function describeNode({ view: { run, layer }, centre, heard, sides }) {
  const subject = capital(nameOf(run, centre));
  const { label } = factsOf(run, centre);
  const models = sides.map(({ model, table }) => {
    const edges = table.filter(({ repeats }) => repeats);
    return { model, edges, neighbours: edges.filter(({ source }) => source !== centre).length };
  });
  const last = models.findLast(({ neighbours }) => neighbours);
  if (!last) {
    const isLooped = models.every(({ edges }) => edges.length);
    const looped = isLooped ? ", so all its attention goes to itself" : "";
    return [
      `${subject} gets no edge from another node in layer ${layer}${looped}.`,
      `${run.task.labelPhrase(label)}.`,
    ];
  }
  const ranges = models.filter(({ edges }) => edges.length).map(rangeWords);
  const detail = `${run.task.labelPhrase(label)}, ${counted(heard.length, "neighbour")}. Attention is ${ranges.join(" and ")}.`;
  const favourite = favouriteOf(last.edges, run.flat);
  const where = `in ${last.model.title}`;
  if (!favourite) {
    const neighbours = counted(last.neighbours, "neighbour");
    return [`${subject} listens almost evenly to its ${neighbours} ${where}.`, detail];
  }
  const whom = favourite.source === centre ? "itself" : nameOf(run, favourite.source);
  const howMuch = `${fixed(favourite.ratio, 1)} times an even share`;
  return [`${subject} listens most to ${whom} ${where}: ${howMuch}.`, detail];
}

/** Give each model's φ for one link, or return "" if none has one.
 * @param {(Link & { model: Model })[]} links @param {number} layer */
function beliefWords(links, layer) {
  const beliefs = links
    .filter(({ phi }) => !Number.isNaN(phi))
    .map(({ model, phi }) => {
      const probe = model.probed.includes(layer) ? " (fitted probe)" : "";
      return `${fixed(phi, 2)} in ${model.title}${probe}`;
    });
  return beliefs.length ? `The belief φ in an edge is ${beliefs.join(" and ")}.` : "";
}

/** Return the finding on the selected link.
 * @param {Neighbourhood} around */
function describeLink({ view, sides, selected }) {
  const links = sides.map(({ model, links }) => ({ model, ...links[selected] }));
  const edges = links.filter(({ repeats }) => repeats);
  const pair = nameOfLink(view.run, links[0]);
  const belief = beliefWords(links, view.layer);
  if (!edges.length) return [`${pair} is not an edge, so it gets no attention.`, belief];
  const shares = edges.map(({ model, alpha }) => `${fixed(alpha, 3)} in ${model.title}`);
  const ratios = edges.map(({ ratio }) => times(ratio));
  const given = edges.map((edge) => givenWords(edge, 4)).find(Boolean);
  const details = [
    `That is ${ratios.join(" and ")} an even share.`,
    belief,
    given && `It has ${given}.`,
  ];
  return [
    `The share of attention on ${pair} is ${shares.join(" and ")}.`,
    applying(details).join(" "),
  ];
}

/** Return the finding on the selected link, or else on the centre.
 * @param {Neighbourhood} around */
export function describeNeighbourhood(around) {
  return around.selected < 0 ? describeNode(around) : describeLink(around);
}

/** Say which of the centre's neighbours are drawn.
 * @param {Neighbourhood} around */
function drawnNeighbours({ view, style, sides, heard, hidden, chosen }) {
  const which = style.live ? `first ${chosen}` : `${chosen} strongest and weakest`;
  let phrase = `the ${which} of ${whole(heard.length)} neighbours`;
  if (sides.length > 1 && !style.live) phrase += " in either model";
  if (view.epoch !== null) phrase += " at the kept epoch";
  const singledOut = heard.length - hidden - chosen;
  if (singledOut) phrase += `, and ${singledOut} more`;
  return phrase;
}

/** Return a phrase for each hop of which the picture shows only a part.
 * @param {Neighbourhood} around */
function partsDrawn(around) {
  const { hidden, parents, secondHop, secondHopKnown } = around;
  const phrases = hidden ? [drawnNeighbours(around)] : [];
  const nodes = counted(secondHop, "second-hop node");
  if (!secondHopKnown) phrases.push(`${parents.size} of at least ${nodes}`);
  else if (secondHop > parents.size) phrases.push(`${parents.size} of ${nodes}`);
  return phrases;
}

/** Return such phrases for a slide. They do not count the drawn nodes, as its room decides that.
 * @param {Neighbourhood} around */
export function partsOnASlide({ heard, hidden, parents, secondHop, secondHopKnown }) {
  return applying([
    hidden && `the strongest and weakest of ${whole(heard.length)} neighbours`,
    (secondHop > parents.size || !secondHopKnown) && "part of the second hop",
  ]);
}

/** Say in sentences what part of the neighbourhood is drawn, or return "" if all of it is.
 * @param {Neighbourhood} around */
export function partNote(around) {
  return partsDrawn(around)
    .map((phrase) => `Showing ${phrase}.`)
    .join(" ");
}

/** Return one model's line of a tip on a node, or on the link from it.
 * @param {Neighbourhood} around @param {Side} side @param {number} source
 * @param {boolean} isOnLink */
function tipLine({ view, style }, { model, links, record }, source, isOnLink) {
  const link = links.find((drawn) => drawn.source === source) ?? links[0];
  const parts = [link.repeats ? `α ${fixed(link.alpha, 3)} (${times(link.ratio)})` : "no α"];
  if (isOnLink && link.scores && !style.live) {
    parts.push(`e ${fixed(link.e, 3)}`, `φ ${fixed(link.phi, 2)}`);
  }
  if (link.repeats > 1) parts.push(link.kind);
  const line = `${model.title}: ${parts.join(", ")}`;
  const guess = isOnLink ? "" : predictionWords(view.run, record, source);
  return guess ? `${line}; predicts ${guess}` : line;
}

/** Return the lines of the tip for what the pointer is on.
 * @param {Neighbourhood} around @param {Pick | null} pick */
export function neighbourhoodTip(around, pick) {
  if (pick?.rest) return ["The neighbours that are not drawn", "The table lists them all."];
  const source = pick?.node ?? pick?.edge?.[0];
  if (source === undefined) return [];
  const { run } = around.view;
  const edge = pick?.edge;
  const sides = around.style.bare ? [] : around.sides;
  const lines = sides.map((side) => tipLine(around, side, source, Boolean(edge)));
  if (edge) return [nameOfLink(run, { source, target: edge[1] }), ...lines];
  const { name, label, split, degree } = factsOf(run, source);
  const facts = [run.task.labelWords(label), split, counted(degree, "link")];
  return [`${clipped(name, 60)}: ${facts.join(", ")}`, ...lines];
}
