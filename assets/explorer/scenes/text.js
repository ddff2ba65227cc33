// Fitting names into their room. Widths count in the text's own size, and need no browser.

export const LINE_HEIGHT = 1.08;
export const BOLD_WIDTH = 1.07;

/** Estimate a letter's width in a page's font.
 * @param {string} letter */
function letterWidth(letter) {
  const isFullWidth = letter > "\u2e7f" || letter === "…";
  if (isFullWidth) return 1;
  if ("ijlftrI .,:'()/-".includes(letter)) return 0.31;
  if ("mwMW%".includes(letter)) return 0.86;
  return letter >= "A" && letter <= "Z" ? 0.65 : 0.53;
}

/** Estimate a text's width in a page's font.
 * @param {string} text */
export function widthOf(text) {
  let width = 0;
  for (const letter of text) width += letterWidth(letter);
  return width;
}

/** Cut a text to fit, and keep an ending after the ellipsis for as long as possible.
 * @param {string} text @param {number} room */
function cut(text, room, ending = "") {
  if (widthOf(text + ending) <= room) return text + ending;
  const start = [...text].slice(0, 4 * room); // no letter is narrower than a quarter
  const end = [...ending];
  const joined = () => `${start.join("").trimEnd()}…${end.join("")}`;
  while (widthOf(joined()) > room && start.length > 1) start.pop();
  while (widthOf(joined()) > room && end.length) end.shift();
  return joined();
}

/** Cut a text in the middle and keep its last letters, as names often begin alike.
 * @param {string} text @param {number} room */
function abridged(text, room, kept = Math.floor(0.55 * room)) {
  if (widthOf(text) <= room || kept < 1) return cut(text, room);
  const letters = [...text];
  return cut(letters.slice(0, -kept).join(""), room, letters.slice(-kept).join(""));
}

/** Break a text at its spaces into at most so many lines.
 * @param {string} text @param {number} room @param {number} mostLines @returns {string[]} */
export function wrapped(text, room, mostLines) {
  const words = text.trim().split(/\s+/);
  let fitting = 1;
  while (fitting < words.length && widthOf(words.slice(0, fitting + 1).join(" ")) <= room) {
    fitting++;
  }
  const isLastLine = mostLines < 2 || fitting === words.length || widthOf(words[0]) > room;
  if (isLastLine) return [abridged(words.join(" "), room)];
  const rest = words.slice(fitting).join(" ");
  return [words.slice(0, fitting).join(" "), ...wrapped(rest, room, mostLines - 1)];
}

/** @typedef {{ name: string, id: string, room: number, lines: number }} Named */

/** Ways to tell like names apart, the best first: by their ends, their ids or their places.
 * @type {((node: Named, place: number) => string)[]} */
const REMEDIES = [
  ({ name, room }) => abridged(name, room, Math.floor(room)),
  ({ name, room, id }) => cut(name, room, ` (${[...id].slice(-7).join("")})`),
  ({ name, room }, place) => cut(name, room, ` #${place + 1}`),
];

/** Return each node's name as lines that fit its room, such that no two read alike.
 * @param {Named[]} nodes */
export function distinctNames(nodes) {
  const names = nodes.map(({ name, room, lines }) => wrapped(name, room, lines));
  for (const remedy of REMEDIES) {
    const readings = names.map((lines) => lines.join(" "));
    readings.forEach((reading, place) => {
      const isShared = readings.indexOf(reading) !== readings.lastIndexOf(reading);
      if (isShared) names[place] = [remedy(nodes[place], place)];
    });
  }
  return names;
}
