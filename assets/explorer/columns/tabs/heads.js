// The Heads tab: a heat map of each head's attention on the most uneven links.
/** @import { Neighbourhood } from "../../numbers/neighbourhood.js" */
/** @import { Scale } from "../../scenes/scale.js" */
/** @import { Session } from "../../session/explorer.js" */
/** @import { Tab } from "./parts.js" */
import { upTo } from "../../numbers/basics.js";
import { remark, themeOf } from "../../painting/dom.js";
import { RATIO, scaleOf } from "../../scenes/scale.js";
import { times } from "../../words/format.js";
import { createPairedChart } from "./paired-chart.js";
import { rowName } from "./parts.js";

const MOST_ROWS = 12;

/** Return the rows of the drawn edges into the centre, the furthest from an even share first.
 * @param {Neighbourhood} around */
function mostUnevenFirst({ sides, ring }) {
  const unevenness = Array.from({ length: ring.length + 1 }, (_, row) => {
    const ratios = sides.flatMap(({ links }) => links[row].ratios);
    return Math.max(...ratios.map((ratio) => Math.abs(ratio - 1)));
  });
  const edgeRows = [...unevenness.keys()].filter((row) => unevenness[row] >= 0);
  return edgeRows.sort((a, b) => unevenness[b] - unevenness[a]);
}

/** Return plotly's heat map of one model's ratios, by link and head.
 * @param {number[][]} ratios @param {Scale} scale */
function heatMap(ratios, scale) {
  const { shades } = scale.key;
  return {
    type: "heatmap",
    x: upTo(ratios[0].length),
    z: ratios.map((row) => row.map(scale.position)),
    text: ratios.map((row) => row.map(times)),
    zmin: -1,
    zmax: 1,
    colorscale: shades.map((shade, place) => [place / (shades.length - 1), shade]),
    showscale: false,
    xgap: 1,
    ygap: 1,
  };
}

/** Make the Heads tab.
 * @param {Session} session @returns {Tab} */
export function createHeadsTab(session) {
  const drawChart = createPairedChart(session);
  return (around) => {
    const { view, sides } = around;
    const allRows = mostUnevenFirst(around);
    const rows = allRows.slice(0, MOST_ROWS);
    if (!rows.length) return [remark(`No edge leads into this node in layer ${view.layer}.`)];
    const ratios = sides.map(({ links, layer }) =>
      rows.map((row) => upTo(layer.heads).map((head) => links[row].ratios[head - 1] ?? NaN)),
    );
    const theme = themeOf(session.element, view.run);
    const scale = scaleOf(RATIO, ratios.flat(2), theme, { magnify: view.magnify });
    const chart = drawChart({
      columns: sides.map(({ model }, side) => ({
        title: model.title,
        traces: [heatMap(ratios[side], scale)],
      })),
      names: rows.map((row) => rowName(around, sides[0].links[row].source, 14)),
      xAxis: { dtick: 1, showgrid: false },
      rowHeight: 1.25,
    });
    const { ticks, magnified } = scale.key;
    const which =
      rows.length < allRows.length
        ? `the ${rows.length} most uneven of those drawn`
        : "each neighbour";
    const range = `${ticks[0]} to ${ticks[2]} an even share${magnified && `, ${magnified}`}`;
    return [
      chart,
      remark(
        `A column for each head, and a row for ${which}. From green through grey to purple, α runs from ${range}.`,
      ),
    ];
  };
}
