// A plotly figure in the page's own colours. Updates happen in place, so nothing blinks.
import { watch } from "./dom.js";
import { plotly } from "./libraries.js";

/** @typedef {{ data: any[], layout: any, revision?: string, description?: string }} Chart */

/** @param {HTMLElement} element @param {{ onPick?: (value: any) => void, canSave?: boolean }} [options] */
export function createChart(element, { onPick, canSave = false } = {}) {
  /** @type {Chart | undefined} */
  let latest;
  /** @param {Chart} [chart] */
  async function show(chart = latest) {
    latest = chart;
    const Plotly = await plotly();
    if (!chart || chart !== latest || !element.offsetWidth) return;
    const { color, fontFamily, fontSize } = getComputedStyle(element);
    const clear = "rgba(0,0,0,0)";
    const layout = {
      plot_bgcolor: clear,
      ...chart.layout,
      paper_bgcolor: clear,
      uirevision: chart.revision ?? "fixed",
      width: element.clientWidth,
      height: element.clientHeight,
      font: { color, family: fontFamily, size: parseFloat(fontSize) },
      modebar: { bgcolor: clear, color: "#8a8f98", activecolor: color },
    };
    for (const name of Object.keys(layout).filter((key) => /^[xy]axis/.test(key))) {
      layout[name] = { gridcolor: "rgba(138,143,152,0.2)", ...layout[name] };
    }
    Object.assign(element, { role: "figure", ariaLabel: chart.description ?? "Chart" });
    const plot = await Plotly.react(element, chart.data, layout, {
      displaylogo: false,
      showSendToCloud: false,
      typesetMath: false,
      modeBarButtons: [canSave ? ["toImage", "resetScale2d"] : ["resetScale2d"]],
      toImageButtonOptions: { format: "svg", filename: "supergat-chart" },
    });
    plot.removeAllListeners("plotly_click");
    plot.on(
      "plotly_click",
      (/** @type {any} */ { points: [{ customdata = "" }] }) => customdata === "" || onPick?.(customdata),
    );
  }
  const stop = watch(element, show);
  const remove = () => {
    stop();
    // Later, because a drawing that is under way would fail without its layout.
    if (latest) setTimeout(async () => element.isConnected || (await plotly()).purge(element), 2000);
  };
  return { show, remove };
}
