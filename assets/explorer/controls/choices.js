// Controls that keep their elements, and with them the keyboard's focus, while the view changes.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { button, fill, make } from "../painting/dom.js";
import { options } from "../view/view.js";

/** @typedef {{ element: HTMLElement, update: (view: View) => void }} Control */

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {string} [help]
 * @property {(view: View) => any[]} options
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

/** Put a label before an input, and keep that in step with the view.
 * @param {Choice} choice @param {HTMLElement} input
 * @param {(texts: string[], chosen: number) => void} draw */
function labelled(choice, input, draw) {
  const { label, help = "", words = String } = choice;
  const tag = input.role ? "div" : "label";
  const element = make(
    tag,
    { className: "sg-control", title: help },
    make("span", "sg-muted", label),
    input,
  );
  /** @type {any[]} */
  let offered = [];
  return {
    element,
    /** Choose the option at a place.
     * @param {number} place @param {boolean} [replace] */
    chooseAt: (place, replace) => choice.choose(offered[place], replace),
    /** Show a view's options and value. The control hides where there is nothing to choose.
     * @param {View} view */
    update(view) {
      offered = choice.options(view);
      element.hidden = offered.length < 2;
      draw(
        offered.map((option) => words(option, view)),
        offered.indexOf(choice.value(view)),
      );
    },
  };
}

/** Make a list that drops down.
 * @param {Choice} choice @returns {Control} */
export function select(choice) {
  const input = make("select", { ariaLabel: choice.label });
  const control = labelled(choice, input, (texts, chosen) => {
    const listed = [...input.options].map(({ text }) => text);
    if (`${texts}` !== `${listed}`) fill(input, ...texts.map((text) => new Option(text)));
    input.selectedIndex = chosen;
  });
  input.onchange = () => control.chooseAt(input.selectedIndex);
  return control;
}

/** Make a row of buttons, of which one is pressed.
 * @param {Choice} choice @returns {Control} */
export function segments(choice) {
  const group = make("div", { className: "sg-segments", role: "group", ariaLabel: choice.label });
  const control = labelled(choice, group, (texts, chosen) => {
    if (texts.join("") !== group.textContent) {
      fill(group, ...texts.map((text, place) => button(text, () => control.chooseAt(place))));
    }
    [...group.children].forEach((segment, place) => {
      segment.ariaPressed = `${place === chosen}`;
    });
  });
  return control;
}

/** Make a slider. One drag is one step for Back.
 * @param {Choice} choice @returns {Control} */
export function slider(choice) {
  const input = make("input", { type: "range", ariaLabel: choice.label });
  const reading = make("b");
  let isDragged = false;
  const control = labelled(choice, input, (texts, chosen) => {
    input.max = `${texts.length - 1}`;
    input.ariaValueText = texts[chosen];
    if (!isDragged) input.value = `${chosen}`;
    reading.textContent = texts[chosen];
  });
  input.oninput = () => {
    control.chooseAt(input.valueAsNumber, isDragged);
    isDragged = true;
  };
  input.onchange = () => {
    isDragged = false;
  };
  control.element.append(reading);
  return control;
}
