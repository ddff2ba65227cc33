// A sheet that opens under its button, and closes on Escape or a click elsewhere.
import { make } from "../painting/dom.js";

const MARGIN = 4; // pixels
const WIDTH = 290;

/** Make a menu's button and its sheet.
 * @param {string} label @param {HTMLElement[]} parts */
export function menu(label, ...parts) {
  const sheet = make("div", { className: "sg-menu", popover: "auto" }, ...parts);
  const opener = make("button", { type: "button", popoverTargetElement: sheet }, label);
  sheet.onbeforetoggle = () => {
    const { bottom, right } = opener.getBoundingClientRect();
    const fromRight = Math.min(innerWidth - right, innerWidth - WIDTH);
    sheet.style.top = `${bottom + MARGIN}px`;
    sheet.style.right = `${Math.max(MARGIN, fromRight)}px`;
  };
  return { element: make("span", {}, opener, sheet), opener, close: () => sheet.hidePopover() };
}
