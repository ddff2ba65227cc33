// The Table tab: every neighbour of the centre, by attention.
/** @import { Theme } from "../../types.js" */
/** @import { Neighbourhood, Side } from "../../numbers/neighbourhood.js" */
/** @import { Session } from "../../session/explorer.js" */
import { button, fill, make, remark, themeOf } from "../../painting/dom.js";
import { swatch } from "../../painting/legend.js";
import { showsPhi } from "../../scenes/neighbourhood-legend.js";
import { factsOf } from "../../view/run.js";
import { clipped, fixed, times, whole } from "../../words/format.js";
import { givenWords } from "../../words/names.js";

const AT_ONCE = 16; // the other rows would hold up the picture, so they wait until they are sought
const MOST_ROWS = 2000;
/** @type {Record<string, number>} In digits. */
const COLUMN_WIDTHS = { α: 5.4, φ: 4.4 };
const USUAL_WIDTH = 6.8;

/** Return the rows of the sides' tables, from one side's strongest link to the non-edges.
 * @param {Neighbourhood} around @param {Side} side */
function strongestFirst({ sides }, { table }) {
  const ranks = table.map(({ repeats, ratio }) => (repeats ? ratio : -1));
  const hasSelfLoop = sides.some((side) => side.table[0].repeats);
  const rows = [...table.keys()].slice(hasSelfLoop ? 0 : 1);
  return rows.sort((a, b) => ranks[b] - ranks[a]);
}

/** Return the column of the data's own edge weights, if a model was given any.
 * @param {Neighbourhood} around */
function givenColumn({ sides }) {
  const links = sides.find(({ table }) => table[0].given.length)?.table;
  return links && { links, heading: clipped(links[0].given[0].label, 20) };
}

/** Make one model's cells in a row.
 * @param {Session} session @param {Neighbourhood} around @param {Side} side @param {number} row */
function cellsOf(session, { view }, { model, table }, row) {
  const { source, target, ratio, alpha, phi, kind } = table[row];
  const chooser = button(times(ratio), () => session.pick({ edge: [source, target] }), {
    name: `${model.name} ${source}`,
    title: `${kind}; shows its arithmetic`,
  });
  return [
    make("td", "sg-ratio", chooser),
    make("td", {}, fixed(alpha, 3)),
    showsPhi(view.colour) && make("td", {}, fixed(phi, 2)),
  ];
}

/** Make a neighbour's row.
 * @param {Session} session @param {Neighbourhood} around @param {number} row
 * @param {Theme} theme */
function rowElement(session, around, row, theme) {
  const { view, sides, centre } = around;
  const { source } = sides[0].table[row];
  const { name, label } = factsOf(view.run, source);
  const opener = button("", () => session.change({ node: source }), {
    name: `node ${source}`,
    title: `${name}\n${view.run.task.labelWords(label)}`,
  });
  const colour = view.run.task.labelColour(view, label, theme);
  fill(opener, swatch(source === centre ? "itself" : name, colour));
  const element = make(
    "tr",
    { ariaSelected: `${view.edge?.[0] === source && view.edge[1] === centre}` },
    make("th", {}, opener),
    ...sides.flatMap((side) => cellsOf(session, around, side, row)),
  );
  const given = givenColumn(around);
  if (given) {
    const link = given.links[row];
    const values = givenWords(link, 1).slice(given.heading.length);
    element.append(make("td", { title: givenWords(link, 20) }, values));
  }
  element.dataset.node = `${source}`;
  for (const event of ["mouseenter", "focusin"]) {
    element.addEventListener(event, () => session.light(source));
  }
  return element;
}

/** Make the table's column widths and headings. A model's name sorts by it.
 * @param {Neighbourhood} around @param {Side} sortedBy @param {(side: number) => void} onSort */
function headOf(around, sortedBy, onSort) {
  const ofModel = showsPhi(around.view.colour) ? ["× even", "α", "φ"] : ["× even", "α"];
  const units = around.sides.flatMap(() => ofModel);
  const given = givenColumn(around);
  if (given) units.push(given.heading);
  const columns = units.map((unit) =>
    make("col", { style: `width: ${COLUMN_WIDTHS[unit] ?? USUAL_WIDTH}ch` }),
  );
  const titles = around.sides.map((side, place) => {
    const { title } = side.model;
    const sorter = button(title, () => onSort(place), {
      name: `sort ${place}`,
      title: `Sort by ${title}`,
    });
    return make(
      "th",
      { colSpan: ofModel.length, ariaSort: side === sortedBy ? "descending" : "none" },
      sorter,
    );
  });
  const unitCells = units.map((unit) => make("td", {}, unit));
  return [
    make("colgroup", {}, make("col"), ...columns),
    make(
      "thead",
      {},
      make("tr", {}, make("th"), ...titles),
      make("tr", "sg-muted", make("th", {}, "Listens to"), ...unitCells),
    ),
  ];
}

/** Scroll a row to the middle of its box, unless it is in sight or the viewer is in the box.
 * @param {Element} row @param {HTMLElement} box */
function reveal(row, box) {
  if (box.matches(":hover, :focus-within")) return;
  const top = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  const isInSight = top >= 50 && top <= box.clientHeight - 25; // under the headings
  if (!isInSight) box.scrollTop += top - box.clientHeight / 2;
}

/** Make the table of neighbours.
 * @param {Session} session */
export function createTable(session) {
  const element = make("div");
  let sortingSide = -1; // the last
  /** @type {{ around: Neighbourhood, order: number[], body: HTMLElement, theme: Theme } | undefined} */
  let shown;

  /** Make the rows that are still missing, up to a count. */
  function addRows(count = Infinity) {
    if (!shown) return;
    const { around, order, body, theme } = shown;
    const missing = order.slice(body.children.length, count);
    body.append(...missing.map((row) => rowElement(session, around, row, theme)));
  }

  /** List a neighbourhood. Of too many neighbours, the middling ones are left out.
   * @param {Neighbourhood} around */
  function show(around) {
    const sortedBy = around.sides.at(sortingSide) ?? around.sides[0];
    const sorted = strongestFirst(around, sortedBy);
    const excess = Math.max(0, sorted.length - MOST_ROWS);
    const body = make("tbody", { onmouseleave: () => session.light(null) });
    const theme = themeOf(session.element, session.run);
    shown = { around, order: sorted.toSpliced(MOST_ROWS / 2, excess), body, theme };
    addRows(AT_ONCE);
    const head = headOf(around, sortedBy, (side) => {
      sortingSide = side;
      show(around);
    });
    const cutNote = `The strongest and weakest ${whole(MOST_ROWS)} of ${whole(sorted.length)}.`;
    fill(element, make("table", "sg-table", ...head, body), excess && remark(cutNote));
  }

  /** Light a neighbour's row, or none.
   * @param {number | null} node */
  function light(node) {
    if (!element.parentElement) return;
    element.querySelector(".sg-lit")?.classList.remove("sg-lit");
    if (node === null) return;
    addRows();
    const row = element.querySelector(`tr[data-node="${node}"]`);
    row?.classList.add("sg-lit");
    if (row) reveal(row, element.parentElement);
  }

  return { element, show, light, complete: () => addRows() };
}
