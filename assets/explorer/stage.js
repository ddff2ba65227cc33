// The main picture: the models' neighbourhoods, maps or molecules side by side, and their legend. The explorer, slides, the
// report and the first page all draw through it.
/** @import { Figure, Pick, Records, Style, Theme, View } from "./types.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
/** @import { Pooled } from "./pooled.js" */
import { fill, legendParts, make, showTip, themeOf, watch } from "./dom.js";
import { createDrawing } from "./drawing.js";
import { opened } from "./headless.js";
import { visNetwork } from "./libraries.js";
import { mapOf } from "./map-scene.js";
import { createMap } from "./map.js";
import { explore } from "./neighbourhood.js";
import { createPanel } from "./panels.js";
import { graphFraming, graphScene, nodeName, pooled, weightWords } from "./pooled.js";
import { framing, sceneOf } from "./scene.js";
import { factsOf, showsMap } from "./view.js";
import { className, clipped, counted, fixed, nameOfLink, prediction, times } from "./words.js";

/** The room that an element has. @param {HTMLElement} surface */
export function roomIn(surface) {
  const { fontSize, fontFamily } = getComputedStyle(surface);
  return { width: surface.clientWidth, height: surface.clientHeight, text: parseFloat(fontSize), face: fontFamily };
}

/** @param {Neighbourhood} around @param {Pick | null} pick */
function tipOf({ view: { run }, sides, centre, style }, pick) {
  const source = pick?.node ?? pick?.edge?.[0];
  if (source === undefined) return pick?.rest ? ["The neighbours that are not drawn", "The table lists them all."] : [];
  const { name, label, split, degree } = factsOf(run, source);
  const lines = (style.bare ? [] : sides).map(({ model, links, record }) => {
    const link = links.find((x) => x.source === source) ?? links[0];
    const numbers = [link.repeats ? `α ${fixed(link.alpha, 3)} (${times(link.ratio)})` : "no α"];
    if (link.scores && !style.live && pick?.edge) numbers.push(`e ${fixed(link.e, 3)}`, `φ ${fixed(link.phi, 2)}`);
    const guess = !pick?.edge && prediction(run, record, source);
    return `${model.title}: ${numbers.join(", ")}${link.repeats > 1 ? `, ${link.kind}` : ""}${guess ? `; predicts ${guess}` : ""}`;
  });
  if (pick?.edge) return [nameOfLink(run, { source, target: pick.edge[1] ?? centre }), ...lines];
  return [`${clipped(name, 60)}: ${className(run, label)}, ${split}, ${counted(degree, "link")}`, ...lines];
}

/** @param {Pooled} pooling @param {number | undefined} node */
function graphTip({ graph, sides }, node) {
  if (node === undefined) return [];
  const lines = sides.flatMap(({ model, weights }) => {
    if (!weights) return [];
    const numbers = `score ${fixed(weights.score[node], 2)}, weight ${weightWords(weights, node)}`;
    const gone = Number.isNaN(weights.score[node]);
    return `${model.title}: ${gone ? "dropped earlier" : numbers}${gone || weights.kept[node] ? "" : ", dropped"}`;
  });
  return [`${nodeName(graph, node)}${graph.nodes[node].marked ? ", marked" : ""}`, ...lines];
}

/** @param {HTMLElement} element @param {any} vis
 * @param {{ pick?: (pick: Pick) => void, light?: (node: number | null) => void }} on */
