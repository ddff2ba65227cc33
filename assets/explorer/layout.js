// Where a neighbourhood's nodes, arrows and names go. The centre is the origin, and y points down.
//
// Neighbours stand on two arcs, one to a row, each with its name beside it on the outside. So no name can meet
// another name, another node or a spoke. The node itself is at the top, and the rest of a hub at the bottom.
/** @import { Frame } from "./types.js" */
import { clip } from "./scale.js";

export const LINE = 1.08; // of a label, in its own size

/** About what a text takes in a page's font, in its own size. @param {string} text */
export function widthOf(text) {
  let width = 0;
  for (const letter of text) {
    if (letter > "\u2e7f" || letter === "…") width += 1;
    else if ("ijlftrI .,:'()/-".includes(letter)) width += 0.31;
    else width += "mwMW%".includes(letter) ? 0.86 : letter >= "A" && letter <= "Z" ? 0.65 : 0.53;
  }
  return width;
}

/** @param {string} text @param {number} room @param {string} [ending] Is cut last. */
function cut(text, room, ending = "") {
  if (widthOf(text + ending) <= room) return text + ending;
  const [start, end] = [[...text].slice(0, 4 * room), [...ending]];
  const joined = () => `${start.join("").trimEnd()}…${end.join("")}`;
  while (widthOf(joined()) > room && (start.length > 1 ? start.pop() : end.shift()));
  return joined();
}

/** Cut in the middle, as names that begin alike are common. @param {string} text @param {number} room */
function abridged(text, room, kept = Math.floor(0.55 * room)) {
  const letters = [...text];
  return widthOf(text) <= room || kept < 1
    ? cut(text, room)
    : cut(letters.slice(0, -kept).join(""), room, letters.slice(-kept).join(""));
}

/** Broken at spaces into at most so many lines. @param {string} text @param {number} room @param {number} most
 * @returns {string[]} */
export function wrapped(text, room, most) {
  const words = text.trim().split(/\s+/);
  let count = 1;
  while (count < words.length && widthOf(words.slice(0, count + 1).join(" ")) <= room) count++;
  if (most < 2 || count === words.length || widthOf(words[0]) > room) return [abridged(words.join(" "), room)];
  return [words.slice(0, count).join(" "), ...wrapped(words.slice(count).join(" "), room, most - 1)];
}

/** Each name as lines that fit its room. Two that would read alike keep what tells them apart: their ends, or ids.
 * @param {{ name: string, id: string, room: number, lines: number }[]} nodes */
export function distinctNames(nodes) {
  const texts = nodes.map(({ name, room, lines }) => wrapped(name, room, lines));
  const lastOf = (/** @type {string} */ text) => [...text].slice(-7).join("");
  /** @type {((node: typeof nodes[number], place: number) => string)[]} */
  const remedies = [
    ({ name, room }) => abridged(name, room, Math.floor(room)),
    ({ name, room, id }) => cut(name, room, ` (${lastOf(id)})`),
    ({ name, room }, place) => cut(name, room, ` #${place + 1}`),
  ];
  for (const remedy of remedies) {
    const read = texts.map((lines) => lines.join(" "));
    read.forEach((text, n) => read.indexOf(text) !== read.lastIndexOf(text) && (texts[n] = [remedy(nodes[n], n)]));
  }
  return texts;
}

/** @param {number[]} ring @param {Map<number, number>} parents Of the second hop.
 * @param {Frame} frame @param {number} longest The widest name, in its own size. */
export function arrange(ring, parents, { width, height, text }, longest) {
  // A neighbour's row lies amid its second hop's, so that its name passes between them.
  const families = ring.map((j) => {
    const own = [...parents].filter(([, parent]) => parent === j).map(([child]) => child);
    return own.toSpliced(own.length >> 1, 0, j);
  });
  /** @type {number[][]} */
  const [right, left] = [[], []];
  for (const family of families) {
    const fits = !left.length && 2 * right.length + family.length <= ring.length + parents.size;
    (fits ? right : left).push(...family);
  }
  const span = height - 3.2 * text;
  const rows = Math.max(right.length, left.length, 1);
  const step = Math.min(span / rows, 6.5 * text);
  const size = Math.min(text, 0.88 * step);
  const largest = Math.min(0.44 * step, 0.95 * text);
  const hub = Math.min(2.25 * text, 0.13 * width, 0.15 * height);
  const forNames = clip(longest * size, 6.6 * size, (parents.size ? 0.2 : 0.26) * width) + largest + 10;
  const reach = clip(width / 2 - forNames, 0.2 * width, 0.7 * height);
  /** @type {Map<number, { x: number, y: number }>} */
  const places = new Map();
  for (const [side, nodes] of /** @type {[number, number[]][]} */ ([
    [1, right],
    [-1, left],
  ])) {
    nodes.forEach((node, row) => {
      const y = side * (row - (nodes.length - 1) / 2) * step;
      const bend = Math.sqrt(1 - (parents.size ? 0.25 : 0.62) * ((2 * y) / span) ** 2);
      places.set(node, { x: side * reach * bend * (parents.size && !parents.has(node) ? 0.55 : 1), y });
    });
  }
  const pole = Math.min(span / 2, Math.max(reach, (rows * step) / 2)); // where the rows end
  return { places, step, size, largest, hub, pole };
}

/** A shaft, and a head whose tip stops `clearance` short of the end.
 * @param {{ x: number, y: number }} from @param {{ x: number, y: number }} to @param {number} clearance
 * @param {number} width */
export function arrow(from, to, clearance, width) {
  const length = Math.hypot(from.x - to.x, from.y - to.y);
  const [u, v] = [(from.x - to.x) / length, (from.y - to.y) / length];
  const at = (/** @type {number} */ back, aside = 0) => [to.x + u * back + v * aside, to.y + v * back - u * aside];
  const wing = Math.min(0.5 * width + 4, width + 1);
  const neck = clearance + 1.2 * wing + 3;
  return { shaft: [from.x, from.y, ...at(neck - 1)], head: [...at(clearance), ...at(neck, wing), ...at(neck, -wing)] };
}
