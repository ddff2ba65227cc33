// The row of controls above the picture.
/** @import { Model, View } from "./types.js" */
/** @import { Choice, Control } from "./controls.js" */
/** @import { Session } from "./explorer.js" */
import { menu, searchBox, segments, select, slider } from "./controls.js";
import { button, fill, make } from "./dom.js";
import { attending, changed, has, nearest, options, queryOf, showsMap } from "./view.js";
import { clipped, counted } from "./words.js";

const PLAY_MILLISECONDS = 900;

/** One of the view's fields, with the values that there are records for.
 * @param {Session} session @param {keyof View} name @param {string} label @param {Partial<Choice>} [more] @returns {Choice} */
export function field(session, name, label, more = {}) {
  const all = more.options ?? ((/** @type {View} */ view) => options(view, name));
  return {
    label,
    value: (view) => view[name],
    words: (option) => option?.title ?? session.run.words[option] ?? `${option}`,
    choose: (option, replace) => session.change({ [name]: option }, replace),
    ...more,
    options: (view) => all(view).filter((option) => option === view[name] || session.offers(view, name, option)),
  };
}

/** @param {Session} session @returns {Control} */
function replay(session) {
  let timer = 0;
  const stop = () => (clearTimeout(timer), (timer = 0), (play.textContent = "Play"));
  const advance = async (replace = false) => {
    const view = session.view();
    const epoch = options(view, "epoch").find((x) => view.epoch === null || x > view.epoch) ?? null;
    const own = (timer = setTimeout(() => {}));
    play.textContent = "Pause";
    const refusal = await session.change({ epoch }, replace);
    if (timer === own) timer = epoch === null || refusal ? (stop(), 0) : setTimeout(advance, PLAY_MILLISECONDS, true);
  };
  const play = button("Play", () => (timer ? stop() : advance()), {
    title: "Replay training, checkpoint by checkpoint",
  });
  session.onLeaving.push(stop);
  const epochs = slider(
    field(session, "epoch", "Epoch", {
      help: "Checkpoints of the first seed's training, and then the epoch that validation kept",
      options: (view) => [...options(view, "epoch"), null],
      words: (epoch) => `${epoch ?? "kept"}`,
      choose: (epoch, replace) => (stop(), session.change({ epoch }, replace)),
    }),
  );
  const why = "Only the first seed of a model that was trained here can have checkpoints";
  const none = make("span", { className: "sg-muted", title: why }, "No epochs to replay");
  const element = make("div", "sg-control", epochs.element, ...(session.host.file ? [play, none] : []));
  /** @param {View} view */
  function update(view) {
    epochs.update(view);
    [play.hidden, none.hidden] = [epochs.element.hidden, !epochs.element.hidden];
  }
  return { element, update };
}

/** @param {Session} session @returns {Control} */
function bookmarks(session) {
  const {
    run,
    host: { bookmark },
  } = session;
  const [note, list] = [
    make("input", { ariaLabel: "Note", placeholder: "Note", maxLength: 120 }),
    make("div", "sg-list"),
  ];
  const problem = make("div", { className: "sg-problem", role: "alert" });
  /** @param {string | null} words */
  const save = (words) =>
    bookmark?.(queryOf(session.view()), words).then(
      (marks) => {
        run.bookmarks = marks;
        update(session.view());
        own.close();
      },
      (error) => (problem.textContent = error.message),
    );
  const remove = button("Remove", () => save(null));
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), save(note.value));
  const form = make(
    "form",
    { onsubmit, hidden: !run.writable },
    note,
    make("button", {}, "Save bookmark"),
    remove,
    problem,
  );
  const own = menu("Bookmarks", form, list);
  /** @param {View} view */
  function update(view) {
    const link = JSON.stringify(queryOf(view));
    const marks = run.bookmarks.map((mark) => ({ ...mark, view: nearest(run, mark.query).view }));
    const here = marks.find((mark) => JSON.stringify(queryOf(mark.view)) === link);
    [note.value, remove.disabled, problem.textContent] = [here?.note ?? "", !here, ""];
    own.opener.textContent = here ? "Bookmarked" : "Bookmarks";
    own.element.hidden = !run.writable && !marks.length;
    list.replaceChildren(
      ...marks.map((mark) => button(clipped(mark.note, 60), () => (own.close(), session.change(mark.view)))),
    );
  }
  return { element: own.element, update };
}

/** @param {Session} session @returns {Control} */
function downloads({ run, host: { file }, view: current }) {
  const titled = make("input", { type: "checkbox", checked: true });
  const links = Object.entries({
    SVG: "svg",
    PNG: "png",
    PDF: "pdf",
    GraphML: "graphml",
    CSV: "csv",
    LaTeX: "tex",
  }).map(([label, kind]) =>
    button(label, () => {
      const [view, title] = [current(), `${titled.checked}`];
      make("a", {
        href: file?.({ ...queryOf(view), kind, title }),
        download: `${run.collection?.unit ?? (showsMap(view) ? "map" : "neighbourhood")}.${kind}`,
      }).click();
    }),
  );
  const element = make(
    "div",
    { hidden: !file },
    make("b", {}, "Download"),
    make("div", "sg-wrap", ...links),
    make("label", {}, titled, " With title"),
  );
  const update = (/** @type {View} */ view) =>
    links.slice(3).forEach((link, n) => (link.hidden = showsMap(view) || Boolean(run.collection && !n)));
  return { element, update };
}

