// The whole graph on linked canvases, from figures/graph_map.py. Names only ever become text.
// It uses make and drawLegend from network.js.
const MOST_ZOOM = 30;
const MARKED = "#f0b400";
const mapCameras = (window.supergatCameras ??= new Map()); // so that Back returns to the same spot

// A point of the map is at (x * scale + left, y * scale + top) on a panel.
function mapTransform({ view, camera }, { width, height }) {
  const fit = Math.min((width - 8) / view.extent[0], (height - 8) / view.extent[1]);
  const scale = fit * camera.zoom;
  const [left, top] = [width / 2 - camera.x * scale, height / 2 - camera.y * scale];
  return { scale, left, top, dot: fit * camera.zoom ** 0.65 };
}

function onScreen(state, panel, node) {
  const { scale, left, top, dot } = mapTransform(state, panel);
  const radius = Math.max(state.view.radii[node] * dot, 1);
  return [panel.data.x[node] * scale + left, panel.data.y[node] * scale + top, radius];
}

function segment(context, from, to) {
  context.beginPath();
  context.moveTo(from[0], from[1]);
  context.lineTo(to[0], to[1]);
  context.stroke();
}

function disc(context, [x, y, radius], wider = 0) {
  context.beginPath();
  context.arc(x, y, radius + wider, 0, 2 * Math.PI);
}

// The chosen node, the regions, then the largest nodes in sight, as long as there is room.
function paintNames(context, state, panel, dots, inSight) {
  const { view, ink, paper, face, em, camera } = state;
  const { scale, left, top } = mapTransform(state, panel);
  const taken = [];
  const write = (text, font, spots, frame) => {
    context.font = `${font}px ${face}`;
    const half = context.measureText(text).width / 2 + (frame ? 5 : 2);
    for (let [x, y] of spots(half)) {
      x = Math.max(half + 2, Math.min(panel.width - half - 2, x));
      if (y < 0.6 * em || y > panel.height - 0.6 * em) continue;
      if (taken.some(([u, v, w]) => Math.abs(x - u) < half + w && Math.abs(y - v) < 1.15 * em)) continue;
      if (frame) {
        Object.assign(context, { fillStyle: paper, strokeStyle: frame, lineWidth: 1.5 });
        context.beginPath();
        context.roundRect(x - half, y - 0.56 * em, 2 * half, 1.12 * em, 5);
        context.fill();
        context.stroke();
      } else {
        Object.assign(context, { strokeStyle: paper, lineWidth: 3.5 }).strokeText(text, x, y + 0.5);
      }
      Object.assign(context, { fillStyle: ink }).fillText(text, x, y + 0.5);
      return taken.push([x, y, half]);
    }
  };
  const name = (node, frame) => {
    const [[x, y, radius], full] = [dots[node], view.names[node]];
    const text = full.length > 24 ? `${full.slice(0, 23)}…` : full;
    const step = radius + (frame ? 0.95 : 0.5) * em;
    const spots = (half) => [
      [x, y - step], [x, y + step], [x + radius + half, y], [x - radius - half, y],
    ];
    return write(text, `${frame ? 700 : 500} ${0.87 * em}`, spots, frame);
  };
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  if (view.centre !== null && inSight(dots[view.centre])) name(view.centre, MARKED);
  const hubs = state.bySize.filter((node) => node !== view.centre && inSight(dots[node]));
  const nameHub = (node) => {
    const [x, y] = dots[node];
    const covered = taken.some(([u, v, w]) => Math.abs(x - u) < w && Math.abs(y - v) < 0.6 * em);
    if (covered || !name(node)) return;
    disc(context, dots[node]);
    Object.assign(context, { strokeStyle: ink, lineWidth: 1.2 }).stroke();
  };
  hubs.slice(0, 5).forEach(nameHub);
  for (const [text, colour, u, v] of camera.zoom < 4 ? panel.data.regions : []) {
    const [x, y] = [u * scale + left, v * scale + top];
    const spots = () => [0, 1.2, -1.2, 2, -2, 2.6, -2.6].map((lines) => [x, y + lines * em]);
    if (inSight([x, y])) write(text, `700 ${0.87 * em}`, spots, colour ?? "#8a8f98");
  }
  hubs.slice(5, hubs.length <= 60 ? 60 : Math.min(7 + 5 * camera.zoom, 40)).forEach(nameHub);
}

