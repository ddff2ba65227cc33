// Controls that keep their elements, and with them the keyboard's focus, while the view changes.
/** @import { Run, View } from "./types.js" */
import { button, fill, make } from "./dom.js";
import { search } from "./search.js";
import { factsOf } from "./view.js";
import { className, clipped } from "./words.js";

/** @typedef {{ element: HTMLElement, update: (view: View) => void }} Control */
/** @typedef {{ label: string, help?: string, options: (view: View) => any[], value: (view: View) => any,
 *   words?: (option: any, view: View) => string, choose: (option: any, replace?: boolean) => void }} Choice */

/** It hides where there is nothing to choose.
 * @param {Choice} choice @param {HTMLElement} field @param {(texts: string[], chosen: number) => void} draw */
function control({ label, help = "", options, value, words = String }, field, draw) {
  const element = make(
    field.role ? "div" : "label",
    { className: "sg-control", title: help },
    make("span", "sg-muted", label),
    field,
  );
  const own = { element, offered: /** @type {any[]} */ ([]), update };
  /** @param {View} view */
  function update(view) {
    own.offered = options(view);
    const [texts, chosen] = [own.offered.map((option) => words(option, view)), own.offered.indexOf(value(view))];
    element.hidden = texts.length < 2;
    draw(texts, chosen);
  }
  return own;
}

/** @param {Choice} choice @returns {Control} */
export function select(choice) {
  const field = make("select", {
    ariaLabel: choice.label,
    onchange: () => choice.choose(own.offered[field.selectedIndex]),
  });
  const own = control(choice, field, (texts, chosen) => {
    if (`${texts}` !== `${[...field.options].map(({ text }) => text)}`)
      fill(field, ...texts.map((text) => new Option(text)));
    field.selectedIndex = chosen;
  });
  return own;
}

/** @param {Choice} choice @returns {Control} */
export function segments(choice) {
  const field = make("div", { className: "sg-segments", role: "group", ariaLabel: choice.label });
  const own = control(choice, field, (texts, chosen) => {
    if (texts.join("") !== field.textContent)
      fill(field, ...texts.map((text, n) => button(text, () => choice.choose(own.offered[n]))));
    [...field.children].forEach((each, n) => (each.ariaPressed = `${n === chosen}`));
  });
  return own;
}

/** One drag is one step for Back. @param {Choice} choice @returns {Control} */
export function slider(choice) {
  let dragging = false;
  const oninput = () => (choice.choose(own.offered[field.valueAsNumber], dragging), (dragging = true));
  const field = make("input", { type: "range", ariaLabel: choice.label, oninput, onchange: () => (dragging = false) });
  const shown = make("b");
  const own = control(choice, field, (texts, chosen) => {
    Object.assign(field, { max: texts.length - 1, ariaValueText: texts[chosen] });
    if (!dragging) field.value = `${chosen}`;
    shown.textContent = texts[chosen];
  });
  own.element.append(shown);
  return own;
}

/** Opens under its button, and closes on Escape or a click elsewhere. @param {string} label @param {HTMLElement[]} parts */
export function menu(label, ...parts) {
  const sheet = make("div", { className: "sg-menu", popover: "auto" }, ...parts);
  const opener = make("button", { type: "button", popoverTargetElement: sheet }, label);
  sheet.onbeforetoggle = () => {
    const { bottom, right } = opener.getBoundingClientRect();
    Object.assign(sheet.style, {
      top: `${bottom + 4}px`,
      right: `${Math.max(4, Math.min(innerWidth - right, innerWidth - 290))}px`,
    });
  };
  return { element: make("span", {}, opener, sheet), opener, close: () => sheet.hidePopover() };
}

/** Only a whole id or name counts as a choice; anything else gets its matches offered. A refusal stands under it.
 * @param {Run} run @param {string} label @param {(node: number) => Promise<string> | string} choose Returns a refusal, or "". */
export function searchBox(run, label, choose) {
  const [list, problem] = [
    make("div", { role: "listbox", ariaLabel: "Matches" }),
    make("div", { className: "sg-problem", role: "alert" }),
  ];
  const drop = make(
    "div",
    { className: "sg-drop", hidden: true, onmousedown: (/** @type {Event} */ e) => e.preventDefault() },
    problem,
    list,
  );
  const field = make("input", {
    type: "search",
    placeholder: label,
    ariaLabel: label,
    role: "combobox",
    autocomplete: "off",
    spellcheck: false,
  });
  const unit = run.collection?.unit ?? "node";
  let [offered, active] = [/** @type {number[]} */ ([]), -1];
  /** @param {number[]} nodes */
  function offer(nodes, words = "", chosen = -1) {
    [offered, active, problem.textContent] = [nodes, chosen, words];
    list.replaceChildren(
      ...nodes.map((node, n) => {
        const { name, id, label: own } = factsOf(run, node);
        const properties = { role: "option", ariaSelected: `${n === active}`, onclick: () => take(node) };
        return make(
          "div",
          properties,
          clipped(name === id ? name : `${name} (${id})`, 50),
          make("span", "sg-muted", className(run, own)),
        );
      }),
    );
    field.ariaExpanded = `${!(drop.hidden = !nodes.length && !words)}`;
  }
  /** @param {number} node */
  async function take(node) {
    const [typed, refusal] = [field.value, await choose(node)];
    if (field.value !== typed) return;
    if (!refusal) field.value = "";
    offer([], refusal);
  }
  field.oninput = () => offer(search(run, field.value).near);
  field.onblur = () => offer([]);
  field.onkeydown = (event) => {
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (way && offered.length) {
      event.preventDefault();
      offer(offered, problem.textContent ?? "", (Math.max(active, -way) + way + offered.length) % offered.length);
    } else if (event.key === "Escape") offer([]);
    else if (event.key === "Enter" && field.value.trim()) {
      const { exact, near } = search(run, field.value);
      const where = run.nodes ? " in this file" : "";
      const words = `${exact.length ? `Several ${unit}s are` : `No ${unit} is`} called “${clipped(field.value.trim())}”${where}.`;
      // The start of one name will do, but not that of a number.
      const start = /\p{L}/u.test(field.value) && field.value.trim().toLowerCase();
      const meant = exact.length
        ? exact
        : near.filter((n) => start && factsOf(run, n).name.toLowerCase().startsWith(start));
      if (active >= 0 || meant.length === 1) take(offered[active] ?? meant[0]);
      else offer(near, near.length ? `${words} Did you mean:` : words);
    }
  };
  return { element: make("div", "sg-search", field, drop), field };
}
