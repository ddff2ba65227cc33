// What each tab beside the picture shows, apart from the table. Each returns its parts for a neighbourhood.
/** @import { Model, Prediction, View } from "./types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Session } from "./explorer.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
import { workings } from "./arithmetic.js";
import { createChart } from "./chart.js";
import { searchBox, select } from "./controls.js";
import { button, make, swatch, themeOf } from "./dom.js";
import { incoming, logitsOf, mean, rowIn, sum } from "./links.js";
import { keys } from "./records.js";
import { RATIO, scaleOf } from "./scale.js";
import { classColour } from "./scene.js";
import { field } from "./toolbar.js";
import { attending, both, factsOf, has, pairOf, rowOf, upTo } from "./view.js";
import { className, clipped, counted, fixed, guessWords, leftOut, nameOfLink, percent, times, whole } from "./words.js";

/** @typedef {(around: Neighbourhood) => Child[]} Tab */

const remark = (/** @type {string} */ words) => words && make("p", "sg-muted", words);
/** @param {Child[]} head @param {Child[][]} rows */
const grid = (head, rows) =>
  make(
    "table",
    "sg-table sg-grid",
    ...[head, ...rows].map(([name, ...cells], n) =>
      make("tr", n ? {} : "sg-muted", make("th", {}, name), ...cells.map((cell) => make("td", {}, cell))),
    ),
  );
/** plotly reads markup in its texts. @param {string} text */
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
/** @param {Neighbourhood} around @param {number} node */
const nameIn = ({ view, centre }, node, most = 18) =>
  node === centre ? "itself" : clipped(factsOf(view.run, node).name, most);

/** A plotly chart with a column for each model and a row for each name. @param {Session} session */
function sideBySide(session) {
  const element = make("div", "sg-chart");
  const chart = createChart(element, { canSave: true });
  session.onRemoval.push(chart.remove);
  /** @param {string[]} titles @param {string[]} names @param {object[][]} traces @param {object} x @param {number} height */
  return (titles, names, traces, x, height) => {
    const share = 1 / titles.length;
    const yaxis = {
      tickvals: [...names.keys()],
      ticktext: names.map(plain),
      range: [names.length - 0.5, -0.5],
      automargin: true,
    };
    const layout = {
      margin: { l: 4, r: 4, t: 22, b: 22 },
      showlegend: false,
      dragmode: false,
      bargap: 0.25,
      yaxis: { ...yaxis, showgrid: false, zeroline: false },
      ...Object.fromEntries(
        titles.map((_, n) => [
          `xaxis${n ? 2 : ""}`,
          { domain: [n * share + 0.02, (n + 1) * share - 0.02], zeroline: false, ...x },
        ]),
      ),
      annotations: titles.map((title, n) => ({
        text: `<b>${plain(clipped(title, 20))}</b>`,
        x: (n + 0.5) * share,
        y: 1,
        xref: "paper",
        yref: "paper",
        xanchor: "center",
        yanchor: "bottom",
        showarrow: false,
      })),
    };
    element.style.height = `${height * names.length + 46}px`;
    const data = traces.flatMap((own, n) =>
      own.map((trace) => ({ ...trace, xaxis: n ? "x2" : "x", hoverinfo: "text" })),
    );
    session.later(() => chart.show({ data, layout }));
    return element;
  };
}

/** @param {Session} session @returns {Tab} */
function heads(session) {
  const draw = sideBySide(session);
  return (around) => {
    const { view, sides } = around;
    const uneven = (/** @type {number} */ n) =>
      Math.max(...sides.flatMap(({ links }) => links[n].ratios.map((x) => Math.abs(x - 1))));
    const all = [...Array(around.ring.length + 1).keys()].filter((n) => uneven(n) >= 0);
    const rows = all.sort((a, b) => uneven(b) - uneven(a)).slice(0, 12);
    if (!rows.length) return [remark(`No edge leads into this node in layer ${view.layer}.`)];
    const ratios = sides.map(({ links, layer }) =>
      rows.map((n) => upTo(layer.heads).map((head) => links[n].ratios[head - 1] ?? NaN)),
    );
    const scale = scaleOf(RATIO, ratios.flat(2), themeOf(session.element, view.run), view.magnify);
    const { shades, ticks, magnified } = scale.key;
    const traces = ratios.map((own) => [
      {
        type: "heatmap",
        x: upTo(own[0].length),
        z: own.map((row) => row.map(scale.position)),
        text: own.map((row) => row.map(times)),
        zmin: -1,
        zmax: 1,
        colorscale: shades.map((shade, n) => [n / 2, shade]),
        showscale: false,
        xgap: 1,
        ygap: 1,
      },
    ]);
    const names = rows.map((n) => nameIn(around, sides[0].links[n].source, 14));
    const which = rows.length < all.length ? `the ${rows.length} most uneven of those drawn` : "each neighbour";
    return [
      draw(
        sides.map(({ model }) => model.title),
        names,
        traces,
        { dtick: 1, showgrid: false },
        16,
      ),
      remark(
        `A column for each head, and a row for ${which}. From faint to strong, α runs from ${ticks[0]} to ${ticks[2]} an even share${magnified && `, ${magnified}`}.`,
      ),
    ];
  };
}

