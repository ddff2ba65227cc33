// Linked vis-network panels with a legend, from figures/network.py. Names only ever become text.
function make(parent, className, text = "") {
  const element = parent.appendChild(document.createElement("div"));
  element.className = className;
  element.textContent = text;
  return element;
}

// vis-network draws the nodes and finds what is under the pointer. Links and labels are drawn here,
// from Python's geometry, because its own arrowheads grow with three times the width.
function trace(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function strokeLink(context, edge, colour, width) {
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: width });
  context.setLineDash(edge.dashes ? [8, 6] : []);
  trace(context, edge.shaft ?? []);
  if (edge.loop) context.arc(...edge.loop, 0, 2 * Math.PI);
  context.stroke();
  trace(context, edge.head ?? []);
  context.fill();
}

function drawLinks(context, { edges }, { selected }) {
  context.save();
  for (const edge of edges) {
    if (edge.id && edge.id === selected) {
      strokeLink(context, { ...edge, dashes: false }, "#f0b40099", edge.width + 12);
    }
    strokeLink(context, edge, edge.color, Math.max(edge.width, 0.6)); // a link never vanishes
  }
  context.restore();
}

function drawLabels(context, { nodes, edges }, { ink, paper, face, view }) {
  context.save();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineCap: "round" });
  for (const { x, y, size } of nodes.filter((node) => node.wrong)) {
    const reach = Math.max(2.5, size * 0.36);
    for (const [strokeStyle, lineWidth] of [["#1b2030", reach * 0.9], ["#fff", reach * 0.45]]) {
      Object.assign(context, { strokeStyle, lineWidth });
      for (const side of [reach, -reach]) {
        trace(context, [[x - reach, y - side], [x + reach, y + side]]);
        context.stroke();
      }
    }
  }
  // Python left room for half an em a figure, so a wider font is set smaller.
  context.font = `600 100px ${face}`;
  const size = view.textSize * Math.min(1, 250 / context.measureText("0.000").width);
  for (const each of [...edges, ...nodes].filter(({ at }) => at)) {
    const [x, y] = each.at;
    context.font = `${each === nodes[0] ? 700 : each.shaft ? 600 : 400} ${size}px ${face}`;
    const [width, height] = [context.measureText(each.label).width + 10, size + 3];
    Object.assign(context, { fillStyle: paper, strokeStyle: each.color, lineWidth: 1.5 });
    context.lineJoin = "round";
    if (each.shaft) {
      context.beginPath();
      context.roundRect(x - width / 2, y - height / 2, width, height, 7);
      context.fill();
      context.stroke();
    } else {
      Object.assign(context, { strokeStyle: paper, lineWidth: 5 }).strokeText(each.label, x, y + 1);
    }
    Object.assign(context, { fillStyle: ink }).fillText(each.label, x, y + 1);
  }
  context.restore();
}

function fitPanels(state) {
  const [width, height] = state.view.extent;
  for (const { network, surface } of state.panels) {
    if (!surface.clientWidth) continue;
    network.setSize("100%", "100%");
    const scale = Math.min(surface.clientWidth / width, surface.clientHeight / height);
    network.moveTo({ position: { x: 0, y: 0 }, scale });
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
      selfReference: { size: 17, angle: Math.PI / 2 },
    },
  });
  const panel = { title, subtitle, surface, network, nodes: [], edges: [] };
  const mirror = () => {
    const camera = { position: network.getViewPosition(), scale: network.getScale() };
    for (const other of state.panels) if (other !== panel) other.network.moveTo(camera);
  };
  network.on("zoom", mirror);
  network.on("dragging", mirror);
  network.on("dragEnd", mirror);
  network.on("beforeDrawing", (context) => drawLinks(context, panel, state));
  network.on("afterDrawing", (context) => drawLabels(context, panel, state));
  network.on("click", ({ nodes, edges }) => {
    if (nodes.length) state.onPick?.({ node: nodes[0] });
    else if (edges.length) state.onPick?.({ edge: edges[0] });
    else if (state.view.clickAnywhere) state.onPick?.({});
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
  if (view.scale) {
    const scale = make(legend, "sg-scale");
    const heading = make(scale, "sg-ticks");
    make(heading, "", view.scale.title);
    if (view.scale.magnified) make(heading, "sg-magnified", view.scale.magnified);
    make(scale, "sg-bar").style.background = `linear-gradient(90deg, ${view.scale.colours})`;
    const ticks = make(scale, "sg-ticks sg-thirds");
    for (const tick of view.scale.ticks) make(ticks, "", tick);
  }
  const keys = make(legend, "sg-keys");
  for (const [name, colour] of view.classes) {
    make(keys, "sg-key", name).style.setProperty("--swatch", colour);
  }
  make(keys, "sg-break");
  for (const key of view.keys) make(keys, "sg-mark", key);
}

function drawPanels(element, view, { onPick = null } = {}) {
  if (element.state?.panels.length !== view.panels.length) {
    removePanels(element);
    element.classList.add("sg-network");
    const state = { row: make(element, "sg-row"), legend: make(element, "sg-legend"), view };
    state.panels = view.panels.map(() => createPanel(state));
    state.sizeWatcher = new ResizeObserver(() => fitPanels(state));
    for (const { surface } of state.panels) state.sizeWatcher.observe(surface);
    element.state = state;
  }
  const { state } = element;
  const moved = state.shown !== view.view;
  const style = getComputedStyle(element);
  const paper = style.getPropertyValue("--st-background-color").trim();
  Object.assign(state, { view, onPick, selected: view.selected, shown: view.view });
  Object.assign(state, { paper, ink: style.color, face: style.fontFamily });
  view.panels.forEach(({ title, subtitle, colour, nodes, edges }, place) => {
    const panel = state.panels[place];
    const camera = { position: panel.network.getViewPosition(), scale: panel.network.getScale() };
    Object.assign(panel.title, { textContent: title }).style.color = colour;
    Object.assign(panel.subtitle, { textContent: subtitle, title: subtitle });
    Object.assign(panel, { nodes, edges });
    panel.network.setData({
      nodes: nodes.map(({ id, x, y, shape, size, color, title }) => {
        // A square of the same area as the circle.
        return { id, x, y, shape, color, title, size: shape === "square" ? 0.886 * size : size };
      }),
      edges: edges.map(({ id, from, to, title }) => ({ id, from, to, title, color: "transparent" })),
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
