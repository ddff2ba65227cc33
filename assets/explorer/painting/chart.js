// A plotly figure in the page's own colours. Updates happen in place, so nothing blinks.
import { watch } from "./dom.js";
import { plotly } from "./libraries.js";

const CLEAR = "rgba(0,0,0,0)";
const GRID = "rgba(138,143,152,0.2)";
const PURGE_MILLISECONDS = 2000;

/** @typedef {{ data: any[], layout: any, revision?: string, description?: string }} Chart */

/** Return a chart's layout in the size, the colours and the font of its element.
 * @param {HTMLElement} element @param {Chart} chart */
function layoutIn(element, chart) {
  const { color, fontFamily, fontSize } = getComputedStyle(element);
  const layout = {
    plot_bgcolor: CLEAR,
    ...chart.layout,
    paper_bgcolor: CLEAR,
    uirevision: chart.revision ?? "fixed",
    width: element.clientWidth,
    height: element.clientHeight,
    font: { color, family: fontFamily, size: parseFloat(fontSize) },
    modebar: { bgcolor: CLEAR, color: "#8a8f98", activecolor: color },
  };
  for (const axis of Object.keys(layout).filter((name) => /^[xy]axis/.test(name))) {
    layout[axis] = { gridcolor: GRID, ...layout[axis] };
  }
  return layout;
}

/** Keep a chart in an element. `onPick` gets the `customdata` of a point that is clicked.
 * @param {HTMLElement} element
 * @param {{ onPick?: (value: any) => void, canSave?: boolean }} [options] */
export function createChart(element, { onPick, canSave = false } = {}) {
  /** @type {Chart | undefined} */
  let latest;

  /** Report a click on a point that stands for something.
   * @param {{ points: { customdata?: any }[] }} event */
  function onClick({ points: [{ customdata = "" }] }) {
    if (customdata !== "") onPick?.(customdata);
  }

  /** Draw a chart, or the latest one again.
   * @param {Chart} [chart] */
  async function show(chart = latest) {
    latest = chart;
    const Plotly = await plotly();
    if (!chart || chart !== latest || !element.offsetWidth) return;
    element.role = "figure";
    element.ariaLabel = chart.description ?? "Chart";
    const plot = await Plotly.react(element, chart.data, layoutIn(element, chart), {
      displaylogo: false,
      showSendToCloud: false,
      typesetMath: false,
      modeBarButtons: [canSave ? ["toImage", "resetScale2d"] : ["resetScale2d"]],
      toImageButtonOptions: { format: "svg", filename: "supergat-chart" },
    });
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", onClick);
  }

  /** Free plotly's memory, unless the element is in use again. */
  async function purge() {
    const Plotly = await plotly();
    if (!element.isConnected) Plotly.purge(element);
  }

  const stopWatching = watch(element, show);
  return {
    show,
    remove() {
      stopWatching();
      // Later, because a drawing that is under way would fail without its layout.
      if (latest) setTimeout(purge, PURGE_MILLISECONDS);
    },
  };
}
