// The explorer: it keeps one view, fetches the records that the view needs, and has every part draw it.
/** @import { Pick, Query, Records, Run, View } from "./types.js" */
import { fill, make, themeOf, watch } from "./dom.js";
import { createGallery } from "./gallery.js";
import { visNetwork } from "./libraries.js";
import { holds } from "./links.js";
import { describeMap, mapOf } from "./map-scene.js";
import { explore } from "./neighbourhood.js";
import { describeGraph, graphNote, pooled } from "./pooled.js";
import { attentionKeys, keys, mapKeys, pairKeys, tabKeys } from "./records.js";
import { createSide } from "./side.js";
import { createStage } from "./stage.js";
import { createToolbar } from "./toolbar.js";
import { attending, changed, has, nearest, queryOf, rowOf, showsMap } from "./view.js";
import { absent, capNote, finding, nameOf } from "./words.js";

const MOST_RECORDS = 120;
const PATIENCE = 400; // milliseconds for which a picture waits for the small map and the open tab

/**
 * Where the explorer lives: the app, a file or a notebook. Only the app has `file` and `bookmark`.
 * @typedef {{ has: (key: string) => boolean, load: (key: string) => Promise<any>, read: () => Query,
 *   write: (query: Query, replace: boolean) => void, back?: () => void, file?: (query: Query) => string,
 *   bookmark?: (query: Query, note: string | null) => Promise<Run["bookmarks"]> }} Host
 * What the parts share. `change` returns why it was refused, which it also shows unless it is told to be `quiet`.
 * @typedef {{ run: Run, host: Host, element: HTMLElement, records: Records, view: () => View,
 *   change: (changes: Partial<View>, replace?: boolean, quiet?: boolean) => Promise<string>,
 *   offers: (view: View, name: string, value: any) => boolean, pick: (pick: Pick) => void,
 *   fetch: (keys: string[]) => Promise<any[]>, light: (node: number | null) => void,
 *   later: (work: () => void) => void, afterLayout: (work: () => void) => void,
 *   onLeaving: (() => void)[], onRemoval: (() => void)[] }} Session
 */

/** What a view cannot be drawn without. @param {View} view */
const required = (view) =>
  showsMap(view) ? mapKeys(view) : [...attentionKeys(view), ...(view.likely ? pairKeys(view) : [])];

