// The column beside a neighbourhood: the small map above the tabs. Beside the large maps, it has
// their controls.
/** @import { Picture, View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Column } from "../session/screen.js" */
import { field, segments, select } from "../controls/choices.js";
import { make, toggleButton } from "../painting/dom.js";
import { attending, options } from "../view/view.js";
import { mapNote } from "../words/map.js";
import { createSmallMap } from "./small-map.js";
import { createTabs } from "./tabs/tabs.js";

const MAP_HINT = "Click a node to open it. Drag to pan; Ctrl + wheel zooms.";

/** Make the column for a run on one graph.
 * @param {Session} session @returns {Column} */
export function createNodeColumn(session) {
  const { label, help } = session.run.task.paintControl;
  const paint = select(field(session, "paint", label, { help }));
  const resize = toggleButton("", () =>
    session.change({ tab: session.view().tab === "map" ? "" : "map" }),
  );
  const arrangement = segments(
    field(session, "arrangement", "Arrange by", {
      help: "PCA and t-SNE show each model's last hidden layer",
    }),
  );
  const strongest = select(
    field(session, "strongest", "Strongest links", {
      options: (view) => (attending(view).length ? options(view, "strongest") : []),
    }),
  );
  const note = make("p", "sg-muted");
  const ofLargeMaps = make("div", "sg-large", arrangement.element, strongest.element, note);
  const smallMap = createSmallMap(session);
  const tabs = createTabs(session);
  const head = make("div", "sg-head", paint.element, resize);
  const mapBox = make("div", "sg-box sg-map", head, smallMap.element, ofLargeMaps);

  /** Show what goes with a picture.
   * @param {View} view @param {Picture} picture */
  function show(view, { kind, subject }) {
    const areMapsLarge = kind === "map";
    for (const control of [paint, arrangement, strongest]) control.update(view);
    smallMap.element.hidden = areMapsLarge;
    tabs.element.hidden = areMapsLarge;
    ofLargeMaps.hidden = !areMapsLarge;
    resize.textContent = areMapsLarge ? "Neighbourhood" : "Enlarge";
    resize.disabled = !attending(view).length;
    if (areMapsLarge) {
      note.textContent = `${mapNote(subject)} ${MAP_HINT}`;
    } else {
      tabs.show(subject);
      smallMap.show(subject);
    }
  }

  return {
    element: make("div", "sg-side", mapBox, tabs.element, smallMap.tip),
    show,
    pick: session.pick,
    settle: session.settle,
    light(node) {
      smallMap.light(node);
      tabs.light(node);
    },
  };
}
