// One hop around a node as network.js draws it, from figures/walk.py. With no server to ask, this
// repeats figures/network.py for that one case; a browser test holds the two to the same picture.
const mean = (values) => values.reduce((sum, x) => sum + x, 0) / values.length;
const clip = (x, low, high) => Math.min(Math.max(x, low), high);
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

function nodeOf(data, id) {
  const [name, ownId, label, split, degree, guesses] = data.nodes[id];
  const className = data.classNames[label] ?? "unlabelled";
  return { id: Number(id), name, ownId, label, className, split: data.splitNames[split], degree, guesses };
}

// The models that have this layer and head, each with a link from the centre and from its ring.
function sidesOf(data, { node, layer, head }) {
  const [ring, , byModel] = data.around[node][layer - 1];
  const present = ({ heads }) => heads[layer - 1] >= (head ?? 1);
  return data.models.flatMap((model, place) => {
    if (!present(model)) return [];
    const [even, repeats, ratios, phis] = byModel[place];
    const ofHead = (values) => (head ? values[head - 1] : mean(values)) / data.unit;
    const links = [node, ...ring].map((source, row) => {
      const link = { source, repeats: repeats[row], phi: phis[row] / data.unit, ratio: NaN, alpha: NaN };
      if (!link.repeats) return link;
      const alphas = ratios[row].map((ratio, k) => ratio * link.repeats * (even[k] ?? even));
      return { ...link, ratio: ofHead(ratios[row]), alpha: ofHead(alphas) };
    });
    return [{ ...model, place, links, probe: model.probes[at.layer - 1] }];
  });
}

function scaleOf(data, colouring, values) {
  const { title, centre, least, unit, log } = data.scales[colouring];
  const offset = (x) => (log ? Math.log2(Math.max(x, 1e-9) / centre) : x - centre);
  const furthest = Math.max(0, ...values.filter(Number.isFinite).map((x) => Math.abs(offset(x))));
  let reach = Math.max(least, furthest);
  if (log) reach = Math.log2(Math.min(Math.ceil(2 ** reach - 1e-9), 2 ** data.mostDoublings));
  const ticks = [-reach, 0, reach].map((x, end) => {
    const value = Number((log ? centre * 2 ** x : centre + x).toFixed(log && reach >= 3 ? 3 : 2));
    return `${furthest > reach ? ["≤ ", "", "≥ "][end] : ""}${value}${unit}`.replace("-", "−");
  });
  const colour = (x) => {
    if (Number.isNaN(x)) return data.neutral;
    const along = ((clip(offset(x) / reach, -1, 1) + 1) / 2) * (data.diverging.length - 1);
    const stop = Math.min(Math.floor(along), data.diverging.length - 2);
    const channel = (at) => {
      const [low, high] = [stop, stop + 1].map((n) => parseInt(data.diverging[n].substr(at, 2), 16));
      return Math.round(low + (high - low) * (along - stop)).toString(16).padStart(2, "0");
    };
    return `#${[1, 3, 5].map(channel).join("")}`;
  };
  return { colour, legend: { title, ticks, colours: data.diverging } };
}

function classColours(data, nodes) {
  const counts = new Map();
  for (const { label } of nodes) counts.set(label, (counts.get(label) ?? 0) + 1);
  const colours = new Map();
  for (const [label] of [...counts].sort((a, b) => b[1] - a[1])) {
    const usual = data.classColours[label % data.classColours.length] ?? data.neutral;
    const free = [usual, ...data.classColours].find((x) => ![...colours.values()].includes(x));
    if (free) colours.set(label, free);
  }
  return { colours: new Map([...colours].sort((a, b) => a[0] - b[0])), count: counts.size };
}

function arrowToCentre({ x, y }, clearance, width) {
  const [dx, dy] = [x, y].map((part) => part / Math.hypot(x, y));
  const wing = Math.min(0.5 * width + 5, 1.1 * width + 1.5);
  const at = (distance, aside = 0) => [dx * distance + dy * aside, dy * distance - dx * aside];
  const neck = clearance + 1.3 * wing + 3;
  return { shaft: [[x, y], at(neck - 1)], head: [at(clearance), at(neck, -wing), at(neck, wing)] };
}

