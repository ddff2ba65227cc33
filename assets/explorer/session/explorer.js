// The explorer: it keeps one view, loads the records that the view needs, and has it drawn.
/** @import { Camera, Pick, Query, Records, Run, View } from "../types.js" */
import { openRun } from "../examples/open.js";
import { cameraOnNode } from "../numbers/map.js";
import { watch } from "../painting/dom.js";
import { visNetwork } from "../painting/libraries.js";
import { linkOf, nearest } from "../view/query.js";
import { changed, scoring } from "../view/view.js";
import { applying } from "../words/format.js";
import { NEEDS_THE_APP } from "../words/typed.js";
import { createLoader } from "./loader.js";
import { createScreen } from "./screen.js";

const PATIENCE_MILLISECONDS = 400; // for which a picture waits for the small map and the open tab
const LATER_MILLISECONDS = 120;
const ONLY_IN_THE_APP = "That needs the models' weights or another seed, which only the app has.";
// The fields for which a file may lack records.
const COSTLY_FIELDS = ["left", "right", "seed", "epoch", "likely", "arrangement"];

/**
 * @typedef {object} Host Where the explorer lives: the app, a file or a notebook.
 * @property {boolean} isApp Whether it can make any record.
 * @property {(key: string) => boolean} has
 * @property {(key: string) => Promise<any>} load May fail with an error named "Refusal".
 * @property {() => Query} read The view in the address.
 * @property {(query: Query, replace: boolean) => void} write
 * @property {() => void} [back] Where the browser's own Back does not work.
 * @property {(query: Query) => string} [fileUrl]
 * @property {(query: Query, note: string | null) => Promise<Run["bookmarks"]>} [bookmark]
 */

/**
 * @typedef {object} Session What the explorer's parts share.
 * @property {Run} run
 * @property {Host} host
 * @property {HTMLElement} element
 * @property {Records} records
 * @property {() => View} view The latest that was asked for.
 * @property {(changes: Partial<View>, how?: { replace?: boolean, quiet?: boolean }) =>
 *   Promise<string>} change Returns why it was refused, and also shows that unless `quiet`. With
 *   `replace` it is no new step for Back.
 * @property {(view: View, changes: Partial<View>) => boolean} offers Whether it has the records.
 * @property {(pick: Pick) => void} pick
 * @property {(camera: Camera) => void} settle Notes the map's zoom in the link, as no new step.
 * @property {(keys: string[]) => Promise<any[]>} fetch Returns records without keeping them.
 * @property {(node: number | null) => void} light
 * @property {(work: () => void) => void} later After the picture, unless newer work replaces it.
 * @property {(work: () => void) => void} afterLayout Once all texts are in place.
 * @property {(() => void)[]} onLeaving Called on Back and Forward.
 * @property {(() => void)[]} onRemoval
 */

/** Wait for so many milliseconds.
 * @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/** Return the changes that a click makes: to a node, to a link and its arithmetic, or to neither.
 * @param {View} view @param {Pick} pick @returns {Partial<View>} */
function changesOnPick(view, { node, edge, rest }) {
  if (node !== undefined) return { node, tab: view.tab === "map" ? "" : view.tab };
  if (!edge) return { edge: null, tab: rest ? "" : view.tab };
  const canExplain = view.tab !== "what-if" && scoring(view).length > 0;
  return { edge, tab: canExplain ? "edge" : view.tab };
}

/** Let the key "/" call a function, unless someone is typing. Return a function that stops it.
 * @param {() => void} act */
function onSlash(act) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("input, textarea");
    if (event.key !== "/" || isTyping) return;
    event.preventDefault();
    act();
  };
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}

/** Run the explorer in an element. Call the result's `follow` when the address changes.
 * @param {HTMLElement} element @param {Host} host */
