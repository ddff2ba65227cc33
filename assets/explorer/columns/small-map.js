// The small map that shows where a neighbourhood lies in the whole graph.
/** @import { GraphMap } from "../numbers/map.js" */
/** @import { Neighbourhood } from "../numbers/neighbourhood.js" */
/** @import { Session } from "../session/explorer.js" */
import { mapOf } from "../numbers/map.js";
import { fill, make, roomIn, themeOf } from "../painting/dom.js";
import { legendParts, makeTip } from "../painting/legend.js";
import { createMapPainter } from "../painting/map.js";
import { colouredMap } from "../scenes/map-legend.js";
import { rowOf } from "../view/run.js";
import { whole } from "../words/format.js";
import { EMPTY_MAP } from "../words/map.js";

/** Say in a line what the small map shows.
 * @param {GraphMap} map */
function captionOf({ view, layout, sides }) {
  const count = layout.nodes.length;
  if (!count) return EMPTY_MAP;
  const isSample = count < view.run.count;
  const isByLinks = view.arrangement === "links";
  const isOfData = view.paint === "class" || view.paint === "value";
  const phrases = [];
  if (!isOfData || !isByLinks) {
    phrases.push(`In ${sides[sides.length - 1].model.title}`);
  } else if (!isSample) phrases.push(`All ${whole(count)} nodes`);
  if (!isByLinks) phrases.push(`by ${view.run.words[view.arrangement]}`);
  if (isSample) {
    const lacking = rowOf(layout, view.node) < 0 ? ", without this one" : "";
    phrases.push(`A sample of ${whole(count)} nodes${lacking}`);
  }
  phrases.push(view.edits.length ? "dotted: changed edges" : "lines: to the neighbours drawn");
  return phrases.join(" · ");
}

/** Make the small map, which is the right model's.
 * @param {Session} session */
export function createSmallMap(session) {
  const { run, records } = session;
  const surface = make("div", {
    className: "sg-surface",
    role: "img",
    ariaLabel: "Map of the whole graph",
  });
  const legend = make("div", "sg-legend");
  const element = make("div", "sg-small", surface, legend);
  const tip = makeTip();
  const painter = createMapPainter(surface, {
    tip,
    pick: session.pick,
    light: session.light,
    settle: session.settle,
  });

  /** Show the map with a neighbourhood on it, once its records have come.
   * @param {Neighbourhood} around */
  function show({ view, ring, heard }) {
    const isLoaded = run.examples.overviewKeys(view).every((key) => records.has(key));
    element.ariaBusy = `${!isLoaded}`;
    if (!isLoaded) {
      fill(legend, "Laying out the map…");
      return;
    }
    const map = colouredMap(mapOf(view, records), themeOf(session.element, run));
    const showsClasses = view.paint === "class" || view.paint === "predicted";
    const swatches = showsClasses ? [] : map.legend.swatches; // classes are in the main legend
    const scale = view.paint === "received" ? map.legend.scale : null; // and so are measurements
    fill(legend, ...legendParts({ scale, swatches, keys: [captionOf(map)] }));
    const neighbours = ring.filter((node) => heard.includes(node));
    session.afterLayout(() => {
      const room = roomIn(surface);
      if (room.width) painter.show({ map, side: map.sides.length - 1, neighbours }, room);
    });
  }

  return { element, tip, show, light: painter.light };
}
