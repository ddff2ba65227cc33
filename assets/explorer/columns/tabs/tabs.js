// The tabs beside a neighbourhood.
/** @import { View } from "../../types.js" */
/** @import { Neighbourhood } from "../../numbers/neighbourhood.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Tab } from "./parts.js" */
import { field, segments } from "../../controls/choices.js";
import { fill, make, remark } from "../../painting/dom.js";
import { TABS } from "../../view/view.js";
import { createEdgeTab } from "./edge.js";
import { createFindTab } from "./find.js";
import { createHeadsTab } from "./heads.js";
import { createPredictionTab } from "./prediction.js";
import { createTable } from "./table.js";
import { createWhatIfTab } from "./what-if.js";

/** Return the name of the open tab. The table's is "".
 * @param {View} view */
function openTab({ tab }) {
  return tab in TABS ? tab : "";
}

/** Make the bar of tabs, and the body that shows the open one.
 * @param {Session} session */
export function createTabs(session) {
  const { run, host, records } = session;
  const bar = segments(
    field(session, "tab", "Details", {
      options: () => Object.keys(TABS),
      value: openTab,
      words: (/** @type {keyof TABS} */ name) => TABS[name],
    }),
  );
  const table = createTable(session);
  /** @type {Record<string, Tab>} */
  const others = {
    heads: createHeadsTab(session),
    prediction: createPredictionTab(session),
    edge: createEdgeTab(session),
    "what-if": createWhatIfTab(session),
    find: createFindTab(session),
  };
  const body = make("div", "sg-details");
  body.onscroll = () => {
    if (body.scrollTop) table.complete();
  };
  body.addEventListener("focusin", table.complete);
  let shownTopic = "";

  /** Fill the body with the open tab, or say why it is not there.
   * @param {Neighbourhood} around */
  function fillBody(around) {
    const name = openTab(around.view);
    const missing = run.examples.tabKeys(around.view).filter((key) => !records.has(key));
    if (missing.length) {
      fill(
        body,
        remark(missing.every(host.has) ? "Working it out…" : "This file does not hold that."),
      );
    } else if (name) {
      fill(body, ...others[name](around));
    } else {
      table.show(around);
      if (body.firstChild !== table.element) fill(body, table.element);
    }
  }

  /** Give the focus back to an element of the body, or to the button that has taken its place.
   * @param {HTMLElement} focused */
  function restoreFocus(focused) {
    const buttons = [...body.querySelectorAll("button")];
    const successor =
      buttons.find(({ name }) => name === focused.getAttribute("name")) ??
      buttons[0] ??
      bar.element.querySelector("button");
    const target = focused.isConnected ? focused : successor;
    target?.focus({ preventScroll: true });
  }

  /** Show the open tab for a neighbourhood.
   * @param {Neighbourhood} around */
  function show(around) {
    const { view } = around;
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocus = body.contains(focused);
    bar.update(view);
    fillBody(around);
    if (hadFocus && focused !== document.activeElement) restoreFocus(focused);
    // A new tab or node starts at the top. Find's list keeps its place while its nodes are visited.
    const topic = view.tab === "find" ? view.tab : `${view.tab} ${view.node}`;
    if (topic !== shownTopic) session.afterLayout(() => body.scrollTo(0, 0));
    shownTopic = topic;
  }

  return { element: make("div", "sg-box sg-tabs", bar.element, body), show, light: table.light };
}
