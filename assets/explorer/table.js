// Every neighbour of the centre, by attention.
/** @import { Session } from "./explorer.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
import { button, fill, make, swatch } from "./dom.js";
import { classColour } from "./scene.js";
import { factsOf } from "./view.js";
import { className, clipped, fixed, givenWords, times, whole } from "./words.js";

const [AT_ONCE, MOST_ROWS] = [16, 2000];

/** @param {Session} session */
export function createTable(session) {
  const element = make("div");
  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  let [sortedBy, complete, lit] = [-1, () => {}, /** @type {HTMLElement | undefined} */ (undefined)];

  /** @param {Neighbourhood} around */
  function show(around) {
    const {
      view: { run, colour, edge },
      sides,
      centre,
    } = around;
    const by = sides.at(sortedBy) ?? sides[0];
    const rank = (/** @type {number} */ n) => (by.table[n].repeats ? by.table[n].ratio : -1);
    const sorted = [...by.table.keys()]
      .filter((n) => n || sides.some(({ table }) => table[0].repeats))
      .sort((a, b) => rank(b) - rank(a));
    const order = sorted.length > MOST_ROWS ? sorted.toSpliced(MOST_ROWS / 2, sorted.length - MOST_ROWS) : sorted;
    const given = sides.find(({ table }) => table[0].given.length);
    const heading = given ? clipped(given.table[0].given[0].label, 20) : "";
    const withPhi = colour === "phi" || colour === "both";
    /** @param {number} n */
    const row = (n) => {
      const { source } = by.table[n];
      const [{ name, label }, light] = [factsOf(run, source), () => session.light(source)];
      const open = button("", () => session.change({ node: source }), {
        name: `node ${source}`,
        title: `${name}\n${className(run, label)}`,
      });
      const cells = sides.flatMap(({ table, model }) => {
        const { ratio, alpha, phi, kind } = table[n];
        const title = `${kind}; shows its arithmetic`;
        const choose = button(times(ratio), () => session.pick({ edge: [source, centre] }), {
          name: `${model.name} ${source}`,
          title,
        });
        return [
          make("td", "sg-ratio", choose),
          make("td", {}, fixed(alpha, 3)),
          withPhi && make("td", {}, fixed(phi, 2)),
        ];
      });
      const properties = { onmouseenter: light, ariaSelected: `${edge?.[0] === source && edge[1] === centre}` };
      const made = make(
        "tr",
        properties,
        make("th", {}, fill(open, swatch(source === centre ? "itself" : name, classColour(run, label)))),
        ...cells,
        given &&
          make("td", { title: givenWords(given.table[n], 20) }, givenWords(given.table[n], 1).slice(heading.length)),
      );
      made.addEventListener("focusin", light);
      rows.set(source, made);
      return made;
    };
    rows.clear();
    const body = make("tbody", { onmouseleave: () => session.light(null) }, ...order.slice(0, AT_ONCE).map(row));
    // The rest would hold up the picture, so they wait until someone looks for them.
    complete = () => body.append(...order.slice(body.children.length).map(row));
    const titles = sides.map((side, place) =>
      make(
        "th",
        { colSpan: withPhi ? 3 : 2, ariaSort: side === by ? "descending" : "none" },
        button(side.model.title, () => ((sortedBy = place), show(around)), {
          name: `sort ${place}`,
          title: `Sort by ${side.model.title}`,
        }),
      ),
    );
    const units = sides.flatMap(() => ["× even", "α", ...(withPhi ? ["φ"] : [])]).concat(given ? [heading] : []);
    fill(
      element,
      make(
        "table",
        "sg-table",
        make(
          "colgroup",
          {},
          make("col"),
          ...units.map((unit) => make("col", { style: `width: ${{ α: 5.4, φ: 4.4 }[unit] ?? 6.8}ch` })),
        ),
        make(
          "thead",
          {},
          make("tr", {}, make("th"), ...titles),
          make("tr", "sg-muted", make("th", {}, "Listens to"), ...units.map((x) => make("td", {}, x))),
        ),
        body,
      ),
      sorted.length > MOST_ROWS &&
        make("p", "sg-muted", `The strongest and weakest ${whole(MOST_ROWS)} of ${whole(sorted.length)}.`),
    );
  }

  /** @param {number | null} node */
  function light(node) {
    if (!element.isConnected) return;
    if (node !== null) complete();
    lit?.classList.remove("sg-lit");
    lit = rows.get(node ?? -1);
    lit?.classList.add("sg-lit");
    const box = element.parentElement;
    if (!lit || !box || box.matches(":hover, :focus-within")) return;
    const [top, room] = [lit.getBoundingClientRect().top - box.getBoundingClientRect().top, box.clientHeight];
    if (top < 50 || top > room - 25) box.scrollTop += top - room / 2;
  }
  return { element, show, light, complete: () => complete() };
}