/** @param {Session} session @param {View} view @param {Model} model */
function predictionOf({ records }, view, model) {
  const record = /** @type {Prediction} */ (records.get(keys.prediction(view, model)));
  const [row, classes] = [rowOf(record, view.node), view.run.classNames.length];
  const [guess, percents] = [record.predicted[row], rowIn(record.percent, row, classes)];
  const uniform = record.influence && rowIn(record.influence.uniform, row, classes);
  return {
    model,
    ...record,
    row,
    guess,
    percents,
    uniform,
    words: guessWords(view.run, view.node, guess, percents[guess]),
  };
}

/** @param {Session} session @returns {Tab} */
function prediction(session) {
  const draw = sideBySide(session);
  return (around) => {
    const {
      view,
      view: { run },
      centre,
    } = around;
    const predicting = pairOf(view).filter((model) => has(model, "predictions"));
    const notes = [
      leftOut(pairOf(view), "predictions", "predictions"),
      leftOut(predicting, "weights", "neighbours' shares of the prediction"),
    ];
    if (!predicting.length) return notes.map(remark);
    const [all, { label }] = [predicting.map((model) => predictionOf(session, view, model)), factsOf(run, centre)];
    const weight = (/** @type {number} */ k) =>
      Math.max(...all.flatMap((x) => [x.percents[k], x.uniform?.[k] ?? 0])) + 100 * Number(k === label);
    const classes = [...run.classNames.keys()].sort((a, b) => weight(b) - weight(a)).slice(0, 4);
    const [y, bar] = [
      [...classes.keys()],
      {
        type: "bar",
        orientation: "h",
        textposition: "none",
        marker: { color: classes.map((k) => classColour(run, k)) },
      },
    ];
    const tick = {
      type: "scatter",
      mode: "markers",
      marker: { symbol: "line-ns-open", size: 14, line: { width: 2 }, color: themeOf(session.element, run).ink },
    };
    const trace = (/** @type {object} */ look, /** @type {number[]} */ values) => ({
      ...look,
      y,
      x: classes.map((k) => values[k]),
      text: classes.map((k) => `${values[k]}%`),
    });
    const traces = all.map(({ percents, uniform }) => [
      trace(bar, percents),
      ...(uniform ? [trace(tick, uniform)] : []),
    ]);
    const names = classes.map((k) => `${k === label ? "✓ " : ""}${clipped(className(run, k), 16)}`);
    const verdicts = all.map(({ model, influence, uniform, row, words }) => {
      const other = influence?.predicted[row] ?? -1;
      const even = uniform ? `; with even attention, ${className(run, other)} (${uniform[other]}% sure)` : "";
      return make("p", {}, make("b", {}, model.title), ` predicts ${words}${even}.`);
    });
    const shares = all.map(({ model, influence, row, guess }) => {
      const side = around.sides.find((x) => x.model === model);
      if (!influence || !side) return null;
      const edges = [...incoming(side.record, model.heads.length, centre).edges].map(([source, { alphas }], n) => ({
        source,
        alpha: mean(alphas),
        share: influence.shares[influence.starts[row] + n],
      }));
      const top = edges.reduce((a, b) => (b.alpha > a.alpha ? b : a));
      const sorted = [top, ...edges.filter((x) => x !== top).sort((a, b) => Math.abs(b.share) - Math.abs(a.share))];
      const [shown, rest, bias] = [
        sorted.slice(0, 5).sort((a, b) => b.share - a.share),
        sorted.slice(5),
        influence.bias[guess],
      ];
      const others = [rest.map((x) => x.alpha), rest.map((x) => x.share)].map((x) => fixed(sum(x), 3));
      return grid(
        [make("b", {}, model.title), "α, last layer", "adds to its guess"],
        [
          ...shown.map(({ source, alpha, share }) => [nameIn(around, source), fixed(alpha, 3), fixed(share, 3)]),
          ...(rest.length ? [[counted(rest.length, "other"), ...others]] : []),
          ["bias", "", fixed(bias, 3)],
          [className(run, guess), "", make("b", {}, fixed(sum(edges.map((x) => x.share)) + bias, 3))],
        ],
      );
    });
    const key = [label >= 0 && "✓ is the true class.", all.some((x) => x.uniform) && "| is with even attention."]
      .filter(Boolean)
      .join(" ");
    const axis = { range: [0, 100], tickvals: [0, 50, 100], ticktext: ["0", "50%", ""] };
    return [
      ...verdicts,
      draw(
        predicting.map((x) => x.title),
        names,
        traces,
        axis,
        18,
      ),
      remark(key),
      ...shares,
      ...notes.map(remark),
    ];
  };
}

