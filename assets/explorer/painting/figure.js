// A stage for a figure that brings its own records: on Compare, on a slide or in a report.
//
// A figure fills its element, whatever the size. One that is meant for a glance has a legend of one
// line, with a switch between α and φ.
/** @import { Figure, Pick, Picture, Style, View } from "../types.js" */
/** @import { Neighbourhood } from "../numbers/neighbourhood.js" */
/** @import { Stage } from "./stage.js" */
import { segments } from "../controls/choices.js";
import { openFigure } from "../examples/open.js";
import { legibleCount } from "../scenes/layout.js";
import { changed, options } from "../view/view.js";
import { themeOf, watch } from "./dom.js";
import { visNetwork } from "./libraries.js";
import { createStage } from "./stage.js";

/** @type {Record<string, string>} The page has explained α by now, but not φ. */
const SWITCH_WORDS = { alpha: "α", phi: "φ, belief in an edge" };
const SWITCHED = Object.keys(SWITCH_WORDS);

/**
 * @typedef {object} Glance Where the switch keeps its choice.
 * @property {() => string | undefined} readColour
 * @property {(colour: string) => void} writeColour
 */

/** Make the switch between α and φ.
 * @param {(colour: string) => void} choose */
function createSwitch(choose) {
  return segments({
    label: "Colour",
    help: "α is the attention that a link gets; φ is the model's belief that the link is an edge",
    every: SWITCHED,
    options: (view) => options(view, "colour").filter((colour) => SWITCHED.includes(colour)),
    value: ({ colour }) => colour,
    words: (colour) => SWITCH_WORDS[colour],
    choose,
  });
}

/** Show a view on a stage, with no more nodes than have room for a legible name.
 * @param {Stage} stage @param {(mostNodes?: number) => Picture} pictureWith
 * @param {boolean} moving */
function showLegibly(stage, pictureWith, moving) {
  let picture = pictureWith();
  stage.show(picture, moving);
  // Fewer nodes can bring a longer legend, which leaves room for fewer still.
  for (let round = 0; round < 2 && picture.kind === "neighbourhood"; round++) {
    /** @type {Neighbourhood} */
    const { ring, parents } = picture.subject;
    const mostNodes = legibleCount(stage.room());
    if (ring.length + parents.size <= mostNodes) return;
    picture = pictureWith(mostNodes);
    stage.show(picture);
  }
}

/** Keep figures in an element.
 * @param {HTMLElement} element @param {{ pick?: (pick: Pick) => void, glance?: Glance }} [how] */
export function createFigure(element, { pick, glance } = {}) {
  const colourSwitch = glance && createSwitch(glance.writeColour);
  const stageReady = visNetwork().then((vis) =>
    createStage(element, vis, { pick }, colourSwitch?.element),
  );
  /** @type {Figure | undefined} */
  let latest;

  /** Return a figure's view in the switch's colour, and bring the switch in step.
   * @param {View} view @param {Style} style */
  function switched(view, style) {
    if (!glance || !colourSwitch) return view;
    // A model that is still training has no probe to give its φ.
    const canSwitch = view.run.examples.haveNeighbours && !style.live;
    const colour = canSwitch && glance.readColour() === "phi" ? "phi" : "alpha";
    const chosen = changed(view, { colour });
    colourSwitch.update(chosen);
    colourSwitch.element.hidden = !canSwitch;
    return chosen;
  }

  /** Draw a figure, or the latest one again.
   * @param {Figure} [figure] */
  async function show(figure) {
    latest = figure ?? latest;
    const stage = await stageReady;
    if (!latest) return;
    const { view, records } = openFigure(latest);
    const style = { ...latest.style, glance: Boolean(glance) };
    const moving = Boolean(figure) && !style.live; // moving a live figure takes time from training
    const chosen = switched(view, style);
    const theme = themeOf(element, view.run);
    showLegibly(
      stage,
      (mostNodes) => view.run.examples.picture(chosen, records, { ...style, mostNodes }, theme),
      moving,
    );
  }

  const redraw = () => show();
  const stopWatching = watch(element, redraw);
  if (glance) addEventListener("popstate", redraw);
  return {
    show,
    async remove() {
      stopWatching();
      removeEventListener("popstate", redraw);
      const stage = await stageReady;
      stage.remove();
    },
  };
}