// Whom the centre listens to most, unless it listens almost evenly.
function favouriteOf(data, side) {
  const links = side.links.filter(({ repeats }) => repeats).sort((a, b) => b.ratio - a.ratio);
  return links.length && links[0].ratio >= data.flat * links.at(-1).ratio ? links[0] : null;
}

function placeLabels(data, nodes, edges, favourites) {
  const taken = nodes.map(({ x, y, size }) => [x, y, size, size]);
  const halfSize = (text) => {
    const letters = [...text].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1 : 0.55), 0);
    return [(data.textSize * letters) / 2, data.textSize * 0.55];
  };
  const place = (each, choices, always = false) => {
    const half = halfSize(each.label);
    const room = data.extent.map((side, k) => side / 2 - half[k]);
    const inside = choices.map((at) => at.map((x, k) => clip(x, -room[k], room[k])));
    const hits = (at) => (box) => [0, 1].every((k) => Math.abs(box[k] - at[k]) < box[k + 2] + half[k]);
    each.at = inside.find((at) => !taken.some(hits(at))) ?? (always ? inside[0] : null);
    if (each.at) taken.push([...each.at, ...half]);
  };
  const [centre, line] = [nodes[0], 1.15 * data.textSize];
  let top = -centre.size - 14;
  for (const edge of edges.filter(({ loop }) => loop)) {
    top = edge.loop[1] - edge.loop[2] - edge.width / 2 - 0.6 * line;
    place(edge, [[0, top]], true);
    top -= line;
  }
  place(Object.assign(centre, { label: shortened(centre.name, 14) }), [[0, top]], true);
  const crowded = nodes.length > data.mostLabelled.nodes;
  for (const node of nodes.slice(1).filter(({ id }) => !crowded || favourites.includes(id))) {
    node.label = shortened(node.name, 18);
    const [width, height] = halfSize(node.label).map((half) => half + node.size + 2);
    const [dx, dy] = [node.x < 0 ? -width : width, node.y < -20 ? -height : height];
    place(node, [[0, dy], [dx, 0], [dx, dy], [0, -dy]].map(([x, y]) => [node.x + x, node.y + y]), crowded);
  }
  for (const edge of edges.filter(({ label, shaft }) => label && shaft)) {
    const [start, end] = edge.shaft;
    const along = (share) => start.map((x, k) => x + share * (end[k] - x));
    place(edge, [0.45, 0.34, 0.56, 0.25, 0.68, 0.18].map(along));
  }
}

function linkText(link, centre, colouring, value) {
  if (link.source === centre) return `self ${link.alpha.toFixed(3)}`;
  if (!link.repeats || colouring === "phi") return Number.isNaN(link.phi) ? "" : `φ ${link.phi.toFixed(2)}`;
  if (colouring !== "difference") return link.alpha.toFixed(3);
  return Number.isNaN(value) ? "" : `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}×`;
}

function predictionText(data, { label }, [guess, sure]) {
  const mark = label < 0 ? "" : guess === label ? ", right" : ", wrong";
  return `${data.classNames[guess]} (${sure}% sure${mark})`;
}

