// The sentences about the map. A finding is a plain sentence and the figures behind it.
/** @import { GraphMap, MapSide } from "../numbers/map.js" */
import { countRight } from "../numbers/map.js";
import { factsOf, has } from "../view/run.js";
import { pairOf } from "../view/view.js";
import { applying, clipped, counted, fixed, percent, whole } from "./format.js";
import { className, leftOut } from "./names.js";

// A file with a part of a large graph may have none of the nodes in the map's sample.
export const EMPTY_MAP = "None of this file's nodes is on the map.";

/** Return the finding on how many links stay within a class.
 * @param {GraphMap} map */
function describeClasses({ labels, sides: [{ homophily }] }) {
  const nodes = counted(labels.length, "node");
  if (!homophily) return [`No link joins two labelled nodes among these ${nodes}.`, ""];
  const [within, byChance] = homophily.map(percent);
  return [
    `Among these ${nodes}, ${within} of links stay within a class.`,
    `Links drawn at random would give ${byChance}.`,
  ];
}

/** Return the finding on how much attention nodes receive.
 * @param {GraphMap} map */
function describeReceived({ sides }) {
  const ranges = sides.flatMap(({ model, received }) => {
    const sorted = received.filter(Number.isFinite).sort((a, b) => a - b);
    if (!sorted.length) return [];
    const [low, high] = [0.05, 0.95].map(
      (share) => sorted[Math.round(share * (sorted.length - 1))],
    );
    return `${fixed(low, 3)}× to ${fixed(high, 3)}× in ${model.title}`;
  });
  if (!ranges.length) return ["No node receives attention from another here.", ""];
  return [
    `Nine linked nodes in ten receive ${ranges.join(" and ")}.`,
    "1× is the attention that a node would get if its neighbours listened to all alike.",
  ];
}

/** Return the finding on how many test nodes each model gets wrong.
 * @param {GraphMap} map */
function describeErrors(map) {
  const { tested, sides } = map;
  if (!tested.length) return ["None of these nodes is a test node.", ""];
  const errors = sides.map((side) => {
    const wrong = tested.length - countRight(map, side, tested);
    return `${side.model.title} gets ${whole(wrong)} wrong`;
  });
  return [
    `Of ${counted(tested.length, "test node")} here, ${errors.join(" and ")}.`,
    "The dots cover all labelled nodes, also those trained on.",
  ];
}

/** Return the finding on where the models predict different classes.
 * @param {GraphMap} map */
function describeDisagreement(map) {
  const { labels, tested, sides } = map;
  const [left, right] = sides;
  if (!right) return ["Both sides are the same model, so there is nothing to disagree on.", ""];
  const [differing, differingTested] = [[...labels.keys()], tested].map((places) =>
    places.filter((place) => left.predicted[place] !== right.predicted[place]),
  );
  const nodes = counted(labels.length, "node");
  const plain = `The models predict different classes for ${whole(differing.length)} of these ${nodes}.`;
  if (!differingTested.length) return [plain, ""];
  const [leftWins, rightWins] = sides.map((side) => whole(countRight(map, side, differingTested)));
  const wins = `${left.model.title} gets ${leftWins} right and ${right.model.title} ${rightWins}`;
  return [plain, `Of the ${counted(differingTested.length, "test node")} among them, ${wins}.`];
}

/** Return the finding that goes with the dots' colours.
 * @param {GraphMap} map */
export function describeMap(map) {
  if (!map.labels.length) return [EMPTY_MAP, ""];
  switch (map.view.paint) {
    case "class":
      return describeClasses(map);
    case "received":
      return describeReceived(map);
    case "correct":
      return describeErrors(map);
    default:
      return describeDisagreement(map);
  }
}

/** Say which nodes are on the map, or return "" if all are.
 * @param {GraphMap} map */
function sampleNote({ view: { run }, layout }) {
  const part = `${whole(layout.nodes.length)} of the ${whole(run.count)} nodes`;
  if (layout.isPart) return `This file maps ${part}.`;
  if (layout.nodes.length === run.count) return "";
  const kind = layout.connected ? "a connected sample" : "a sample, from the largest components,";
  return `This is ${kind} of ${part}, favouring those with many links.`;
}

/** Say how the nodes are placed.
 * @param {GraphMap} map */
function placingNote({ view: { run, arrangement }, layout }) {
  if (arrangement !== "links") {
    return `Placed by ${run.words[arrangement]} of each model's last hidden layer.`;
  }
  const note = "Linked nodes lie close; neither labels nor models place them.";
  const drawn = layout.links.length / 2;
  if (drawn === layout.linkCount) return note;
  return `${note} ${whole(drawn)} of ${whole(layout.linkCount)} links are drawn.`;
}

/** Say how the nodes were chosen and placed, and what the models lack.
 * @param {GraphMap} map */
export function mapNote(map) {
  const models = pairOf(map.view);
  return applying([
    sampleNote(map),
    placingNote(map),
    leftOut(models, "predictions", "predictions"),
    leftOut(models, "embeddings", "hidden layer"),
  ]).join(" ");
}

/** Return the words above one model's map.
 * @param {GraphMap} map @param {MapSide} side */
export function mapHeading(map, side) {
  const { view, tested } = map;
  const remarks = [];
  if (tested.length && has(side.model, "predictions")) {
    const accuracy = (100 * countRight(map, side, tested)) / tested.length;
    remarks.push(`${fixed(accuracy, 1)}% right on test nodes here`);
  }
  if (view.epoch !== null && !has(side.model, "attention")) remarks.push("at its kept epoch");
  if (view.paint === "received" && !side.head) remarks.push("has no such attention");
  return { title: side.model.title, subtitle: remarks.join(" · ") };
}

/** Return the lines of the tip for the dot at a place.
 * @param {GraphMap} map @param {number} place */
export function mapTip({ view: { run }, layout, sides }, place) {
  const { name, label, split, degree } = factsOf(run, layout.nodes[place]);
  const lines = sides.map(({ model, predicted, received }) => {
    let line = model.title;
    if (predicted[place] >= 0) line += `: ${className(run, predicted[place])}`;
    if (received[place] >= 0) line += `; receives ${fixed(received[place], 3)}×`;
    return line;
  });
  const facts = [className(run, label), split, counted(degree, "link")];
  return [clipped(name, 60), facts.join(", "), ...lines];
}
