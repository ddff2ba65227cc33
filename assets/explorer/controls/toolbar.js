// The row of controls above the picture.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Choice } from "./choices.js" */
import { button, make } from "../painting/dom.js";
import { attending, everyOption, options, scoring } from "../view/view.js";
import { counted } from "../words/format.js";
import { createBookmarks } from "./bookmarks.js";
import { field, segments, select, slider } from "./choices.js";
import { createDownloads } from "./downloads.js";
import { createFinder } from "./finder.js";
import { menu } from "./menu.js";
import { createReplay } from "./replay.js";
import { createSeriesSlider, createVariantChoice } from "./series.js";

const MOST_LAYER_BUTTONS = 4;

/** Return a field's options if the view shows a neighbourhood, and else none.
 * @param {View} view @param {string} name */
function neighbourhoodOptions(view, name) {
  const isShown = view.tab !== "map" && attending(view).length;
  return isShown ? options(view, name) : [];
}

/** Return the mean and each head, unless the layer has only one head.
 * @param {View} view */
function headOptions(view) {
  const heads = options(view, "head");
  const canChoose = attending(view).length && (heads.length > 1 || view.head);
  return canChoose ? [null, ...heads] : [];
}

/** Return the choice of a field that only a neighbourhood has.
 * @param {Session} session @param {keyof View} name @param {string} label
 * @param {Partial<Choice>} [overrides] */
function neighbourhoodField(session, name, label, overrides = {}) {
  const choice = field(session, name, label, {
    options: (view) => neighbourhoodOptions(view, name),
    ...overrides,
  });
  return session.run.examples.haveNeighbours ? choice : { ...choice, every: [] };
}

/** Return what links can be coloured by. A difference needs two models.
 * @param {View} view */
function colourOptions(view) {
  const colours = neighbourhoodOptions(view, "colour");
  if (attending(view).length > 1 || view.colour === "difference") return colours;
  return colours.filter((colour) => colour !== "difference");
}

/** Make the controls that are always in sight.
 * @param {Session} session */
function mainControls(session) {
  const isDeep = everyOption(session.run, "layer").length > MOST_LAYER_BUTTONS;
  const heads = everyOption(session.run, "head");
  const layer = field(session, "layer", "Layer", {
    help: "Layer 1 reads the features; the last leads to the prediction",
    options: (view) => (attending(view).length ? options(view, "layer") : []),
  });
  const head = field(session, "head", "Head", {
    help: "Each head has its own attention",
    every: heads.length > 1 ? [null, ...heads] : [],
    options: headOptions,
    words: (number) => `${number ?? "mean"}`,
  });
  const colour = neighbourhoodField(session, "colour", "Colour", {
    help: "α is attention, φ the belief that there is an edge, and Difference is α minus the other model's",
    options: colourOptions,
  });
  const shade = field(session, "shade", "Shade", {
    help: "Pooling is how much a node counts, which a sum or a mean does not vary; Contribution is how far it moves the output up or down, which only a built-in model can tell",
  });
  return [
    select(field(session, "pool", "Pooling step", { help: "This model pools more than once" })),
    segments(shade),
    isDeep ? select(layer) : segments(layer),
    select(head),
    segments(colour),
    createSeriesSlider(session),
    createVariantChoice(session),
    createReplay(session),
  ];
}

/** Make the controls under More.
 * @param {Session} session */
function furtherControls(session) {
  const likely = neighbourhoodField(session, "likely", "Likely missing links", {
    help: "The unlinked nodes with the highest φ in each model, as dashed lines",
    options: (view) => (scoring(view).length ? neighbourhoodOptions(view, "likely") : []),
  });
  const magnify = field(session, "magnify", "Magnify", {
    help: "Fits the colours to the values, however close they lie, and says by how much",
    words: (isOn) => (isOn ? "On" : "Off"),
  });
  return [
    select(field(session, "left", "Left model")),
    select(field(session, "right", "Right model")),
    select(
      field(session, "seed", "Seed", { help: "For one seed, both trained models start alike" }),
    ),
    segments(neighbourhoodField(session, "hops", "Hops")),
    slider(neighbourhoodField(session, "neighbours", "Most neighbours")),
    slider(likely),
    segments(magnify),
    createDownloads(session),
  ];
}

/** Make the toolbar, and the button under the picture that resets changed edges.
 * @param {Session} session */
export function createToolbar(session) {
  const { host } = session;
  const finder = createFinder(session);
  const main = mainControls(session);
  const further = furtherControls(session);
  const bookmarks = createBookmarks(session);
  const more = menu("More", ...further.map(({ element }) => element));
  const reset = button("", () => session.change({ edits: [], edge: null }), {
    className: "sg-primary",
  });
  const element = make(
    "div",
    "sg-toolbar",
    host.back && button("Back", host.back),
    finder.element,
    ...main.map((control) => control.element),
    make("span", "sg-end", bookmarks.element, more.element),
  );

  /** Bring every control in step with a view.
   * @param {View} view */
  function update(view) {
    for (const control of [finder, ...main, ...further, bookmarks]) control.update(view);
    reset.textContent = `Reset ${counted(view.edits.length, "changed edge")}`;
    reset.hidden = !view.edits.length;
  }
  return { element, update, reset, focusSearch: finder.focus };
}
