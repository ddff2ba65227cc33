// One history entry for each action. Streamlit adds one whenever the server changes the URL, also
// when it only completes or corrects a link, and Back would then have nothing to undo.
(() => {
  let acted = false;
  for (const kind of ["pointerup", "click", "keydown"]) {
    addEventListener(kind, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false));
  const push = history.pushState;
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
})();
