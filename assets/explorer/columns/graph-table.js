// The table of one graph's nodes with their weights or contributions, or of its edges with their α.
/** @import { Pooled, Weights } from "../numbers/pooling.js" */
/** @import { Session } from "../session/explorer.js" */
import { ranked } from "../numbers/pooling.js";
import { fill, make, remark } from "../painting/dom.js";
import { attending } from "../view/view.js";
import { nodeName } from "../words/atoms.js";
import { capital, fixed, signed, whole } from "../words/format.js";
import { weightWords } from "../words/graph.js";

const MOST_ROWS = 500;
const NO_NODE = -1;

/** @typedef {{ node: number, name: string, cells: HTMLElement[] }} Row */

/** Return the graph's nodes, from the highest score or contribution in the last model with any.
 * @param {Pooled} pooling */
function nodeOrder({ view, graph, sides }) {
  const parts = sides.findLast((side) => side.contributions)?.contributions?.byNode;
  if (parts && view.shade === "contribution") {
    return [...parts.keys()].sort((a, b) => parts[b] - parts[a]);
  }
  const weights = sides.findLast((side) => side.weights)?.weights;
  return [...new Set([...(weights ? ranked(weights) : []), ...graph.nodes.keys()])];
}

/** Name a node, with a ring if it is marked.
 * @param {Pooled["graph"]} graph @param {number} node */
function markedName(graph, node) {
  return nodeName(graph, node) + (graph.nodes[node].marked ? " ◯" : "");
}

/** Make the cell of a node's weight.
 * @param {Weights} weights @param {number} node */
function weightCell(weights, node) {
  if (!weights.kept[node]) return make("td", "sg-muted", "dropped");
  return make("td", {}, make("b", {}, weightWords(weights, node)));
}

/** Return the headings and a row with each node's weights.
 * @param {Pooled} pooling @returns {{ headings: string[], rows: Row[] }} */
function weightTable(pooling) {
  const { graph, words } = pooling;
  const sides = pooling.sides.flatMap(({ model, weights }) => (weights ? { model, weights } : []));
  const rows = nodeOrder(pooling).map((node) => ({
    node,
    name: markedName(graph, node),
    cells: sides.map(({ weights }) => weightCell(weights, node)),
  }));
  return {
    headings: [`${capital(words.node)} and weight`, ...sides.map(({ model }) => model.title)],
    rows,
  };
}

/** Return the headings, and rows for the output and for the base and each node that add up to it.
 * @param {Pooled} pooling @returns {{ headings: string[], rows: Row[] }} */
function contributionTable(pooling) {
  const { view, graph, words } = pooling;
  const { digits, total: totalName } = view.run.task.output;
  const sides = pooling.sides.flatMap(({ model, contributions }) =>
    contributions ? { model, ...contributions } : [],
  );
  const totals = sides.map(({ total }) => make("td", {}, make("b", {}, fixed(total, digits))));
  const bases = sides.map(({ base }) => make("td", {}, fixed(base, digits)));
  const rows = nodeOrder(pooling).map((node) => ({
    node,
    name: markedName(graph, node),
    cells: sides.map(({ byNode }) => make("td", {}, signed(byNode[node], digits))),
  }));
  return {
    headings: [`${capital(words.node)} and its part`, ...sides.map(({ model }) => model.title)],
    rows: [
      { node: NO_NODE, name: `Sum: ${totalName}`, cells: totals },
      { node: NO_NODE, name: "Base", cells: bases },
      ...rows,
    ],
  };
}

/** Return the headings and a row for each edge into each node, its self-loop first.
 * @param {Pooled} pooling @returns {{ headings: string[], rows: Row[] }} */
function edgeTable(pooling) {
  const { view, graph } = pooling;
  const sides = pooling.sides.filter(({ model }) => attending(view).includes(model));
  const rows = nodeOrder(pooling).flatMap((node) =>
    [node, ...graph.nodes[node].near].map((source) => ({
      node,
      name: `${nodeName(graph, node)} ← ${source === node ? "itself" : nodeName(graph, source)}`,
      cells: sides.map(({ link }) => make("td", {}, fixed(link(source, node)?.alpha ?? NaN, 3))),
    })),
  );
  return { headings: ["α", ...sides.map(({ model }) => model.title)], rows };
}

/** Make the table beside a graph.
 * @param {Session} session */
export function createGraphTable(session) {
  const element = make("div", "sg-details");

  /** Make a row that lights its node under the pointer.
   * @param {Row} row */
  function rowElement({ node, name, cells }) {
    const row = make(
      "tr",
      { onmouseenter: () => session.light(node === NO_NODE ? null : node) },
      make("th", {}, name),
      ...cells,
    );
    row.dataset.node = `${node}`;
    return row;
  }

  /** List a graph's nodes or, in the edge tab, its edges.
   * @param {Pooled} pooling */
  function show(pooling) {
    const { view } = pooling;
    const listsEdges = view.tab === "edge" && attending(view).length > 0;
    const nodeTable = view.shade === "contribution" ? contributionTable : weightTable;
    const { headings, rows } = listsEdges ? edgeTable(pooling) : nodeTable(pooling);
    const headingCells = headings.map((title) => make("th", { title }, title));
    const table = make(
      "table",
      "sg-table",
      make("colgroup", {}, make("col", { style: "width: 48%" })),
      make("thead", {}, make("tr", "sg-muted", ...headingCells)),
      make(
        "tbody",
        { onmouseleave: () => session.light(null) },
        ...rows.slice(0, MOST_ROWS).map(rowElement),
      ),
    );
    const isCut = rows.length > MOST_ROWS;
    fill(element, table, isCut && remark(`The first ${MOST_ROWS} of ${whole(rows.length)}.`));
  }

  /** Light a node's rows, and scroll to them unless the pointer is on the table.
   * @param {number | null} node */
  function light(node) {
    for (const row of element.querySelectorAll("tr")) {
      row.classList.toggle("sg-lit", row.dataset.node === `${node}`);
    }
    if (element.matches(":hover")) return;
    element.querySelector(".sg-lit")?.scrollIntoView({ block: "nearest" });
  }

  return { element, show, light };
}
