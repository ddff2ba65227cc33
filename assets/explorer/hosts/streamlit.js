// The app's address bar. The explorer and the tour write to it themselves, and Streamlit hears of
// that only when it needs to.
/** @import { Query } from "../types.js" */
import { NAMES } from "../view/query.js";
import { DEFAULTS } from "../view/view.js";

/** @type {Record<string, number>} */
const TOUR_STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const PAGE_LINKS = "a[data-testid$=NavLink], a[data-testid=stTopNavDropdownLink]";
let hasActed = false; // whether the viewer has done something since the last history entry
let isServerBehind = false; // whether the address has a view that Streamlit has not heard of

/** Write the address with the browser's own methods, which `watchAddress` hides from Streamlit.
 * @param {URL} url */
function write(url, replace = false, state = null) {
  History.prototype[replace ? "replaceState" : "pushState"].call(history, state, "", url);
}

/** Make Streamlit read the address, which it does only after what looks like Back or Forward. */
function tellStreamlit() {
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Return the fields in the address. The map's zoom stands after the #, out of the server's sight.
 * @returns {Query} */
export function readView() {
  const fields = Object.fromEntries(new URLSearchParams(location.search));
  const zoom = new URLSearchParams(location.hash.slice(1)).get("zoom");
  return zoom ? { ...fields, zoom } : fields;
}

/** Put a view into the address, in the place of the last one.
 * @param {Query} query @param {boolean} replace */
export function writeView({ zoom, ...fields }, replace) {
  const url = new URL(location.href);
  for (const name of [...NAMES, "graph"]) url.searchParams.delete(name);
  for (const [name, text] of Object.entries(fields)) url.searchParams.set(name, text);
  url.hash = zoom ? `zoom=${zoom}` : "";
  write(url, replace);
  isServerBehind = true;
}

/** Put a figure's colour into the address, from which the figure and the server both read it.
 * @param {string} colour */
export function writeColour(colour) {
  if (colour === (readView().colour ?? DEFAULTS.colour)) return;
  const url = new URL(location.href);
  if (colour === DEFAULTS.colour) url.searchParams.delete("colour");
  else url.searchParams.set("colour", colour);
  write(url);
  tellStreamlit();
}

/** Move the tour, if it is open. Streamlit itself would merge presses that come while it is busy.
 * @param {Event} event @param {number} by */
function moveTour(event, by) {
  const counter = document.querySelector(".st-key-slide-count");
  if (!counter) return;
  event.preventDefault();
  event.stopPropagation();
  const url = new URL(location.href);
  const step = Number(url.searchParams.get("step") ?? 1) + by;
  const lastStep = Number(counter.textContent?.split("/")[1]);
  if (!(step >= 1 && step <= lastStep)) return;
  url.searchParams.set("step", `${step}`);
  url.searchParams.delete("edge");
  write(url);
  tellStreamlit();
}

/** Open another page on the explorer's view, of which the server may not have heard yet.
 * @param {Event} event @param {HTMLAnchorElement} link */
function leaveExplorer(event, link) {
  event.preventDefault();
  event.stopPropagation();
  const url = new URL(link.pathname + location.search, location.href);
  url.searchParams.delete("tab");
  write(url);
  tellStreamlit();
}

/** Take the clicks on the tour's buttons, and on links that leave the explorer.
 * @param {MouseEvent} event */
function onClick(event) {
  const target = /** @type {Element} */ (event.target);
  if (target.closest(".st-key-tour-back button")) moveTour(event, -1);
  if (target.closest(".st-key-tour-next button")) moveTour(event, 1);
  const link = /** @type {HTMLAnchorElement | null} */ (target.closest(PAGE_LINKS));
  const opensNewTab = event.ctrlKey || event.metaKey;
  if (link && !opensNewTab && document.querySelector(".sg-explorer")) leaveExplorer(event, link);
}

/** Take the keys that move the tour.
 * @param {KeyboardEvent} event */
function onKey(event) {
  // The run picker keeps the focus after a choice, but needs the keys only while it is open.
  const isChoosing = /** @type {Element} */ (event.target).matches("[aria-expanded=true]");
  const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
  if (event.key in TOUR_STEPS && !isChoosing && !isShortcut) moveTour(event, TOUR_STEPS[event.key]);
}

/** Bring the server up to date before its own controls above the explorer are used.
 * @param {Event} event */
function onReach({ target }) {
  const isInHead = /** @type {Element} */ (target).closest(".st-key-explorer-head");
  if (isServerBehind && isInHead) tellStreamlit();
}

/** Return an address that the server writes, with the map's zoom while the page and run stay.
 * @param {URL | string | null | undefined} address */
function withZoom(address) {
  const url = new URL(address ?? "", location.href);
  const run = readView().run ?? url.searchParams.get("run"); // a link need not name it
  if (url.pathname === location.pathname && url.searchParams.get("run") === run) {
    url.hash = location.hash;
  }
  return url;
}

/** Allow one history entry for each action.
 * Streamlit adds one whenever the server changes the address, also when it only completes or
 * corrects a link, and Back would then have nothing to undo. */
function limitHistory() {
  for (const kind of ["pointerup", "click", "keydown"]) {
    addEventListener(
      kind,
      () => {
        hasActed = true;
      },
      true,
    );
  }
  addEventListener("popstate", () => {
    hasActed = false;
    isServerBehind = false;
  });
  history.pushState = (state, _, url) => {
    write(withZoom(url), !hasActed, state);
    hasActed = false;
  };
}

/** Take over the address bar for the life of the page. */
export function watchAddress() {
  limitHistory();
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  addEventListener("pointerdown", onReach, true);
  addEventListener("focusin", onReach, true);
}
