// Draws a plotly figure in the page's own colours. Updates happen in place, so nothing blinks.
function drawChart(element, figure, { revision = "fixed", onPick = null, canSave = false } = {}) {
  const { color, fontFamily, fontSize } = getComputedStyle(element);
  const layout = { ...figure.layout, uirevision: revision, paper_bgcolor: "rgba(0,0,0,0)" };
  layout.font = { color, family: fontFamily, size: parseFloat(fontSize) };
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: color };
  for (const name of Object.keys(layout).filter((key) => /^[xy]axis/.test(key))) {
    layout[name] = { gridcolor: "rgba(138,143,152,0.2)", ...layout[name] };
  }
  const config = {
    displaylogo: false,
    showSendToCloud: false,
    typesetMath: false,
    modeBarButtons: [canSave ? ["toImage", "resetScale2d"] : ["resetScale2d"]],
    toImageButtonOptions: { format: "svg", filename: "supergat-chart" },
  };
  return Plotly.react(element, figure.data, layout, config).then(() => {
    element.removeAllListeners("plotly_click");
    element.on("plotly_click", ({ points }) => {
      const picked = points[0].customdata;
      if (onPick && picked !== undefined && picked !== "") onPick(picked);
    });
    element.sizeWatcher ??= new ResizeObserver(() => {
      if (element.offsetWidth) Plotly.Plots.resize(element);
    });
    element.sizeWatcher.observe(element);
  });
}

function removeChart(element) {
  element.sizeWatcher?.disconnect();
  // Later, because a drawing that is under way would fail without its layout.
  setTimeout(() => element.isConnected || window.Plotly?.purge(element), 2000);
}
