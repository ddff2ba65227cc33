// Finding a node, or a graph of a collection, by what someone types.
/** @import { Run } from "../types.js" */
import { nodeAt } from "./run.js";

/** @type {Record<string, string>} Letters that Unicode does not take apart. */
const PLAIN_LETTERS = { ø: "o", ß: "ss", ł: "l", đ: "d", æ: "ae", œ: "oe", ı: "i" };
// The signs of a SMILES. Outside brackets it has only a few elements, so few words look like one.
const SMILES = /^(?:Cl|Br|[BCNOPSFIbcnops*\d()=#$:/\\.%-]|\[[^[\]]*\])+$/;
/** @type {WeakMap<Run, { ids: string[], names: string[] }>} */
const indexes = new WeakMap();

/** Return a text without its case and accents.
 * @param {string} text */
function folded(text) {
  return text
    .trim()
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[øßłđæœı]/g, (letter) => PLAIN_LETTERS[letter]);
}

/** Return whether a text is written in the signs of a SMILES, and has an atom.
 * @param {string} text */
export function looksLikeSmiles(text) {
  return SMILES.test(text) && /[a-z]/i.test(text);
}

/** Return the run's folded ids and names, which are made once.
 * @param {Run} run */
function indexOf(run) {
  let index = indexes.get(run);
  if (!index) {
    const ids = run.ids.map(folded);
    index = { ids, names: run.names?.map(folded) ?? ids };
    indexes.set(run, index);
  }
  return index;
}

/** Count the letters to add, drop, change or swap, or return Infinity if more than `most`.
 * @param {string} a @param {string} b @param {number} most */
export function distance(a, b, most) {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let twoAbove = [0];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const bySwap = isSwap ? twoAbove[j - 2] + 1 : Infinity;
      const byChange = a[i - 1] === b[j - 1] ? above[j - 1] : above[j - 1] + 1;
      row.push(Math.min(above[j] + 1, row[j - 1] + 1, byChange, bySwap));
    }
    if (Math.min(...row) > most) return Infinity;
    twoAbove = above;
    above = row;
  }
  return above[b.length] > most ? Infinity : above[b.length];
}

/** Return the rows whose name is a slip or two away from a folded text, the nearest first.
 * @param {string[]} names @param {string} wanted */
function rowsBySlips(names, wanted) {
  if (wanted.length <= 2) return [];
  const mostSlips = wanted.length > 4 ? 2 : 1;
  const slips = names.map((name) => distance(wanted, name, mostSlips));
  const rows = [...slips.keys()].filter((row) => slips[row] < Infinity);
  return rows.sort((a, b) => slips[a] - slips[b]);
}

/** Of rows that equal a text but for case and accents, return those that are spelt as typed.
 * If none is, return them all.
 * @param {Run} run @param {number[]} rows @param {string} typed */
function bestSpelt(run, rows, typed) {
  const byId = rows.filter((row) => run.ids[row] === typed);
  if (byId.length) return byId;
  const byName = rows.filter((row) => run.names?.[row] === typed);
  return byName.length ? byName : rows;
}

/** Return the nodes whose id or name is the text, up to `count` that come near it, and how many
 * hold it.
 * Those that hold the text come before those that differ by a slip.
 * @param {Run} run @param {string} text */
export function search(run, text, count = 8) {
  const { ids, names } = indexOf(run);
  const wanted = folded(text);
  if (!wanted) return { exact: [], near: [], holders: 0 };
  const holding = [...ids.keys()].filter(
    (row) => ids[row].includes(wanted) || names[row].includes(wanted),
  );
  const equal = holding.filter((row) => ids[row] === wanted || names[row] === wanted);
  const exact = bestSpelt(run, equal, text.trim());

  // Names that start with the text come first, and among them the shortest.
  const ranks = new Map(
    holding.map((row) => [row, names[row].length + (names[row].startsWith(wanted) ? 0 : 1000)]),
  );
  holding.sort((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)));
  const near = new Set([...exact, ...equal, ...holding.slice(0, count)]);
  if (near.size < count) {
    for (const row of rowsBySlips(names, wanted)) near.add(row);
  }
  return {
    exact: exact.map((row) => nodeAt(run, row)),
    near: [...near].slice(0, count).map((row) => nodeAt(run, row)),
    holders: holding.length,
  };
}
