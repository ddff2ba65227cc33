// The modules that need neither a page nor a run. tests/present/test_explorer.py has the numbers.
import assert from "node:assert/strict";
import { test } from "node:test";

import { incoming } from "../../assets/explorer/numbers/links.js";
import { between } from "../../assets/explorer/painting/motion.js";
import { pickAt } from "../../assets/explorer/painting/picking.js";
import { arrange, arrow } from "../../assets/explorer/scenes/layout.js";
import { RATIO, scaleOf } from "../../assets/explorer/scenes/scale.js";
import { distinctNames, widthOf } from "../../assets/explorer/scenes/text.js";
import { rowOf } from "../../assets/explorer/view/run.js";
import { distance, looksLikeSmiles, search } from "../../assets/explorer/view/search.js";
import { fixed, whole } from "../../assets/explorer/words/format.js";

let seed = 1;

/** Return a seeded random number below `count`. */
function below(count) {
  seed = (seed * 48271) % 2147483647;
  return seed % count;
}

const some = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const word = (letters, length) => some(length, () => letters[below(letters.length)]).join("");

test("names fit their room and differ, even where they are equal", () => {
  for (let round = 0; round < 200; round++) {
    const start = word([..."ab W北"], below(30));
    const nodes = some(12, (n) => ({
      name: start + word("xy", 1 + below(3)),
      id: `${n}`,
      room: 7 + below(4),
      lines: 1 + below(2),
    }));
    const names = distinctNames(nodes);
    assert.equal(new Set(names.map((lines) => lines.join(" "))).size, nodes.length);
    names.forEach((lines, n) =>
      assert(lines.length <= nodes[n].lines && lines.every((x) => widthOf(x) <= nodes[n].room)),
    );
  }
});

test("every node has a row of its own inside the panel", () => {
  for (let round = 0; round < 200; round++) {
    const ring = some(1 + below(200), (n) => n);
    const parents = new Map(some(below(2) * below(40), (n) => [1000 + n, below(ring.length)]));
    const frame = { width: 300 + below(900), height: 200 + below(600), text: 14 };
    const { places, size, largest } = arrange(ring, parents, frame, below(30));
    assert.equal(places.size, ring.length + parents.size);
    for (const side of [-1, 1]) {
      const rows = [...places.values()]
        .filter(({ x }) => x * side > 0)
        .map(({ y }) => y)
        .sort((a, b) => a - b);
      rows.slice(1).forEach((y, n) => assert(y - rows[n] > Math.max(size, 2 * largest)));
      assert(rows.every((y) => Math.abs(y) + size / 2 < frame.height / 2));
    }
  }
});

test("an arrow stops short of its target", () => {
  const { shaft, head } = arrow({ x: 30, y: 40 }, { x: 0, y: 0 }, 10, 4);
  assert.deepEqual(
    [shaft.slice(0, 2), head.slice(0, 2)],
    [
      [30, 40],
      [6, 8],
    ],
  );
});

const GREYS = ["#000000", "#404040", "#808080", "#c0c0c0", "#ffffff"];
const THEME = { attention: [-3, -1, 0, 1, 3].map((place, stop) => [place, GREYS[stop]]) };

test("half and double are equally far, and flat attention looks flat unless magnified", () => {
  const [flat, fitted] = [false, true].map((magnify) =>
    scaleOf(RATIO, [0.973, 1.015, NaN], THEME, { magnify }),
  );
  assert.deepEqual([0.5, 1, 2, 0.973].map(flat.colour), [...GREYS.slice(1, 4), "#7d7d7d"]);
  assert.deepEqual(
    [flat.key.magnified, fitted.key.magnified, fitted.colour(0.973)],
    ["", "magnified 25×", GREYS[1]],
  );
});

test("a share keeps its colour on a wider scale, whose bar has the colours of its ticks", () => {
  const narrow = scaleOf(RATIO, [0.8, 1.1], THEME);
  const wide = scaleOf(RATIO, [0, 3], THEME);
  assert.deepEqual([0.6, 0.8, 1.1].map(wide.colour), [0.6, 0.8, 1.1].map(narrow.colour));
  assert.deepEqual(wide.key.ticks, ["≤ 0.125×", "1×", "≥ 8×"]);
  assert.deepEqual([wide.key.shades[0], wide.key.shades.at(-1)], [0.125, 8].map(wide.colour));
  assert.deepEqual([narrow.key.shades[0], narrow.key.shades.at(-1)], [0.5, 2].map(narrow.colour));
});

