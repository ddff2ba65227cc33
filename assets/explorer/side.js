// The column beside the picture: the small map above the tabs, or else the large maps' controls.
/** @import { View } from "./types.js" */
/** @import { Session } from "./explorer.js" */
/** @import { GraphMap } from "./map-scene.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
import { segments, select } from "./controls.js";
import { button, fill, legendParts, make } from "./dom.js";
import { mapNote } from "./map-scene.js";
import { createMap } from "./map.js";
import { tabKeys } from "./records.js";
import { roomIn } from "./stage.js";
import { createTable } from "./table.js";
import { createTabs } from "./tabs.js";
import { field } from "./toolbar.js";
import { TABS, attending, options, rowOf } from "./view.js";
import { whole } from "./words.js";

/** @param {Session} session */
export function createSide(session) {
  const [surface, key, tip] = [
    make("div", { className: "sg-surface", role: "img", ariaLabel: "Map of the whole graph" }),
    make("div", "sg-legend"),
    make("div", { className: "sg-tip", hidden: true }),
  ];
  const small = createMap(surface, tip, { pick: session.pick, light: session.light });
  const paint = select(field(session, "paint", "Map"));
  const resize = button("", () => session.change({ tab: session.view().tab === "map" ? "" : "map" }));
  const ofLarge = [
    segments(
      field(session, "arrangement", "Arrange by", { help: "PCA and t-SNE show each model's last hidden layer" }),
    ),
    select(
      field(session, "strongest", "Strongest links", {
        options: (view) => (attending(view).length ? options(view, "strongest") : []),
      }),
    ),
  ];
  const [note, names] = [make("p", "sg-muted"), Object.keys(TABS)];
  const current = (/** @type {View} */ { tab }) => (names.includes(tab) ? tab : "");
  const bar = segments(
    field(session, "tab", "Details", {
      options: () => names,
      value: current,
      words: (/** @type {keyof TABS} */ name) => TABS[name],
    }),
  );
  const [table, tabs] = [createTable(session), createTabs(session)];
  const body = make("div", { className: "sg-details", onscroll: () => body.scrollTop && table.complete() });
  body.addEventListener("focusin", table.complete);
  const [smallPart, largePart] = [
    make("div", "sg-small", surface, key),
    make("div", "sg-large", ...ofLarge.map((x) => x.element), note),
  ];
  const details = make("div", "sg-box sg-tabs", bar.element, body);
  const element = make(
    "div",
    "sg-side",
    make("div", "sg-box sg-map", make("div", "sg-head", paint.element, resize), smallPart, largePart),
    details,
    tip,
  );
  let shown = "";

  /** @param {Neighbourhood} around */
  function showDetails(around) {
    const { view } = around;
    const [name, missing] = [current(view), tabKeys(view).filter((x) => !session.records.has(x))];
    const focused = /** @type {HTMLInputElement | null} */ (
      body.contains(document.activeElement) ? document.activeElement : null
    );
    bar.update(view);
    if (missing.length)
      fill(
        body,
        make("p", "sg-muted", missing.every(session.host.has) ? "Working it out…" : "This file does not hold that."),
      );
    else if (name) fill(body, ...tabs[name](around));
    else table.show(around);
    if (!name && body.firstChild !== table.element) fill(body, table.element);
    if (shown !== (shown = `${name} ${name === "find" || view.node}`)) session.afterLayout(() => (body.scrollTop = 0));
    if (!focused || focused === document.activeElement) return;
    const buttons = [...body.querySelectorAll("button")];
    (focused.isConnected
      ? focused
      : (buttons.find((x) => x.name === focused.name) ?? buttons[0] ?? bar.element.querySelector("button"))
    )?.focus({ preventScroll: true });
  }

  /** Without a neighbourhood, the maps are large. @param {View} view @param {GraphMap | null} map @param {Neighbourhood | null} around */
  function show(view, map, around) {
    for (const control of [paint, ...ofLarge]) control.update(view);
    [smallPart.hidden, details.hidden, largePart.hidden] = [!around, !around, Boolean(around)];
    fill(resize, around ? "Enlarge" : "Neighbourhood").hidden = !attending(view).length;
    note.textContent =
      map && !around ? `${mapNote(map)} Click a node to open it. Drag to pan; Ctrl + wheel zooms.` : "";
    if (!around) return;
    showDetails(around);
    smallPart.ariaBusy = `${!map}`;
    if (!map) return fill(key, "Laying out the map…");
    const [{ nodes }, last] = [map.layout, map.sides.length - 1];
    const byModel = view.paint !== "class" || view.arrangement !== "links";
    const about = [
      byModel ? `In ${map.sides[last].title}` : nodes.length === view.run.count && `All ${whole(nodes.length)} nodes`,
      view.arrangement !== "links" && `by ${view.run.words[view.arrangement]}`,
      nodes.length < view.run.count &&
        `A sample of ${whole(nodes.length)} nodes${rowOf(map.layout, view.node) < 0 ? ", without this one" : ""}`,
      view.edits.length ? "dotted: changed edges" : "lines: to the neighbours drawn",
    ].filter((words) => typeof words === "string");
    const swatches = view.paint === "class" || view.paint === "predicted" ? [] : map.legend.swatches; // classes are in the main legend
    fill(key, ...legendParts({ scale: map.legend.scale, swatches, keys: [about.join(" · ")] }));
    session.afterLayout(() => {
      const room = roomIn(surface);
      if (room.width)
        small.show(
          map,
          last,
          room,
          room.face,
          around.ring.filter((j) => around.heard.includes(j)),
        );
    });
  }
  const light = (/** @type {number | null} */ node) => (small.light(node), table.light(node));
  return { element, show, light };
}
