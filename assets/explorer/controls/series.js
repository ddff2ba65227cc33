// The controls that move the right model along a series: by its λ, and by its kind of non-edges.
/** @import { Model, View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
import { modelCalled } from "../view/run.js";
import { changed } from "../view/view.js";
import { field, select, slider } from "./choices.js";

/** Return the kind of non-edges of the series that the right model is in, if it is in one.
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

/** Make the slider along the right model's series.
 * @param {Session} session */
export function createSeriesSlider(session) {
  const [label, meaning] = session.run.slider;
  return slider(
    field(session, "right", label, {
      help: `${meaning}. Each stop is a right model of its own, trained with that value`,
      options: (view) => seriesOf(view, kindOf(view)),
      words: (model) => `${model.stop}`,
    }),
  );
}

/** Make the choice between the series.
 * @param {Session} session */
export function createNonEdges(session) {
  const kinds = Object.keys(session.run.series);
  return select({
    label: "Non-edges",
    help: "What the right model learned to tell edges from: random pairs, or pairs of equally popular nodes",
    value: kindOf,
    options: (view) => (kindOf(view) ? kinds.filter((kind) => seriesOf(view, kind).length) : []),
    choose(kind) {
      const view = session.view();
      const gap = (/** @type {Model} */ model) => Math.abs(model.stop - view.right.stop);
      const [right] = seriesOf(view, kind).sort((a, b) => gap(a) - gap(b));
      return session.change({ right });
    },
  });
}