export async function createExplorer(element, host) {
  const [runRecord, vis] = await Promise.all([host.load("run"), visNetwork()]);
  const run = openRun(runRecord);
  const { requiredKeys, overviewKeys, pairKeys, tabKeys } = run.examples;
  const { records, load, hasAll, trim } = createLoader(host);
  /** @type {(() => void)[]} */
  const awaitingLayout = [];
  let shown = nearest(run, {}).view;
  let wanted = shown;
  let isDrawn = false;
  let latestTurn = 0; // of the calls of `open`
  let laterTimer = 0;

  /** Draw the view that is shown. */
  function draw(moving = false) {
    screen.draw(shown, moving);
    for (const work of awaitingLayout.splice(0)) work();
    isDrawn = true;
  }

  /** Load a view's records and show it, unless a later turn overtakes it. Return any refusal.
   * @param {View} view @param {number} turn @param {() => void} [onAccepted] */
  async function loadAndShow(view, turn, onAccepted) {
    const required = requiredKeys(view);
    const others = [...overviewKeys(view), ...pairKeys(view), ...tabKeys(view)].filter(host.has);
    const requiredLoaded = load(required);
    const othersLoaded = load(others);
    othersLoaded.catch(() => {}); // reported below, if this view is still wanted by then
    if (!hasAll([...required, ...others])) {
      element.ariaBusy = "true";
      const patience = pause(isDrawn ? PATIENCE_MILLISECONDS : 0);
      await Promise.all([requiredLoaded, Promise.race([othersLoaded, patience])]);
      if (turn !== latestTurn) return "";
    }
    const refusal = run.examples.refusal(view, records);
    if (refusal) return refusal;
    onAccepted?.();
    shown = view;
    draw(true);
    if (!hasAll(others)) {
      await othersLoaded;
      if (turn === latestTurn) draw(true);
    }
    return "";
  }

  /** Show a view once its records are there, or return why it cannot be shown.
   * @param {View} view @param {() => void} [onAccepted] */
  async function open(view, onAccepted) {
    if (!requiredKeys(view).every(host.has)) return view.smiles ? NEEDS_THE_APP : ONLY_IN_THE_APP;
    const turn = ++latestTurn;
    wanted = view;
    try {
      return await loadAndShow(view, turn, onAccepted);
    } catch (error) {
      if (error instanceof Error && error.name === "Refusal") return error.message;
      throw error;
    } finally {
      if (turn === latestTurn) {
        wanted = shown;
        element.ariaBusy = null;
      }
      trim();
    }
  }

  /** Put a view into the address, unless it has the link of the one that is shown.
   * @param {View} view @param {boolean} replace */
  function writeAddress(view, replace) {
    const link = linkOf(view);
    if (JSON.stringify(link) !== JSON.stringify(linkOf(shown))) host.write(link, replace);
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
    async change(changes, { replace = false, quiet = false } = {}) {
      const view = changed(wanted, changes);
      if (view.node !== wanted.node) view.camera = cameraOnNode(view, records);
      const refusal = await open(view, () => writeAddress(view, replace));
      if (refusal) draw(); // so that the controls show again what the numbers are of
      screen.say(quiet ? "" : refusal);
      return refusal;
    },
    offers(view, changes) {
      if (host.isApp || !COSTLY_FIELDS.some((name) => name in changes)) return true;
      const next = changed(view, changes);
      return [...requiredKeys(next), ...overviewKeys(next)].every(host.has);
    },
    pick: (pick) => session.change(changesOnPick(wanted, pick)),
    settle(camera) {
      writeAddress({ ...shown, camera }, true);
      shown = { ...shown, camera };
      wanted = { ...wanted, camera };
    },
    fetch: (keys) => Promise.all(keys.map((key) => records.get(key) ?? host.load(key))),
    light: (node) => screen.light(node),
    later(work) {
      clearTimeout(laterTimer);
      laterTimer = setTimeout(work, LATER_MILLISECONDS);
    },
    afterLayout: (work) => awaitingLayout.push(work),
  };
  const screen = createScreen(session, vis);

  /** Open the view in the address, as at the start or after Back. */
  async function follow() {
    for (const stop of session.onLeaving) stop();
    const { view, problems } = nearest(run, host.read());
    const refusal = await open(view);
    if (refusal && !isDrawn) await open(nearest(run, {}).view);
    if (refusal) host.write(linkOf(shown), true); // the address must not name what is not shown
    const ignored = problems.length && `Part of this link was ignored. ${problems.join(" ")}`;
    screen.say(applying([ignored, refusal]).join(" "));
  }

  /** Load the models along the slider, one by one, so that a click need not queue behind them. */
  async function preloadSeries() {
    const inSeries = run.byPart ? [] : Object.values(run.series).flat();
    for (const right of run.models.filter(({ name }) => inSeries.includes(name))) {
      if (!element.isConnected) break;
      const view = changed(shown, {
        right,
        epoch: null,
        edits: [],
        likely: 0,
        arrangement: "links",
        tab: "",
      });
      await load([...requiredKeys(view), ...overviewKeys(view)]).catch(() => {});
    }
    element.dataset.ready = "true";
  }

  /** Stop everything that the explorer has started. */
  function remove() {
    for (const stop of [...session.onLeaving, ...session.onRemoval]) stop();
  }

  session.onRemoval.push(onSlash(screen.focusSearch), screen.remove);
  await follow();
  session.onRemoval.push(watch(element, () => isDrawn && draw()));
  preloadSeries();
  return { follow, remove };
}
