// The Streamlit component around chart.js, network.js and map.js. ui/server.py serves the libraries.
function library(name) {
  window.supergatLibraries ??= {};
  return (window.supergatLibraries[name] ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: `vendor/${name}` });
    Object.assign(document.head.appendChild(script), { onload: resolve, onerror: reject });
  }));
}

const KINDS = {
  chart: { needs: "plotly.js", draw: drawChart, remove: removeChart },
  network: { needs: "vis-network.js", draw: drawPanels, remove: removePanels },
  map: { draw: drawMap, remove: removeMap },
};

export default function ({ data, parentElement, setTriggerValue }) {
  const element = parentElement.querySelector(".sg-figure");
  const { needs, draw, remove } = KINDS[data.kind];
  element.style.height = data.height;
  element.setAttribute("aria-label", data.description);
  element.latest = data;
  Promise.resolve(needs && library(needs)).then(() => {
    if (element.latest !== data || !element.isConnected) return;
    const onPick = data.clickable ? (value) => setTriggerValue("picked", { value }) : null;
    draw(element, JSON.parse(data.content), { ...data, onPick });
    setTimeout(library, 1500, needs === "vis-network.js" ? "plotly.js" : "vis-network.js"); // for the next page
  });
  return () => remove(element);
}