/** @param {HTMLElement} element @param {Host} host */
export async function createExplorer(element, host) {
  const [run, vis] = /** @type {[Run, any]} */ (await Promise.all([host.load("run"), visNetwork()]));
  /** @type {Records} */
  const records = new Map();
  /** @type {Map<string, Promise<void>>} */
  const loading = new Map();
  const measuring = /** @type {(() => void)[]} */ ([]);
  let [view, latest, timer] = [nearest(run, {}).view, 0, 0];
  let [wanted, drawn] = [view, false];

  /** @param {string[]} some */
  const load = (some) =>
    Promise.all(
      some.filter(host.has).map((key) => {
        const own =
          loading.get(key) ??
          host.load(key).then(
            (record) => void records.set(key, record),
            (error) => {
              loading.delete(key);
              throw error;
            },
          );
        loading.delete(key); // so that the least recently used comes first
        return loading.set(key, own).get(key);
      }),
    );

  /** Shows a view once its records are there, or returns why it cannot. @param {View} next @param {() => void} [done] */
  async function open(next, done) {
    const turn = ++latest;
    const [needed, others] = [required(next), [...mapKeys(next), ...pairKeys(next), ...tabKeys(next)].filter(host.has)];
    const isThere = (/** @type {string} */ key) => records.has(key);
    if (!needed.every(host.has)) return "That needs the models' weights or another seed, which only the app has.";
    wanted = next;
    try {
      const [first, rest] = [load(needed), load(others)];
      rest.catch(() => {}); // reported below, if this view is still wanted by then
      if (![...needed, ...others].every(isThere)) {
        element.ariaBusy = "true";
        await Promise.all([
          first,
          Promise.race([rest, new Promise((resolve) => setTimeout(resolve, drawn ? PATIENCE : 0))]),
        ]);
        if (turn !== latest) return "";
      }
      if (run.collection) {
        if (rowOf(records.get(keys.graphs(next)), next.node) < 0)
          return `The collection has ${nameOf(run, next.node)}, but it was left out of this file.`;
      } else if (
        !showsMap(next) &&
        !attending(next).every((model) => holds(records.get(keys.attention(next, model)), next.node))
      ) {
        return `The graph has ${nameOf(run, next.node)}, but its neighbourhood was left out of this file.`;
      }
      view = next;
      done?.();
      const complete = others.every(isThere);
      draw(true);
      if (!complete) await rest.then(() => turn === latest && draw(true));
      return "";
    } catch (error) {
      if (error instanceof Error && error.name === "Refusal") return error.message;
      throw error;
    } finally {
      if (turn === latest) [wanted, element.ariaBusy] = [view, null];
      for (const key of [...loading.keys()].slice(0, -MOST_RECORDS))
        [loading, records].forEach((own) => own.delete(key));
    }
  }

  /** @type {Session} */
  const session = {
    run,
    host,
    element,
    records,
    onLeaving: [],
    onRemoval: [],
    view: () => wanted,
    async change(changes, replace = false, quiet = false) {
      const [before, next] = [JSON.stringify(queryOf(view)), changed(wanted, changes)];
      const refusal = await open(
        next,
        () => before === JSON.stringify(queryOf(next)) || host.write(queryOf(next), replace),
      );
      if (refusal) draw(); // so that the controls show again what the numbers are of
      say(quiet ? "" : refusal);
      return refusal;
    },
    offers(from, name, value) {
      if (host.file || !["left", "right", "seed", "epoch", "likely", "arrangement"].includes(name)) return true;
      const next = changed(from, { [name]: value });
      return [...required(next), ...mapKeys(next)].every(host.has);
    },
    pick({ node, edge, rest }) {
      const explained = wanted.tab !== "what-if" && attending(wanted).some((model) => has(model, "scores"));
      if (node !== undefined) session.change({ node, ...(wanted.tab === "map" && { tab: "" }) });
      else if (edge) session.change({ edge, ...(explained && { tab: "edge" }) });
      else session.change({ edge: null, ...(rest && { tab: "" }) });
    },
    fetch: (some) => Promise.all(some.map((key) => records.get(key) ?? host.load(key))),
    light: (node) => stage.light(node),
    later: (work) => (clearTimeout(timer), (timer = setTimeout(work, 120))), // the picture comes first
    afterLayout: (work) => measuring.push(work),
  };

  const [plain, detail] = [make("div", { className: "sg-finding", role: "status" }), make("div", "sg-detail sg-muted")];
  const [problem, note, picture] = [
    make("div", { className: "sg-problem", role: "alert" }),
    make("span", "sg-muted"),
    make("div"),
  ];
  const say = (/** @type {string} */ words) => void (problem.textContent = words);
  const [toolbar, gallery] = [createToolbar(session), run.collection && createGallery(session)];
  const side = gallery ? null : createSide(session);
  const stage = createStage(
    picture,
    vis,
    gallery ? { light: gallery.light } : { pick: session.pick, light: side?.light },
  );
  const main = make("div", "sg-main", problem, picture, make("div", "sg-note", toolbar.reset, note));
  fill(
    element,
    make("div", "sg-opening", plain, detail),
    toolbar.element,
    main,
    (gallery ?? side)?.element,
  ).classList.add("sg-explorer");

  function drawGraph() {
    const pooling = pooled(view, records);
    [plain.textContent, detail.textContent] = describeGraph(pooling);
    note.textContent = [graphNote(pooling), run.note].filter(Boolean).join(" ");
    gallery?.show(pooling, records);
    stage.showGraph(pooling, themeOf(element, run));
  }

  /** Texts first and pictures after, so that the page is laid out once. @param {boolean} moving */
  function drawNodes(moving) {
    const around = showsMap(view) ? null : explore(view, records, { allClasses: true });
    const map = mapKeys(view).every((key) => records.has(key)) ? mapOf(view, records, themeOf(element, run)) : null;
    const hint = around ? capNote(around) || "Click a node to move there, or an arrow for its arithmetic." : "";
    [plain.textContent, detail.textContent] = around ? finding(around) : map ? describeMap(map) : ["", ""];
    note.textContent = [absent(view), hint, run.note].filter(Boolean).join(" ");
    side?.show(view, map, around);
    if (around) stage.showNeighbourhood(around, themeOf(element, run), moving);
    else if (map) stage.showMap(map);
  }

  function draw(moving = false) {
    note.title = run.credit ?? "";
    toolbar.update(view);
    if (gallery) drawGraph();
    else drawNodes(moving);
    for (const work of measuring.splice(0)) work();
    drawn = true;
  }

  /** Opens the view in the address, as at the start or after Back. */
  async function follow() {
    for (const stop of session.onLeaving) stop();
    const { view: next, problems } = nearest(run, host.read());
    const refusal = await open(next);
    if (refusal && !drawn) await open(nearest(run, {}).view);
    say([problems.length && `Part of this link was ignored. ${problems.join(" ")}`, refusal].filter(Boolean).join(" "));
  }

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "/" || /** @type {Element} */ (event.target).matches("input, textarea")) return;
    event.preventDefault();
    toolbar.focusSearch();
  };
  addEventListener("keydown", onKey);
  await follow();
  session.onRemoval.push(
    watch(element, () => drawn && draw()),
    stage.remove,
    () => removeEventListener("keydown", onKey),
  );
  // One by one, so that the slider need not wait, and a click need not queue behind them.
  (async () => {
    const inSeries = Object.values(run.series).flat();
    for (const right of run.byPart ? [] : run.models.filter(({ name }) => inSeries.includes(name))) {
      const other = changed(view, { right, epoch: null, edits: [], arrangement: "links" });
      if (element.isConnected) await load([...attentionKeys(other), ...mapKeys(other)]).catch(() => {});
    }
    element.dataset.ready = "true";
  })();
  return { follow, remove: () => [...session.onLeaving, ...session.onRemoval].forEach((stop) => stop()) };
}
