// A stage for a figure that brings its own records: on Compare, on a slide or in a report.
/** @import { Figure, Pick } from "../types.js" */
import { openFigure } from "../examples/open.js";
import { themeOf, watch } from "./dom.js";
import { visNetwork } from "./libraries.js";
import { createStage } from "./stage.js";

/** Keep figures in an element.
 * @param {HTMLElement} element @param {(pick: Pick) => void} [pick] */
export function createFigure(element, pick) {
  const stageReady = visNetwork().then((vis) => createStage(element, vis, { pick }));
  /** @type {Figure | undefined} */
  let latest;

  /** Draw a figure, or the latest one again.
   * @param {Figure} [figure] */
  async function show(figure) {
    latest = figure ?? latest;
    const stage = await stageReady;
    if (!latest) return;
    const { view, records } = openFigure(latest);
    const { run } = view;
    // Moving a live figure would take time from training.
    const moving = Boolean(figure) && !latest.style.live;
    stage.show(run.examples.picture(view, records, latest.style, themeOf(element, run)), moving);
  }

  const stopWatching = watch(element, show);
  return {
    show,
    async remove() {
      stopWatching();
      const stage = await stageReady;
      stage.remove();
    },
  };
}