// Everything is painted once on a spare canvas, which showPanel can then move about cheaply.
function paintPanel(state, panel) {
  const { view, ink } = state;
  const { data, spare, canvas, surface } = panel;
  const [width, height] = [surface.clientWidth, surface.clientHeight];
  if (!width || !height) return;
  Object.assign(panel, { width, height });
  for (const each of [canvas, spare]) {
    Object.assign(each, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  }
  const context = spare.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const dots = view.nodes.map((_, node) => onScreen(state, panel, node));
  const inSight = ([x, y, r = 0]) => x > -r && y > -r && x < width + r && y < height + r;
  const links = [];
  for (let n = 0; n < view.links.length; n += 2) {
    const ends = [dots[view.links[n]], dots[view.links[n + 1]]];
    if (ends.some(inSight)) links.push(ends);
  }
  Object.assign(context, { strokeStyle: "#8a8f98", lineWidth: 1 / devicePixelRatio });
  context.globalAlpha = Math.min(0.55, 4 / Math.sqrt(links.length + 1));
  for (const ends of links) segment(context, ...ends);
  context.globalAlpha = 1;
  for (const node of panel.order.filter((each) => inSight(dots[each]))) {
    disc(context, dots[node]);
    context.fillStyle = data.inks[data.ink[node]];
    context.fill();
  }
  Object.assign(context, { strokeStyle: ink, lineWidth: 1 });
  for (const [source, target, darkness] of data.strongest) {
    context.globalAlpha = darkness;
    segment(context, dots[source], dots[target]);
  }
  context.globalAlpha = 1;
  if (view.centre !== null) {
    disc(context, dots[view.centre], 4);
    Object.assign(context, { strokeStyle: ink, lineWidth: 5 }).stroke();
    Object.assign(context, { strokeStyle: MARKED, lineWidth: 3 }).stroke();
  }
  paintNames(context, state, panel, dots, inSight);
  panel.painted = mapTransform(state, panel);
  showPanel(state, panel);
}

function showPanel(state, panel) {
  const { painted, width, height } = panel;
  if (!painted) return;
  const [context, now] = [panel.canvas.getContext("2d"), mapTransform(state, panel)];
  const k = now.scale / painted.scale;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  const corner = [now.left - k * painted.left, now.top - k * painted.top];
  context.drawImage(panel.spare, ...corner, k * width, k * height);
  if (state.hovered === null) return;
  disc(context, onScreen(state, panel, state.hovered), 3);
  Object.assign(context, { strokeStyle: state.ink, lineWidth: 2 }).stroke();
}

function paintMap(state) {
  for (const panel of state.panels) paintPanel(state, panel);
}

// The picture moves at once, and is painted afresh after a pause in milliseconds.
function moveCamera(state, { x, y, zoom }, pause = 150) {
  const within = (value, extent) => Math.max(-extent / 2, Math.min(extent / 2, value));
  const [width, height] = state.view.extent;
  state.camera = { x: within(x, width), y: within(y, height), zoom };
  mapCameras.set(state.view.view, state.camera);
  for (const panel of state.panels) showPanel(state, panel);
  clearTimeout(state.repaint);
  state.repaint = setTimeout(paintMap, pause, state);
}

// The point that lies (u, v) pixels from the panel's middle stays where it is.
function zoomMap(state, panel, factor, u = 0, v = 0) {
  const { x, y, zoom } = state.camera;
  const next = Math.max(1, Math.min(MOST_ZOOM, zoom * factor));
  const shift = (1 - zoom / next) / mapTransform(state, panel).scale;
  moveCamera(state, { x: x + u * shift, y: y + v * shift, zoom: next });
}

function nodeAt(state, panel, { offsetX, offsetY }) {
  let [found, least] = [null, 8];
  for (const node of state.bySize) {
    const [x, y, radius] = onScreen(state, panel, node);
    const gap = Math.hypot(x - offsetX, y - offsetY) - radius;
    if (gap < least) [found, least] = [node, gap];
  }
  return found;
}

function hoverNode(state, node, event) {
  const { view, tip } = state;
  state.hovered = node;
  tip.hidden = node === null;
  for (const panel of state.panels) {
    panel.canvas.style.cursor = node === null ? "grab" : "pointer";
    showPanel(state, panel);
  }
  if (node === null) return;
  const className = (label) => view.classNames[label] ?? "unlabelled";
  const split = view.splitNames[view.splits[node]];
  tip.textContent = [
    view.names[node],
    `${className(view.labels[node])}, ${split}, degree ${view.degrees[node]}`,
    ...view.panels.map(({ title, predictions, received }) => {
      const share = received[node] === null ? "" : `; receives ${received[node].toFixed(2)}×`;
      return predictions[node] < 0 ? `${title}${share}` : `${title}: ${className(predictions[node])}${share}`;
    }),
  ].join("\n");
  const box = tip.parentElement.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left, event.clientY - box.top];
  tip.style.left = `${Math.min(x + 14, box.width - tip.offsetWidth)}px`;
  tip.style.top = `${y > box.height / 2 ? y - tip.offsetHeight - 14 : y + 18}px`;
}