/** The selected link, or else the strongest. @param {Neighbourhood} around */
function chosenRow({ selected, sides, ring }) {
  const ratios = sides[sides.length - 1].links.slice(1, ring.length + 1).map(({ ratio }) => ratio || 0);
  return selected >= 0 ? selected : ratios.indexOf(Math.max(...ratios)) + 1;
}

/** @param {Session} session */
function linkChoice(session) {
  /** @type {Neighbourhood} */
  let shown;
  const link = (/** @type {number} */ row) => shown.sides[0].links[row];
  const control = select({
    label: "Link",
    options: () => [...shown.sides[0].links.keys()],
    value: () => chosenRow(shown),
    words: (row) => nameOfLink(session.run, link(row)),
    choose: (row) => session.change({ edge: [link(row).source, link(row).target] }),
  });
  return (/** @type {Neighbourhood} */ around) => ((shown = around), control.update(around.view), control.element);
}

/** @param {Session} session @returns {Tab} */
function edge(session) {
  const choice = linkChoice(session);
  const pair = searchBox(session.run, "Score any other node against this one", (other) => {
    const { named, node } = session.view();
    return session.change({ named: [...named.slice(-9), other], edge: [other, node] }, false, true);
  });
  /** @param {string} text */
  const typeset = (text) => text.split(/_([a-z]+)/).map((part, n) => (n % 2 ? make("sub", {}, part) : part));
  return (around) => {
    const [{ view, sides }, row] = [around, chosenRow(around)];
    const scored = sides.filter(({ model }) => has(model, "scores"));
    const parts = scored.map((side) => {
      const [{ model, layer }, link] = [side, side.links[row]];
      const [lines, probe] = [
        workings(side, link, view.head),
        model.probed.includes(view.layer) ? "; φ is a fitted probe" : "",
      ];
      const logits = link.scores ? logitsOf(layer, link.scores) : [];
      const byHead = logits.map((logit, h) => [
        `${h + 1}`,
        ...[link.scores?.e[h], link.alphas[h], logit].map((x) => fixed(x ?? NaN, 3)),
      ]);
      return [
        make(
          "div",
          "sg-workings",
          make(
            "div",
            {},
            make("b", {}, model.title),
            make("span", "sg-muted", ` head ${view.head ?? 1} of ${layer.heads}${probe}`),
          ),
          ...lines.map(({ text, result }) =>
            make("div", "sg-line", ...typeset(text), result && make("b", {}, ` ${result}`)),
          ),
          !lines.length && remark("The score of this pair needs the model's weights, which only the app has."),
        ),
        byHead[1] &&
          make(
            "details",
            {},
            make("summary", {}, `Every head of ${model.title}`),
            grid(["Head", "e", "α", "logit of φ"], byHead),
          ),
      ];
    });
    const none = remark(leftOut(attending(view), "scores", "arithmetic"));
    return [
      choice(around),
      ...parts.map(([steps]) => steps),
      none,
      scored.length > 0 && pair.element,
      ...parts.map(([, all]) => all),
    ];
  };
}