/** @param {Session} session */
export function createToolbar(session) {
  const { run, host } = session;
  /** Those of one kind of non-edges that the view can switch to. @param {View} view @param {string} kind */
  const series = (view, kind) =>
    run.series[kind]
      .map((name) => /** @type {Model} */ (run.models.find((model) => model.name === name)))
      .filter((right) => changed(view, { right }).right === right);
  const kinds = Object.keys(run.series);
  const kindOf = (/** @type {View} */ view) => kinds.find((kind) => run.series[kind].includes(view.right.name));
  const finder = searchBox(run, `Find a ${run.collection?.unit ?? "node"}`, (node) =>
    session.change({ node, ...(run.collection && session.view().tab === "map" && { tab: "" }) }, false, true),
  );
  const around = (/** @type {string} */ name) => (/** @type {View} */ view) =>
    showsMap(view) || run.collection ? [] : options(view, name);
  const ifAttending = (/** @type {any[]} */ values, /** @type {View} */ view) => (attending(view).length ? values : []);
  const inSight = [
    select(field(session, "pool", "Pooling step", { help: "This model pools more than once" })),
    (run.models.some(({ heads }) => heads.length > 4) ? select : segments)(
      field(session, "layer", "Layer", {
        help: "Layer 1 reads the features; the last leads to the classes",
        options: (view) => ifAttending(options(view, "layer"), view),
      }),
    ),
    select(
      field(session, "head", "Head", {
        help: "Each head has its own attention",
        options: (view) =>
          ifAttending(options(view, "head").length > 1 || view.head ? [null, ...options(view, "head")] : [], view),
        words: (head) => `${head ?? "mean"}`,
      }),
    ),
    segments(
      field(session, "colour", "Shade", {
        help: "α is attention, φ the belief that there is an edge, and Difference is α minus the other model's",
        options: (view) =>
          around("colour")(view).filter((x) => x !== "difference" || attending(view)[1] || x === view.colour),
      }),
    ),
    slider(
      field(session, "right", run.slider[0], {
        help: `${run.slider[1]}. Each stop is a right model of its own, trained with that value`,
        options: (view) => kinds.filter((kind) => kind === kindOf(view)).flatMap((kind) => series(view, kind)),
        words: (model) => `${model.stop}`,
      }),
    ),
    select({
      label: "Non-edges",
      help: "What the right model learned to tell edges from: random pairs, or pairs of equally popular nodes",
      value: kindOf,
      words: (kind) => kind,
      options: (view) => (kindOf(view) ? kinds.filter((kind) => series(view, kind).length) : []),
      choose(kind) {
        const view = session.view();
        const gap = (/** @type {Model} */ model) => Math.abs(model.stop - view.right.stop);
        return session.change({ right: series(view, kind).sort((a, b) => gap(a) - gap(b))[0] });
      },
    }),
    replay(session),
  ];
  const more = [
    select(field(session, "left", "Left model")),
    select(field(session, "right", "Right model")),
    select(field(session, "seed", "Seed", { help: "For one seed, both trained models start alike" })),
    segments(field(session, "hops", "Hops", { options: around("hops") })),
    slider(field(session, "neighbours", "Most neighbours", { options: around("neighbours") })),
    slider(
      field(session, "likely", "Likely missing links", {
        help: "The unlinked nodes with the highest φ in each model, as dashed lines",
        options: (view) => (attending(view).some((model) => has(model, "scores")) ? around("likely")(view) : []),
      }),
    ),
    segments(
      field(session, "magnify", "Magnify", {
        help: "Fits the shades to the values, however close they lie, and says by how much",
        words: (on) => (on ? "On" : "Off"),
      }),
    ),
    downloads(session),
  ];
  const [marks, reset] = [
    bookmarks(session),
    button("", () => session.change({ edits: [], edge: null }), { className: "sg-primary" }),
  ];
  const element = make(
    "div",
    "sg-toolbar",
    host.back && button("Back", host.back),
    finder.element,
    ...inSight.map((x) => x.element),
    make("span", "sg-end", marks.element, menu("More", ...more.map((x) => x.element)).element),
  );
  /** @param {View} view */
  function update(view) {
    for (const control of [...inSight, ...more, marks]) control.update(view);
    fill(reset, `Reset ${counted(view.edits.length, "changed edge")}`).hidden = !view.edits.length;
  }
  return { element, update, reset, focusSearch: () => finder.field.focus() };
}
