// The controls that move the right model along a series: by its λ, and between the series.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { modelCalled } from "../view/run.js";
import { changed } from "../view/view.js";
import { field, select, slider } from "./choices.js";

/** Return the name of the series that the right model is in, if it is in one.
 * @param {View} view */
function kindOf({ run, right }) {
  return Object.keys(run.series).find((kind) => run.series[kind].includes(right.name));
}

/** Return the models of one series that the view can have on the right.
 * @param {View} view @param {string | undefined} kind */
function seriesOf(view, kind) {
  const names = kind ? view.run.series[kind] : [];
  const models = names.map((name) => modelCalled(view.run, name));
  return models.filter((right) => changed(view, { right }).right === right);
}

/** Return the model with the right one's λ in a series, if that series has one.
 * @param {View} view @param {string} kind */
function twinIn(view, kind) {
  return seriesOf(view, kind).find(({ stop }) => stop === view.right.stop);
}

/** Make the slider along the right model's series.
 * @param {Session} session */
export function createSeriesSlider(session) {
  const { run } = session;
  const [label, meaning] = run.slider;
  return slider(
    field(session, "right", label, {
      help: `${meaning}. Each stop is a right model of its own, trained with that value`,
      every: Object.values(run.series)
        .flat()
        .map((name) => modelCalled(run, name)),
      options: (view) => seriesOf(view, kindOf(view)),
      words: (model) => `${model.stop}`,
    }),
  );
}

/** Make the choice between the series. It keeps λ, so it offers only the series that have this λ.
 * @param {Session} session */
export function createVariantChoice(session) {
  const { run } = session;
  const kinds = Object.keys(run.series).filter((kind) => run.series[kind].length);
  const [label, help] = run.variant;

  /** Return whether a view can switch to a series.
   * @param {View} view @param {string} kind */
  function isOffered(view, kind) {
    const right = kindOf(view) && twinIn(view, kind);
    return Boolean(right && session.offers(view, { right }));
  }

  return select({
    label,
    help,
    every: kinds,
    value: kindOf,
    options: (view) => kinds.filter((kind) => isOffered(view, kind)),
    choose: (kind) => session.change({ right: twinIn(session.view(), kind) }),
  });
}
