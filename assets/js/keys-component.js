// Arrow keys, a clicker's Page Up and Page Down, and the two buttons move the tour. Each writes the
// step into the URL at once, because Streamlit merges the presses that come while it is busy.
const KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

function move(by) {
  const counter = document.querySelector(".st-key-slide-count");
  if (!counter) return;
  const url = new URL(location.href);
  const step = Number(url.searchParams.get("step") ?? 1) + by;
  if (!(step >= 1 && step <= Number(counter.textContent.split("/")[1]))) return;
  url.searchParams.set("step", step);
  url.searchParams.delete("edge");
  History.prototype.pushState.call(history, null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

function onKey(event) {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  // The run picker keeps the focus after a choice, but needs the keys only while it is open.
  const choosing = event.target.matches("[aria-expanded=true]");
  if (!KEYS[event.key] || modified || choosing || !document.querySelector(".st-key-slide")) return;
  event.preventDefault();
  event.stopPropagation();
  move(KEYS[event.key]);
}

function onClick(event) {
  const button = event.target.closest(".st-key-tour-back button, .st-key-tour-next button");
  if (!button) return;
  event.stopPropagation();
  move(button.closest(".st-key-tour-next") ? 1 : -1);
}

export default function () {
  if (window.supergatKeys) return;
  window.supergatKeys = true;
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
}
