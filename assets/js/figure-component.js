// The Streamlit component around chart.js and network.js. ui/server.py serves both libraries.
function library(name) {
  window.supergatLibraries ??= {};
  return (window.supergatLibraries[name] ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: `vendor/${name}` });
    Object.assign(document.head.appendChild(script), { onload: resolve, onerror: reject });
  }));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const element = parentElement.querySelector(".sg-figure");
  const isChart = data.kind === "chart";
  element.style.height = data.height;
  element.setAttribute("aria-label", data.description);
  element.latest = data;
  library(isChart ? "plotly.js" : "vis-network.js").then(() => {
    if (element.latest !== data || !element.isConnected) return;
    const onPick = data.clickable ? (value) => setTriggerValue("picked", { value }) : null;
    (isChart ? drawChart : drawPanels)(element, JSON.parse(data.content), { ...data, onPick });
    setTimeout(library, 1500, isChart ? "vis-network.js" : "plotly.js"); // for the next page
  });
  return () => (isChart ? removeChart : removePanels)(element);
}
