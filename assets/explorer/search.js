// Finding a node by what someone types.
/** @import { Run } from "./types.js" */

/** @type {Record<string, string>} Letters that Unicode does not take apart. */
const PLAIN = { ø: "o", ß: "ss", ł: "l", đ: "d", æ: "ae", œ: "oe", ı: "i" };
/** @type {WeakMap<Run, string[][]>} */
const indexes = new WeakMap();

const folded = (/** @type {string} */ text) =>
  text
    .trim()
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[øßłđæœı]/g, (x) => PLAIN[x]);

/** The letters to add, drop, change or swap, or Infinity if more than `most`.
 * @param {string} a @param {string} b @param {number} most */
export function distance(a, b, most) {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let [older, above] = [[0], Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2] + 1 : Infinity;
      row.push(Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(a[i - 1] !== b[j - 1]), swapped));
    }
    if (Math.min(...row) > most) return Infinity;
    [older, above] = [above, row];
  }
  return above[b.length] > most ? Infinity : above[b.length];
}

/** The nodes whose id or name is the text, and those that come near it: first by holding it, then by a slip.
 * Case and accents count only to tell equal ones apart. @param {Run} run @param {string} text */
export function search(run, text, count = 8) {
  const index = indexes.get(run) ?? [run.ids, ...(run.names ? [run.names] : [])].map((names) => names.map(folded));
  indexes.set(run, index);
  const [wanted, names, nodes] = [folded(text), index[index.length - 1], [...run.ids.keys()]];
  if (!wanted) return { exact: [], near: [] };
  const holding = nodes.filter((node) => index.some((own) => own[node].includes(wanted)));
  const equal = holding.filter((node) => index.some((own) => own[node] === wanted));
  const same = [run.ids, run.names ?? []].map((own) => equal.filter((node) => own[node] === text.trim()));
  const exact = same.find((found) => found.length) ?? equal;
  const rank = (/** @type {number} */ node) => names[node].length + (names[node].startsWith(wanted) ? 0 : 1000);
  const near = new Set([...exact, ...equal, ...holding.sort((a, b) => rank(a) - rank(b)).slice(0, count)]);
  if (near.size < count && wanted.length > 2) {
    const slips = nodes.map((node) => [node, distance(wanted, names[node], wanted.length > 4 ? 2 : 1)]);
    for (const [node] of slips.filter(([, far]) => far < Infinity).sort((a, b) => a[1] - b[1])) near.add(node);
  }
  const nodeAt = (/** @type {number} */ row) => run.nodes?.[row] ?? row;
  return { exact: exact.map(nodeAt), near: [...near].slice(0, count).map(nodeAt) };
}
