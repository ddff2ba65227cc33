// The sentences about the map. A finding is a plain sentence and the figures behind it.
/** @import { GraphMap, MapSide } from "../numbers/map.js" */
import { factsOf, has } from "../view/run.js";
import { pairOf } from "../view/view.js";
import { applying, clipped, counted, fixed, whole } from "./format.js";
import { leftOut } from "./names.js";

// A file with a part of a large graph may have none of the nodes in the map's sample.
export const EMPTY_MAP = "None of this file's nodes is on the map.";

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

/** Return the finding that goes with the dots' colours.
 * @param {GraphMap} map */
export function describeMap(map) {
  if (!map.labels.length) return [EMPTY_MAP, ""];
  if (map.view.paint === "received") return describeReceived(map);
  return map.view.run.task.describeMap(map);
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
    remarks.push(`${view.run.task.scoreWords(map, side)} on test nodes here`);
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
    if (has(model, "predictions")) line += `: ${run.task.guessName(predicted[place])}`;
    if (received[place] >= 0) line += `; receives ${fixed(received[place], 3)}×`;
    return line;
  });
  const facts = [run.task.labelWords(label), split, counted(degree, "link")];
  return [clipped(name, 60), facts.join(", "), ...lines];
}
