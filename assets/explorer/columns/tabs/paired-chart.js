// A small plotly chart with a column for each model and a row for each name.
/** @import { Session } from "../../session/explorer.js" */
import { createChart } from "../../painting/chart.js";
import { make, roomIn } from "../../painting/dom.js";
import { clipped } from "../../words/format.js";

const TITLE_HEIGHT = 1.7; // in the size of the text, and likewise of the axis below

/**
 * A row's height is in the size of the text.
 * @typedef {{ title: string, traces: object[] }} ChartColumn
 * @typedef {{ columns: ChartColumn[], names: string[], xAxis: object, rowHeight: number }} Paired
 */

/** Escape a text, since plotly reads markup.
 * @param {string} text */
function escaped(text) {
  return text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
}

/** Return what follows "x" in the name of a column's axis.
 * @param {number} place */
function axisNumber(place) {
  return place ? `${place + 1}` : "";
}

/** Return the chart's layout.
 * @param {Paired} chart @param {number} text Its size, in pixels. */
function layoutOf({ columns, names, xAxis }, text) {
  const share = 1 / columns.length;
  /** @type {Record<string, any>} */
  const layout = {
    margin: { l: 4, r: 4, t: TITLE_HEIGHT * text, b: TITLE_HEIGHT * text },
    showlegend: false,
    dragmode: false,
    bargap: 0.25,
    yaxis: {
      tickvals: [...names.keys()],
      ticktext: names.map(escaped),
      range: [names.length - 0.5, -0.5],
      automargin: true,
      showgrid: false,
      zeroline: false,
    },
    annotations: [],
  };
  columns.forEach(({ title }, place) => {
    const domain = [place * share + 0.02, (place + 1) * share - 0.02];
    layout[`xaxis${axisNumber(place)}`] = { domain, zeroline: false, ...xAxis };
    layout.annotations.push({
      text: `<b>${escaped(clipped(title, 20))}</b>`,
      x: (place + 0.5) * share,
      y: 1,
      xref: "paper",
      yref: "paper",
      xanchor: "center",
      yanchor: "bottom",
      showarrow: false,
    });
  });
  return layout;
}

/** Make a chart's element. Return a function that draws a chart in it, and returns it.
 * @param {Session} session */
export function createPairedChart(session) {
  const element = make("div", "sg-chart");
  const chart = createChart(element, { canSave: true });
  session.onRemoval.push(chart.remove);
  return (/** @type {Paired} */ paired) => {
    const { columns, names, rowHeight } = paired;
    element.style.height = `${rowHeight * names.length + 2 * TITLE_HEIGHT}em`;
    const data = columns.flatMap(({ traces }, place) =>
      traces.map((trace) => ({ ...trace, xaxis: `x${axisNumber(place)}`, hoverinfo: "text" })),
    );
    session.later(() => chart.show({ data, layout: layoutOf(paired, roomIn(element).text) }));
    return element;
  };
}
