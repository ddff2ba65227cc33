// How atoms, and the nodes of other small graphs, are written.
/** @import { Graph } from "../numbers/graph.js" */
import { clipped, hasLetters } from "./format.js";

const ATOM = /^([A-Z][a-z]?)(H\d*)?(?:\(?(\d*)([+-])\)?)?$/;
const HYDROGENS_FIRST = /^(O|S|F|Cl|Br|I)H/; // when it stands alone, as in H₂O
/** @type {Record<string, string>} */
const RAISED_SIGNS = { "+": "⁺", "-": "⁻" };

/** Split an atom's name, such as "NH3+", into its element, its hydrogens and its charge.
 * @param {string} name */
function atomParts(name) {
  const [, element = name, hydrogens = "", size = "", sign = ""] = ATOM.exec(name) ?? [];
  const raisedSize = size.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
  return {
    element,
    hydrogens: hydrogens.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]),
    charge: sign ? raisedSize + RAISED_SIGNS[sign] : "",
  };
}

/** Return an atom's label in a skeletal formula, where a plain carbon is just a corner.
 * @param {Graph} graph @param {number} node */
export function atomLabel({ nodes }, node) {
  const { name, near, x } = nodes[node];
  const { element, hydrogens, charge } = atomParts(name);
  if (element === "C" && !charge && near.length) return "";
  // Hydrogens stand away from an atom's only bond.
  const isBondedToTheRight = near.length === 1 && nodes[near[0]].x > x + 1;
  const hydrogensFirst = near.length ? isBondedToTheRight : HYDROGENS_FIRST.test(name);
  return hydrogensFirst ? hydrogens + element + charge : element + hydrogens + charge;
}

/** Name a graph's node with its number, which counts from 0 as in `supergat.pooling`.
 * @param {Graph} graph @param {number} node */
export function nodeName(graph, node) {
  const { name, near } = graph.nodes[node];
  if (!graph.isMolecule) {
    return hasLetters(name) ? `${clipped(name, 20)} (${node})` : `node ${node}`;
  }
  if (!near.length) return `${atomLabel(graph, node)} (${node})`;
  const { element, hydrogens, charge } = atomParts(name);
  return `${element}${hydrogens}${charge} (${node})`;
}
