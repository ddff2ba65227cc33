// A box that finds a node, or a graph of a collection, and offers its matches under it.
// Among molecules it also takes a new one, as a SMILES.
/** @import { Run } from "../types.js" */
import { fill, make, problemLine } from "../painting/dom.js";
import { factsOf, rowCalled } from "../view/run.js";
import { looksLikeSmiles, search } from "../view/search.js";
import { clipped, hasLetters } from "../words/format.js";

/** @type {Record<string, number>} */
const ARROW_STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** Return the nodes that a text may mean. A part will do if only one node has it, and so will
 * the start of a name. A slip will not.
 * @param {Run} run @param {string} text @param {ReturnType<typeof search>} matches */
function meantBy(run, text, { exact, near, holders }) {
  if (exact.length) return exact;
  if (holders === 1) return near.slice(0, 1);
  if (!hasLetters(text)) return [];
  return near.filter((node) =>
    factsOf(run, node).name.toLowerCase().startsWith(text.toLowerCase()),
  );
}

/** Say why a text does not settle which node is meant.
 * @param {Run} run @param {string} text @param {ReturnType<typeof search>} matches
 * @param {boolean} takesSmiles */
function unsettledWords(run, text, { exact, near }, takesSmiles) {
  const { unit } = run.examples;
  const subject = exact.length ? `Several ${unit}s are` : `No ${unit} is`;
  const where = run.nodes ? " in this file" : "";
  const norSmiles = takesSmiles && !exact.length ? ", and that is not a SMILES" : "";
  const sentence = `${subject} called “${clipped(text)}”${where}${norSmiles}.`;
  return near.length ? `${sentence} Did you mean:` : sentence;
}

/** Make a search box. A refusal stands under it.
 * @param {Run} run @param {string} label
 * @param {(node: number) => Promise<string> | string} choose Returns a refusal, or "".
 * @param {(smiles: string) => Promise<string> | string} [chooseSmiles] Likewise. */
export function searchBox(run, label, choose, chooseSmiles) {
  const input = make("input", {
    type: "search",
    placeholder: label,
    ariaLabel: label,
    role: "combobox",
    autocomplete: "off",
    spellcheck: false,
  });
  const list = make("div", { role: "listbox", ariaLabel: "Matches" });
  const problem = problemLine();
  const drop = make("div", { className: "sg-drop", hidden: true }, problem, list);
  drop.onmousedown = (event) => event.preventDefault(); // the input keeps the focus
  /** @type {number[]} */
  let offered = [];
  let active = -1; // the match that the arrow keys are on

  /** Make the row of one match.
   * @param {number} node @param {number} place */
  function matchRow(node, place) {
    const { name, id, label: nodeLabel } = factsOf(run, node);
    return make(
      "div",
      { role: "option", ariaSelected: `${place === active}`, onclick: () => take(node) },
      clipped(name === id ? name : `${name} (${id})`, 50),
      make("span", "sg-muted", run.task.labelWords(nodeLabel)),
    );
  }

  /** List these matches under some words.
   * @param {number[]} nodes */
  function offer(nodes, words = "", activePlace = -1) {
    offered = nodes;
    active = activePlace;
    problem.textContent = words;
    fill(list, ...nodes.map(matchRow));
    drop.hidden = !nodes.length && !words;
    input.ariaExpanded = `${!drop.hidden}`;
  }

  /** Choose a node, and empty the box unless that is refused.
   * @param {number} node */
  async function take(node) {
    const typed = input.value;
    const refusal = await choose(node);
    if (input.value !== typed) return; // the next search has begun
    if (!refusal) input.value = "";
    offer([], refusal);
  }

  /** Show a new molecule. Its text stays in the box, to be changed a little and tried again.
   * @param {string} smiles @param {number[]} near The matches to offer if it is refused. */
  async function takeSmiles(smiles, near) {
    const typed = input.value;
    const refusal = await chooseSmiles?.(smiles);
    if (input.value === typed) offer(refusal ? near : [], refusal);
  }

  /** Move to the next match or the one before, around the ends.
   * @param {number} step */
  function moveActive(step) {
    const from = active < 0 && step < 0 ? 0 : active;
    offer(offered, problem.textContent ?? "", (from + step + offered.length) % offered.length);
  }

  /** Take the active match or the only one that is meant, or else say why not.
   * @param {string} text */
  function enter(text) {
    if (active >= 0) return take(offered[active]);
    const matches = search(run, text);
    // Only a name as it is spelt wins. Names may be SMILES, and a part of one or the same in
    // another letter case is another molecule.
    const isNew = chooseSmiles && looksLikeSmiles(text) && rowCalled(run, text) < 0;
    if (isNew) return takeSmiles(text, matches.near);
    const meant = meantBy(run, text, matches);
    if (meant.length === 1) return take(meant[0]);
    return offer(matches.near, unsettledWords(run, text, matches, Boolean(chooseSmiles)));
  }

  input.oninput = () => offer(search(run, input.value).near);
  input.onblur = () => offer([]);
  input.onkeydown = (event) => {
    if (event.key in ARROW_STEPS && offered.length) {
      event.preventDefault();
      moveActive(ARROW_STEPS[event.key]);
    } else if (event.key === "Escape") {
      offer([]);
    } else if (event.key === "Enter" && input.value.trim()) {
      enter(input.value.trim());
    }
  };
  return { element: make("div", "sg-search", input, drop), input };
}
