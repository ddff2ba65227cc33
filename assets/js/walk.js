// The controls around a notebook's panels. Names only ever become text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const trail = [];
let at = data.start;

function named(id) {
  const { name } = nodeOf(data, id);
  return /\p{L}/u.test(name) ? `“${name}”` : `node ${name}`;
}

function sentence(sides) {
  const subject = named(at.node).replace(/^n/, "N");
  const side = sides.findLast(({ links }) => links.slice(1).some(({ repeats }) => repeats));
  if (!side) return `${subject} gets no edge from another node in layer ${at.layer}.`;
  const [ring, heard] = data.around[at.node][at.layer - 1];
  const favourite = favouriteOf(data, side);
  const among = ring.length < heard ? ", among those drawn" : "";
  if (!favourite) return `${subject} listens almost evenly to its neighbours in ${side.title}${among}.`;
  const most = favourite.source === at.node ? "itself" : named(favourite.source);
  const times = `${favourite.ratio.toFixed(1)} times an even share`;
  return `${subject} listens most to ${most} in ${side.title}${among}: ${times}.`;
}

function remarks(sides) {
  const [ring, heard] = data.around[at.node][at.layer - 1];
  const absent = data.models.filter((_, place) => !sides.some((side) => side.place === place));
  const lines = absent.map(({ title, heads }) => {
    const what = heads[at.layer - 1] ? `head ${at.head} in layer ${at.layer}` : `layer ${at.layer}`;
    return `${title} has no ${what}, so it is left out here.`;
  });
  if (ring.length < heard) {
    const mean = at.head ? " in the mean of heads" : "";
    lines.push(`Showing the ${ring.length} of ${heard} neighbours whose attention is furthest from uniform${mean}.`);
  }
  return lines.join(" ") || "Click a node to centre it. Ctrl + wheel zooms.";
}

function remark(text, isProblem = false) {
  byId("remark").textContent = text;
  byId("remark").classList.toggle("problem", isProblem);
}

function offer(id, labels, chosen) {
  byId(id).replaceChildren(...labels.map((label, place) => new Option(label, place, false, place === chosen)));
}

// Choices that a change rules out, such as a head in another layer, go back to their default.
function show(changes) {
  at = { ...at, ...changes };
  const heads = Math.max(...data.models.map((model) => model.heads[at.layer - 1] ?? 0));
  if (at.head > heads) at.head = null;
  const sides = sidesOf(data, at);
  const scored = sides.every((side) => side.scored);
  const possible = { alpha: true, phi: scored, both: scored, difference: sides.length > 1 };
  if (!possible[at.colour]) at.colour = "alpha";

  const numbers = (count) => Array.from({ length: count }, (_, n) => n + 1);
  offer("layer", numbers(data.around[at.node].length), at.layer - 1);
  offer("head", ["Mean of all", ...numbers(heads)], at.head ?? 0);
  for (const button of byId("colour").children) {
    Object.assign(button, { hidden: !possible[button.value], ariaPressed: button.value === at.colour });
  }
  byId("node").value = nodeOf(data, at.node).name;
  byId("back").disabled = !trail.length;
  byId("finding").textContent = sentence(sides);
  remark(remarks(sides));
  drawPanels(byId("panels"), ringView(data, at, sides), { onPick: ({ node }) => node === undefined || move(node) });
}

function move(node) {
  if (!(node in data.around)) {
    const { name, ownId } = nodeOf(data, node);
    const call = `supergat.view(run, node=${JSON.stringify(ownId || name)})`;
    remark(`The neighbourhood of ${named(node)} did not fit in this view. ${call} starts there.`, true);
    return;
  }
  if (node !== at.node) trail.push(at.node);
  show({ node });
}

function find(text) {
  const nodes = Object.keys(data.nodes).map((id) => nodeOf(data, id));
  const found =
    nodes.find(({ ownId, name }) => (ownId || name) === text) ??
    nodes.find(({ name }) => name.toLowerCase() === text.toLowerCase());
  if (found) move(found.id);
  else remark(`This view holds no node called “${shortened(text, 40)}”.`, true);
}

for (const [value, label] of Object.entries(data.colourings)) {
  const button = Object.assign(document.createElement("button"), { value, textContent: label });
  byId("colour").appendChild(button).onclick = () => show({ colour: value });
}
byId("layer").onchange = ({ target }) => show({ layer: target.selectedIndex + 1 });
byId("head").onchange = ({ target }) => show({ head: target.selectedIndex || null });
byId("node").onchange = ({ target }) => find(target.value.trim());
byId("back").onclick = () => show({ node: trail.pop() });
matchMedia("(prefers-color-scheme: dark)").onchange = () => show({});
show({});