function ringPanel(data, side, members, { colouring, values, scale, fullWidth, favourites }) {
  const nodes = members.map((node) => {
    const guess = node.guesses[side.place];
    const predicted = guess ? predictionText(data, node, guess) : "";
    const facts = `${node.className}, ${node.split}, degree ${node.degree.toLocaleString("en")}`;
    const title = `${node.name}\n${facts}${predicted && `\nPredicted: ${predicted}`}`;
    return { ...node, title, predicted, label: "", wrong: !!guess && node.label >= 0 && guess[0] !== node.label };
  });
  const centre = nodes[0];
  const edges = side.links.flatMap((link, row) => {
    if (!row && !link.repeats) return [];
    const width = link.repeats ? fullWidth * link.alpha : 2.5;
    const clearance = centre.size * (centre.shape === "square" ? 1.2 : 1) + 3;
    const shape = row ? arrowToCentre(nodes[row], clearance, width) : { loop: [0, -centre.size - 5, 11 + width / 2] };
    const kind = row ? (link.repeats ? "edge" : "non-edge") : "self-loop";
    const title = [
      `${nodes[row].name} → ${centre.name} (${link.repeats > 1 ? `${link.repeats} ${kind}s, summed` : kind})`,
      link.repeats ? `α ${link.alpha.toFixed(4)} (${link.ratio.toFixed(3)}× uniform)` : "no α",
      ...(side.scored ? [`φ ${link.phi.toFixed(3)}${side.probe ? " (fitted probe)" : ""}`] : []),
    ].join("\n");
    const roomy = !row || nodes.length <= data.mostLabelled.links;
    const label = roomy ? linkText(link, centre.id, colouring, values[row]) : "";
    const ends = { id: `${link.source}>${centre.id}`, from: link.source, to: centre.id };
    return [{ ...ends, ...shape, width, title, label, color: scale.colour(values[row]), dashes: !link.repeats }];
  });
  placeLabels(data, nodes, edges, favourites);
  const probe = side.probe && ["phi", "both"].includes(colouring) ? " (φ is a probe)" : "";
  const subtitle = centre.predicted && `predicts ${centre.predicted}`;
  return { title: side.title + probe, colour: side.colour, subtitle, nodes, edges };
}

function ringView(data, at, sides) {
  const [ring, heard] = data.around[at.node][at.layer - 1];
  const members = [at.node, ...ring].map((id) => nodeOf(data, id));
  const { colours, count } = classColours(data, members);
  const radii = members.map(({ degree }) => 5 + 3.8 * Math.log2(1 + degree));
  const shrink = Math.min(1, 26 / Math.max(...radii), 420 / (mean(radii) * radii.length));
  members.forEach((node, row) => {
    const [x, y] = row ? data.rings[ring.length][row - 1] : [0, 0];
    const [shape, color] = [node.split === "train" ? "square" : "dot", colours.get(node.label) ?? data.neutral];
    Object.assign(node, { x, y, shape, color, size: shrink * radii[row] });
  });
  const values = sides.map(({ links }, place) =>
    links.map(({ ratio, phi }, row) => {
      if (at.colour === "difference") return ratio - sides.at(place - 1).links[row].ratio;
      return at.colour === "alpha" ? ratio : phi;
    }),
  );
  const scale = scaleOf(data, at.colour, values.flat());
  const strongest = Math.max(1e-9, ...sides.flatMap(({ links }) => links.map(({ alpha }) => alpha || 0)));
  const fullWidth = Math.min(clip(110 / members.length, 1, 8) * (heard + 1), 20 / strongest);
  const favourites = sides.map((side) => favouriteOf(data, side)?.source);
  const panels = sides.map((side, place) =>
    ringPanel(data, side, members, { colouring: at.colour, values: values[place], scale, fullWidth, favourites }),
  );
  const keys = [
    [`${colours.size} of ${count} classes have a colour`, colours.size < count],
    ["width: attention α", true],
    ["size: links", ring.length],
    ["→ to the listener", ring.length],
    ["- - non-edge", panels.some(({ edges }) => edges.some(({ dashes }) => dashes))],
    ["✕ predicted wrongly", panels.some(({ nodes }) => nodes.some(({ wrong }) => wrong))],
    ["■ training node", members.some(({ shape }) => shape === "square")],
  ];
  return {
    view: at.node,
    extent: data.extent,
    textSize: data.textSize,
    panels,
    classes: [...colours].map(([label, colour]) => [shortened(data.classNames[label] ?? "unlabelled", 24), colour]),
    keys: keys.filter(([, needed]) => needed).map(([key]) => key),
    scale: values.some((own) => own.filter(Number.isFinite).length > 1) ? scale.legend : null,
  };
}