/** @param {Session} session @returns {Tab} */
function whatIf(session) {
  const choice = linkChoice(session);
  const problem = make("div", { className: "sg-problem", role: "alert" });
  /** @param {number} source @param {number} target */
  function toggle(source, target) {
    const [ends, before, most] = [[source, target].sort((a, b) => a - b), session.view().edits, session.run.mostEdits];
    const others = before.filter((x) => `${x}` !== `${ends}`);
    const edits = others.length < before.length ? others : [...before, ends];
    return edits.length > most
      ? `At most ${most} edges can be changed at once.`
      : session.change({ edits, edge: [source, target] }, false, true);
  }
  /** @type {Neighbourhood} */
  let shown;
  const adder = searchBox(session.run, "Add an edge from this node to", (other) =>
    other === shown.centre || shown.heard.includes(other)
      ? "This node listens to that one already."
      : toggle(other, shown.centre),
  );
  return (around) => {
    const [{ view }, { source, target, repeats }] = [(shown = around), around.sides[0].links[chosenRow(around)]];
    if (!both(view, "weights")) return [remark(leftOut(pairOf(view), "weights", "changed edges"))];
    const press = async () => (problem.textContent = await toggle(source, target));
    const outcomes = (view.edits.length ? pairOf(view) : []).map((model) => {
      const [before, after] = [{ ...view, edits: [] }, view].map((x) => predictionOf(session, x, model));
      const elsewhere = ` In the whole graph, ${counted(after.changed, "prediction")} changed.`;
      return make(
        "p",
        {},
        make("b", {}, model.title),
        ` predicted ${before.words}, and now ${after.words}.${elsewhere}`,
      );
    });
    if (!session.host.file)
      return [...outcomes, remark("Changing edges needs the models' weights, which only the app has.")];
    const cut = button(repeats ? "Cut this edge" : "Add this edge", press, {
      name: "toggle",
      disabled: source === target,
    });
    problem.textContent = "";
    return [
      choice(around),
      cut,
      problem,
      adder.element,
      ...outcomes,
      remark("The trained models run again on the changed graph. Nothing is retrained."),
    ];
  };
}

/** @param {Session} session @returns {Tab} */
function find(session) {
  /** @param {View} view @returns {Record<string, string[]>} Each ranking's name, and its column's. */
  const words = ({ right: { title } }) => ({
    fixes: [`${title} fixes`, "seeds that agree"],
    breaks: [`${title} breaks`, "seeds that agree"],
    hubs: ["Hubs", "links"],
    attention: ["Attention differs most", "α placed otherwise"],
    boundaries: ["Class boundaries", "links to other classes"],
  });
  const ranking = select(field(session, "ranking", "Show", { words: (name, view) => words(view)[name][0] }));
  return ({ view, view: { run } }) => {
    const { nodes, values } = session.records.get(keys.found(view))[view.ranking];
    // A row tells of the kept epoch on the unchanged graph, and of the first layer's mean α.
    const promised = { epoch: null, edits: [], ...(view.ranking === "attention" && { layer: 1, head: null }) };
    const rows = nodes.map((/** @type {number} */ node, /** @type {number} */ n) => {
      const { name, label } = factsOf(run, node);
      const open = make(
        "button",
        { name: `found ${node}`, onclick: () => session.change({ node, ...promised }) },
        swatch(name, classColour(run, label)),
      );
      return [open, view.ranking === "attention" ? percent(values[n]) : whole(values[n])];
    });
    ranking.update(view);
    const count = Object.keys(view.left.epochs).filter((seed) => seed in view.right.epochs).length;
    const ofSeeds = /fixes|breaks/.test(view.ranking) && both(view, "seeds");
    const seeds = ofSeeds
      ? `Those of seed ${view.seed}, without training nodes. The run has ${counted(count, "seed")}.`
      : "";
    return [
      ranking.element,
      remark(seeds),
      rows.length ? grid(["Node", words(view)[view.ranking][1]], rows) : remark("No node matches."),
    ];
  };
}

/** @param {Session} session @returns {Record<string, Tab>} */
export const createTabs = (session) => ({
  heads: heads(session),
  prediction: prediction(session),
  edge: edge(session),
  "what-if": whatIf(session),
  find: find(session),
});