test("weights that do not sum to 1 are set against an even share of their own sum", () => {
  const layer = {
    heads: 1,
    normalised: false,
    starts: [0, 3, 3, 3],
    source: [1, 1, 2],
    alpha: [1, 2, 9],
  };
  const { edges } = incoming({ nodes: null, layers: [layer] }, 1, 0);
  assert.deepEqual(
    [...edges.values()].map((x) => [x.repeats, ...x.alphas, ...x.ratios]),
    [
      [2, 3, 0.375],
      [1, 9, 2.25],
    ],
  );
});

test("search ignores case and accents, puts exact matches first and forgives slips", () => {
  const run = {
    ids: ["17", "007", "7", "x", "y", "z"],
    names: ["Zürich", "Bob (7", "Łódź", "BOB", "bob", "Python"],
  };
  assert.deepEqual(search(run, "7"), { exact: [2], near: [2, 0, 1], holders: 3 });
  assert.deepEqual(
    ["zurich", " lodz", "bob", "Bob"].map((text) => search(run, text).exact),
    [[0], [2], [4], [3, 4]],
  );
  assert.deepEqual(search({ ...run, nodes: [3, 8, 20, 21, 40, 77] }, "ytho").near, [77]);
  assert.deepEqual(search(run, "pyhton"), { exact: [], near: [5], holders: 0 });
});

test("a SMILES is told from a name by its signs", () => {
  const smiles = ["CCO", "c1ccccc1Cl", "C/C=C\\Br", "[Na+].[Cl-]", "N[C@@H](C)C(=O)O", "C1CC"];
  const names = ["aspirin", "Caffeine", "2-propanol", "12", "C C", "<b>", "[C"];
  assert.deepEqual([...smiles, ...names].filter(looksLikeSmiles), smiles);
});

test("the distance between names is that of its recursive definition", () => {
  const exact = (a, b) =>
    !a || !b
      ? a.length + b.length
      : Math.min(
          exact(a.slice(1), b) + 1,
          exact(a, b.slice(1)) + 1,
          exact(a.slice(1), b.slice(1)) + (a[0] !== b[0]),
          a[1] === b[0] && a[0] === b[1] ? exact(a.slice(2), b.slice(2)) + 1 : Infinity,
        );
  for (const [a, b] of some(300, () => [word("abc", below(6)), word("abc", below(6))])) {
    assert.equal(distance(a, b, 2), exact(a, b) > 2 ? Infinity : exact(a, b));
  }
});

test("nodes move from their old places, and new ones from where the new centre was", () => {
  const panel = (...nodes) => ({
    nodes: nodes.map(([id, x]) => ({ id, x, y: 0, size: 5 })),
    links: [],
    labels: [],
  });
  const half = between(panel([1, 0], [2, 100]), panel([2, 0], [1, -80], [3, 60]), 0.5);
  assert.deepEqual(
    half.nodes.map(({ x }) => x),
    [50, -40, 80],
  );
});

test("a click finds node 0, a name or a link", () => {
  const panel = {
    nodes: [{ id: 0, x: 100, y: 0, size: 5 }],
    labels: [{ of: 0, x: 110, y: 0, width: 50, size: 14, align: "left" }],
    links: [{ id: 0, source: 0, target: 7, width: 2, shaft: [100, 0, 20, 0] }],
  };
  const picks = [
    [100, 0],
    [150, 3],
    [50, 4],
    [50, 30],
  ].map(([x, y]) => pickAt(panel, x, y));
  assert.deepEqual(picks, [{ node: 0 }, { node: 0 }, { edge: [0, 7] }, null]);
});

test("rows are found among some nodes, and numbers read as they should", () => {
  assert.deepEqual(
    [2, 3, 9, 10].map((node) => rowOf({ nodes: [2, 5, 9] }, node)),
    [0, -1, 2, -1],
  );
  assert.deepEqual(
    [fixed(-0.0001, 3), fixed(-0.5, 2), fixed(NaN, 2), whole(1234567)],
    ["0.000", "−0.50", "–", "1,234,567"],
  );
});
