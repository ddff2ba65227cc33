// Linked vis-network panels with a legend, from figures/network.py. Names only ever become text.
function make(parent, className, text = "") {
  const element = parent.appendChild(document.createElement("div"));
  element.className = className;
  element.textContent = text;
  return element;
}

function crossOutWrong(context, nodes) {
  for (const node of nodes.filter((each) => each.wrong)) {
    const reach = Math.max(3, node.size * 0.45);
    for (const [colour, width] of [["#111", reach * 0.85], ["#fff", reach * 0.4]]) {
      Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
      context.beginPath();
      for (const side of [1, -1]) {
        context.moveTo(node.x - reach, node.y - side * reach);
        context.lineTo(node.x + reach, node.y + side * reach);
      }
      context.stroke();
    }
  }
}

function fitPanels(state) {
  const [width, height] = state.view.extent;
  for (const { network, surface } of state.panels) {
    if (!surface.clientWidth) continue;
    network.setSize("100%", "100%");
    const scale = Math.min(surface.clientWidth / width, surface.clientHeight / height);
    network.moveTo({ position: { x: 0, y: 8 }, scale });
  }
}

function createPanel(state) {
  const frame = make(state.row, "sg-panel");
  const heading = make(frame, "sg-heading");
  const [title, subtitle] = [make(heading, "sg-title"), make(heading, "sg-subtitle")];
  const surface = make(frame, "sg-surface");
  const network = new vis.Network(surface, {}, {
    physics: false,
    autoResize: false,
    layout: { improvedLayout: false },
    interaction: { dragNodes: false, selectConnectedEdges: false, tooltipDelay: 120 },
    nodes: { borderWidth: 0, chosen: false },
    edges: {
      smooth: false,
      chosen: false,
      arrowStrikethrough: false,
      selfReference: { size: 19, angle: Math.PI / 2, renderBehindTheNode: true },
    },
  });
  const panel = { title, subtitle, surface, network, nodes: [] };
  const mirror = () => {
    const camera = { position: network.getViewPosition(), scale: network.getScale() };
    for (const other of state.panels) if (other !== panel) other.network.moveTo(camera);
  };
  network.on("zoom", mirror);
  network.on("dragging", mirror);
  network.on("dragEnd", mirror);
  network.on("afterDrawing", (context) => crossOutWrong(context, panel.nodes));
  network.on("click", ({ nodes, edges }) => {
    if (nodes.length) state.onPick?.({ node: nodes[0] });
    else if (edges.length) state.onPick?.({ edge: edges[0] });
  });
  surface.onmouseleave = () => {
    for (const tip of surface.querySelectorAll(".vis-tooltip")) tip.style.visibility = "hidden";
  };
  // A plain wheel scrolls the page; with Ctrl, or a pinch, it zooms.
  surface.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
  return panel;
}

function drawLegend(legend, view) {
  legend.replaceChildren();
  const marks = ["■ training node"];
  if (view.scale) {
    const scale = make(legend, "sg-scale");
    make(scale, "", view.scale.title);
    make(scale, "sg-bar").style.background = `linear-gradient(90deg, ${view.scale.colours})`;
    const ticks = make(scale, "sg-ticks");
    for (const tick of view.scale.ticks) make(ticks, "", tick);
    marks.push("✕ predicted wrongly", "j → i: i attends to j");
  }
  if (view.panels[0].edges.some((edge) => edge.dashes)) marks.push("╌ non-edge");
  const keys = make(legend, "sg-keys");
  for (const [name, colour] of view.classes) {
    make(keys, "sg-key", name).style.setProperty("--swatch", colour);
  }
  for (const mark of marks) make(keys, "sg-mark", mark);
}

function drawPanels(element, view, { onPick = null, selected = null } = {}) {
  if (element.state?.panels.length !== view.panels.length) {
    removePanels(element);
    element.classList.add("sg-network");
    const state = { row: make(element, "sg-row"), legend: make(element, "sg-legend"), view };
    state.panels = view.panels.map(() => createPanel(state));
    state.sizeWatcher = new ResizeObserver(() => fitPanels(state));
    state.sizeWatcher.observe(state.row);
    element.state = state;
  }
  const { state } = element;
  const moved = state.shown !== view.view;
  Object.assign(state, { view, onPick, shown: view.view });
  const style = getComputedStyle(element);
  const halo = style.getPropertyValue("--st-background-color").trim();
  const { color, fontFamily: face } = style;
  const font = { color, face, size: 17, strokeColor: halo, strokeWidth: 4 };
  view.panels.forEach(({ title, subtitle, colour, nodes, edges }, place) => {
    const panel = state.panels[place];
    const camera = { position: panel.network.getViewPosition(), scale: panel.network.getScale() };
    Object.assign(panel.title, { textContent: title }).style.color = colour;
    Object.assign(panel.subtitle, { textContent: subtitle, title: subtitle });
    panel.nodes = nodes;
    const glow = { enabled: true, color: "#f0b400", size: 14, x: 0, y: 0 };
    panel.network.setData({
      // Names go on the far side of their node, clear of its link.
      nodes: nodes.map((node) => ({
        ...node,
        font: { ...font, vadjust: node.y < -20 ? -2 * node.size - 30 : -4 },
      })),
      edges: edges.map((edge) => ({
        ...edge,
        dashes: edge.dashes && [7, 8],
        shadow: edge.id === selected && glow,
        arrows: { to: { enabled: !!edge.arrows && edge.from !== edge.to, scaleFactor: 0.4 } },
        font: { ...font, ...(edge.from === edge.to ? { vadjust: -26 } : { background: halo }) },
      })),
    });
    if (!moved) panel.network.moveTo(camera);
  });
  drawLegend(state.legend, view);
  if (moved) fitPanels(state);
}

function removePanels(element) {
  element.state?.sizeWatcher.disconnect();
  for (const { network } of element.state?.panels ?? []) network.destroy();
  element.state = null;
  element.replaceChildren();
}