export function createStage(element, vis, on) {
  const [row, legend, tip] = [
    make("div", "sg-row"),
    make("div", "sg-legend"),
    make("div", { className: "sg-tip", hidden: true }),
  ];
  fill(element, row, legend, tip).classList.add("sg-stage");
  /** @type {{ heading: HTMLElement, surface: HTMLElement, painter: any }[]} */
  let panels = [];
  /** @type {{ kind: string, around?: Neighbourhood, pooling?: Pooled, lit: number | null, scene?: object, legend?: string }} */
  const state = Object.assign(element, { state: { kind: "", lit: null } }).state;

  /** @param {number | null} node */
  function light(node) {
    if (node === state.lit) return;
    state.lit = node;
    for (const { painter } of panels) painter.light(node);
    on.light?.(node);
  }
  const remove = () => panels.forEach(({ painter }) => painter.remove());
  const pick = (/** @type {Pick} */ picked) => (showTip(tip, []), light(null), on.pick?.(picked));
  const moved = (/** @type {any} */ camera) => panels.forEach(({ painter }) => painter.follow(camera));
  /** Beside the pointer, the numbers would hide the same node in the other panel. @param {Pick | null} picked */
  function hover(picked) {
    row.style.cursor = picked && on.pick ? "pointer" : "";
    if (state.kind === "graph" && state.pooling) showTip(tip, graphTip(state.pooling, picked?.node));
    else showTip(tip, state.around ? tipOf(state.around, picked) : []);
    light(picked?.node ?? picked?.edge?.[0] ?? null);
  }

  /** Sets what stands around the panels, and returns the room that this leaves each.
   * @param {string} kind @param {{ title: string, subtitle: string }[]} headings @param {import("./types.js").Legend} key */
  function frame(kind, headings, key) {
    if (state.kind !== kind || panels.length !== headings.length) {
      remove();
      const parts = headings.map(() => [
        make("div", "sg-heading"),
        make("div", { className: "sg-surface", role: "img" }),
      ]);
      fill(row, ...parts.map((own) => make("div", "sg-panel", ...own)));
      panels = parts.map(([heading, surface]) => {
        const create = {
          map: () => createMap(surface, tip, { pick, light, moved }),
          graph: () => createDrawing(surface, { pick, hover }),
        }[kind];
        const painter = create?.() ?? createPanel(vis, surface, { pick, hover, moved });
        return { heading, surface, painter };
      });
      row.dataset.kind = state.kind = kind;
    }
    headings.forEach(({ title, subtitle }, place) => {
      fill(panels[place].heading, make("span", "sg-title", title), make("span", "sg-subtitle", subtitle));
      panels[place].surface.ariaLabel = `The ${kind} in ${title || "the graph"}`;
    });
    if (state.legend !== (state.legend = JSON.stringify(key))) fill(legend, ...legendParts(key));
    return roomIn(panels[0].surface);
  }

  /** @param {Neighbourhood} around @param {Theme} theme */
  function showNeighbourhood(around, theme, moving = false) {
    const { headings, legend: key } = framing(around, theme);
    const room = frame("neighbourhood", headings, key);
    if (!room.width) return;
    const scene = sceneOf(around, { ...room, theme });
    Object.assign(state, { around, scene });
    scene.panels.forEach((panel, place) =>
      panels[place].painter.show(panel, room.face, `${room.width} ${room.height}`, moving),
    );
  }

  /** @param {import("./map-scene.js").GraphMap} map */
  function showMap(map) {
    const room = frame("map", map.sides, map.legend);
    if (room.width) panels.forEach(({ painter }, place) => painter.show(map, place, room, room.face));
    state.scene = { panels: panels.map(({ painter }) => painter.panel()) };
  }

  /** @param {Pooled} pooling @param {Theme} theme */
  function showGraph(pooling, theme) {
    const { headings, legend: key } = graphFraming(pooling, theme);
    const room = frame("graph", headings, key);
    if (!room.width) return;
    const scene = graphScene(pooling, { ...room, theme });
    Object.assign(state, { pooling, scene, lit: null });
    scene.panels.forEach((panel, place) => panels[place].painter.show(panel, scene.frame));
  }

  /** @param {View} view @param {Records} records @param {Style} style */
  function show(view, records, style, moving = false) {
    const theme = themeOf(element, view.run);
    if (view.run.collection) showGraph(pooled(view, records, style), theme);
    else if (showsMap(view)) showMap(mapOf(view, records, theme));
    else showNeighbourhood(explore(view, records, style), theme, moving);
  }
  return { show, showNeighbourhood, showMap, showGraph, light, remove };
}

/** A stage for a figure that brings its own records. @param {HTMLElement} element @param {(pick: Pick) => void} [pick] */
export function createFigure(element, pick) {
  const stage = visNetwork().then((vis) => createStage(element, vis, { pick }));
  /** @type {Figure | undefined} */
  let latest;
  /** Moving a live figure would take time from training. @param {Figure} [figure] */
  async function show(figure) {
    latest = figure ?? latest;
    const own = await stage;
    if (latest) own.show(...opened(latest), latest.style, Boolean(figure) && !latest.style.live);
  }
  const stop = watch(element, show);
  return { show, remove: () => (stop(), stage.then((own) => own.remove())) };
}
