// The app's address bar. The explorer and the tour write to it themselves, and Streamlit hears of it only when needed.
/** @import { Query } from "./types.js" */
import { NAMES } from "./view.js";

/** @type {Record<string, number>} */
const TOUR_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
let [acted, unheard] = [false, false];

/** @param {URL} url */
const write = (url, replace = false) =>
  History.prototype[replace ? "replaceState" : "pushState"].call(history, null, "", url);
/** Streamlit reads the address only after Back or Forward, so this passes for one. */
const tell = () => dispatchEvent(new PopStateEvent("popstate"));

/** @param {Query} query @param {boolean} replace */
export function writeView(query, replace) {
  const url = new URL(location.href);
  for (const name of [...NAMES, "graph"]) url.searchParams.delete(name);
  for (const [name, text] of Object.entries(query)) url.searchParams.set(name, text);
  write(url, replace);
  unheard = true;
}

/** At once, because Streamlit merges the presses that come while it is busy. @param {Event} event @param {number} by */
function moveTour(event, by) {
  const [url, counter] = [new URL(location.href), document.querySelector(".st-key-slide-count")];
  if (!counter) return;
  event.preventDefault();
  event.stopPropagation();
  const step = Number(url.searchParams.get("step") ?? 1) + by;
  if (!(step >= 1 && step <= Number(counter.textContent?.split("/")[1]))) return;
  url.searchParams.set("step", `${step}`);
  url.searchParams.delete("edge");
  write(url);
  tell();
}

/** @param {MouseEvent} event */
function onClick(event) {
  const target = /** @type {Element} */ (event.target);
  if (target.closest(".st-key-tour-back button")) moveTour(event, -1);
  if (target.closest(".st-key-tour-next button")) moveTour(event, 1);
  // The next page gets the explorer's view, of which the server may not have heard yet.
  const link = /** @type {HTMLAnchorElement | null} */ (
    target.closest("a[data-testid$=NavLink], a[data-testid=stTopNavDropdownLink]")
  );
  if (!link || !document.querySelector(".sg-explorer") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  const url = new URL(link.pathname + location.search, location.href);
  url.searchParams.delete("tab");
  write(url);
  tell();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  // The run picker keeps the focus after a choice, but needs the keys only while it is open.
  const choosing = /** @type {Element} */ (event.target).matches("[aria-expanded=true]");
  if (TOUR_KEYS[event.key] && !(event.altKey || event.ctrlKey || event.metaKey || choosing))
    moveTour(event, TOUR_KEYS[event.key]);
}

export function watchAddress() {
  // One history entry for each action. Streamlit adds one whenever the server changes the address, also when it only
  // completes or corrects a link, and Back would then have nothing to undo.
  for (const kind of ["pointerup", "click", "keydown"]) addEventListener(kind, () => (acted = true), true);
  addEventListener("popstate", () => (acted = unheard = false));
  history.pushState = (...entry) => {
    History.prototype[acted ? "pushState" : "replaceState"].apply(history, entry);
    acted = false;
  };
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  for (const kind of ["pointerdown", "focusin"]) {
    addEventListener(
      kind,
      ({ target }) => unheard && /** @type {Element} */ (target).closest(".st-key-explorer-head") && tell(),
      true,
    );
  }
}