function listenToPanel(state, panel) {
  const { canvas } = panel;
  let grip = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    grip = { u: event.clientX, v: event.clientY, camera: state.camera, dragged: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!grip) return hoverNode(state, nodeAt(state, panel, event), event);
    const [u, v] = [event.clientX - grip.u, event.clientY - grip.v];
    if (!(grip.dragged ||= Math.hypot(u, v) > 4)) return;
    const [{ x, y, zoom }, { scale }] = [grip.camera, mapTransform(state, panel)];
    if (state.hovered !== null) hoverNode(state, null);
    moveCamera(state, { x: x - u / scale, y: y - v / scale, zoom }, 600);
  };
  canvas.onpointerup = (event) => {
    const node = grip && !grip.dragged ? nodeAt(state, panel, event) : null;
    if (node !== null) state.onPick?.(state.view.nodes[node]);
    if (grip?.dragged) moveCamera(state, state.camera, 0);
  };
  canvas.onlostpointercapture = () => (grip = null);
  canvas.onpointerleave = () => hoverNode(state, null);
  // A plain wheel scrolls the page; with Ctrl, or a pinch, it zooms.
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const factor = Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100);
    zoomMap(state, panel, factor, event.offsetX - panel.width / 2, event.offsetY - panel.height / 2);
  };
}

function createMapPanel(state) {
  const frame = make(state.row, "sg-panel");
  const heading = make(frame, "sg-heading");
  const [title, subtitle] = [make(heading, "sg-title"), make(heading, "sg-subtitle")];
  const surface = make(frame, "sg-surface");
  const [canvas, spare] = [document.createElement("canvas"), document.createElement("canvas")];
  const panel = { title, subtitle, surface, canvas: surface.appendChild(canvas), spare };
  listenToPanel(state, panel);
  return panel;
}

function addZoomButtons(state) {
  const panel = state.panels.at(-1);
  const row = make(panel.surface, "sg-zoom");
  for (const [textContent, ariaLabel, onclick] of [
    ["+", "Zoom in", () => zoomMap(state, panel, 1.8)],
    ["−", "Zoom out", () => zoomMap(state, panel, 1 / 1.8)],
    ["Fit", "Fit the map", () => moveCamera(state, { x: 0, y: 0, zoom: 1 })],
  ]) {
    row.append(Object.assign(document.createElement("button"), { textContent, ariaLabel, onclick }));
  }
}

function drawMap(element, view, { onPick = null } = {}) {
  if (element.state?.panels.length !== view.panels.length) {
    removeMap(element);
    element.classList.add("sg-map");
    const state = { row: make(element, "sg-row"), legend: make(element, "sg-legend") };
    state.tip = Object.assign(make(element, "sg-tip"), { hidden: true });
    state.panels = view.panels.map(() => createMapPanel(state));
    addZoomButtons(state);
    state.sizeWatcher = new ResizeObserver(() => paintMap(state));
    element.state = state;
    element.scrollIntoView({ block: "start" }); // its tab lies below it, perhaps far down the page
  }
  const { state } = element;
  const searched = state.view?.view === view.view && state.view.centre !== view.centre;
  const style = getComputedStyle(element);
  const paper = style.getPropertyValue("--st-background-color").trim();
  Object.assign(state, { view, onPick, paper, ink: style.color, face: style.fontFamily });
  Object.assign(state, { em: parseFloat(style.fontSize), hovered: null });
  state.bySize = [...view.nodes.keys()].sort((a, b) => view.degrees[b] - view.degrees[a]);
  state.camera = mapCameras.get(view.view) ?? { x: 0, y: 0, zoom: 1 };
  if (searched && view.centre !== null && state.camera.zoom > 1) {
    const { x, y } = view.panels.at(-1);
    state.camera = { ...state.camera, x: x[view.centre], y: y[view.centre] };
    mapCameras.set(view.view, state.camera);
  }
  view.panels.forEach((data, place) => {
    const panel = state.panels[place];
    Object.assign(panel.title, { textContent: data.title }).style.color = data.colour;
    Object.assign(panel.subtitle, { textContent: data.subtitle, title: data.subtitle });
    // Translucent colours, which are the longer ones, go underneath, and large nodes on top.
    const depth = (node) => data.inks[data.ink[node]].length;
    Object.assign(panel, { data, order: state.bySize.toReversed().sort((a, b) => depth(b) - depth(a)) });
  });
  drawLegend(state.legend, view);
  state.sizeWatcher.disconnect();
  state.sizeWatcher.observe(state.row); // which paints, once the legend has taken its room
}

function removeMap(element) {
  element.state?.sizeWatcher.disconnect();
  clearTimeout(element.state?.repaint);
  element.state = null;
  element.replaceChildren();
}
