// Arrow keys, and the Page Up and Page Down that clickers send, press the tour's two buttons.
const BUTTONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" };

export default function () {
  window.onkeydown = (event) => {
    const name = BUTTONS[event.key];
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (!name || modified || event.target.closest("input, textarea, [role=slider]")) return;
    event.preventDefault();
    document.querySelector(`.st-key-tour-${name} button`)?.click();
  };
  return () => (window.onkeydown = null);
}
