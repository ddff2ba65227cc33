// Controls that keep their elements, their places and their sizes while the view changes, so that
// nothing moves under the pointer and the keyboard keeps its focus. What does not apply to a view
// is disabled. Only what applies to no view of the run is left out.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { button, fill, make } from "../painting/dom.js";
import { everyOption, options } from "../view/view.js";

/** @typedef {{ element: HTMLElement, update: (view: View) => void }} Control */

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {string} [help]
 * @property {any[]} [every] The options of all views. With fewer than two, it is left out.
 * @property {(view: View) => any[]} options Those that one view allows.
 * @property {(view: View) => any} value
 * @property {(option: any, view: View) => string} [words]
 * @property {(option: any, replace?: boolean) => unknown} choose
 */

/** Return the choice of one of the view's fields, among the values that there are records for.
 * @param {Session} session @param {keyof View} name @param {string} label
 * @param {Partial<Choice>} [overrides] @returns {Choice} */
export function field(session, name, label, overrides = {}) {
  const candidates = overrides.options ?? ((/** @type {View} */ view) => options(view, name));
  return {
    label,
    every: everyOption(session.run, name),
    value: (view) => view[name],
    words: (option) => option?.title ?? session.run.words[option] ?? `${option}`,
    choose: (option, replace) => session.change({ [name]: option }, { replace }),
    ...overrides,
    options: (view) =>
      candidates(view).filter(
        (option) => option === view[name] || session.offers(view, { [name]: option }),
      ),
  };
}

/** Put a choice's label before its input. The label's tooltip is its help.
 * @param {Choice} choice @param {HTMLElement} input */
function labelled({ label, help = "", every }, input) {
  const tag = input.role ? "div" : "label";
  const hidden = Boolean(every && every.length < 2);
  return make(
    tag,
    { className: "sg-control", title: help, hidden },
    make("span", "sg-muted", label),
    input,
  );
}

/** Return the options to list for a view, each with its text and whether it is chosen or ruled out.
 * @param {Choice} choice @param {View} view */
function entriesOf({ every, options: optionsOf, value, words = String }, view) {
  const allowed = optionsOf(view);
  const chosen = value(view);
  return (every ?? allowed).map((option) => ({
    option,
    text: words(option, view),
    isChosen: option === chosen,
    isRuledOut: !allowed.includes(option),
  }));
}

/** Make a list that drops down.
 * @param {Choice} choice @returns {Control} */
export function select(choice) {
  const input = make("select", { ariaLabel: choice.label });
  return {
    element: labelled(choice, input),
    update(view) {
      const entries = entriesOf(choice, view);
      const texts = entries.map(({ text }) => text);
      const listed = [...input.options].map(({ text }) => text);
      if (`${texts}` !== `${listed}`) fill(input, ...texts.map((text) => new Option(text)));
      entries.forEach(({ isRuledOut }, place) => {
        input.options[place].disabled = isRuledOut;
      });
      input.selectedIndex = entries.findIndex(({ isChosen }) => isChosen);
      input.disabled = entries.every(({ isChosen, isRuledOut }) => isChosen || isRuledOut);
      input.onchange = () => choice.choose(entries[input.selectedIndex].option);
    },
  };
}

/** Make a row of buttons, of which one is pressed. The choice must list `every` option.
 * @param {Choice} choice @returns {Control} */
export function segments(choice) {
  const buttons = (choice.every ?? []).map((option) => button("", () => choice.choose(option)));
  const group = make(
    "div",
    { className: "sg-segments", role: "group", ariaLabel: choice.label },
    ...buttons,
  );
  return {
    element: labelled(choice, group),
    update(view) {
      entriesOf(choice, view).forEach(({ text, isChosen, isRuledOut }, place) => {
        const segment = buttons[place];
        if (segment.textContent !== text) segment.textContent = text;
        segment.ariaPressed = `${isChosen}`;
        segment.disabled = isRuledOut;
      });
    },
  };
}

/** Make a slider over the options that a view allows. One drag is one step for Back.
 * @param {Choice} choice @returns {Control} */
export function slider(choice) {
  const { every = [], words = String } = choice;
  const input = make("input", { type: "range", ariaLabel: choice.label });
  const reading = make("b");
  const element = labelled(choice, input);
  element.append(reading);
  /** @type {View} */
  let shown;
  /** @type {any[]} */
  let stops = [];
  /** @type {unknown} The answer to the latest move, which may be a refusal. */
  let answer;
  let isDragged = false;

  /** Show a view's value. During a drag, the thumb is left to the pointer.
   * @param {View} view */
  function update(view) {
    if (!shown) {
      const longest = Math.max(...every.map((option) => words(option, view).length));
      reading.style.width = `${longest}ch`;
    }
    shown = view;
    stops = choice.options(view);
    const value = choice.value(view);
    reading.textContent = stops.includes(value) ? words(value, view) : "–";
    input.ariaValueText = reading.textContent;
    input.disabled = stops.length < 2;
    input.max = `${Math.max(stops.length - 1, 0)}`;
    if (!isDragged) input.value = `${stops.indexOf(value)}`;
  }

  input.oninput = () => {
    answer = choice.choose(stops[input.valueAsNumber], isDragged);
    isDragged = true;
  };
  input.onchange = async () => {
    isDragged = false;
    await answer;
    update(shown); // the thumb must not stay on a stop that was refused
  };
  return { element, update };
}
