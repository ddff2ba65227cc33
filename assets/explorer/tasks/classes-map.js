// The map of a run that predicts classes: its dots and its findings.
/** @import { Dots, Theme } from "../types.js" */
/** @import { GraphMap, MapSide } from "../numbers/map.js" */
import { classColour, classSwatches, solid } from "../scenes/classes.js";
import { counted, fixed, percent, whole } from "../words/format.js";

/** Count the nodes at these places whose class a model gets right.
 * @param {GraphMap} map @param {MapSide} side @param {number[]} places */
function countRight({ labels }, { predicted }, places) {
  return places.filter((place) => predicted[place] === labels[place]).length;
}

/** Return the looks that the legend explains by name.
 * @param {Theme} theme */
function namedLooks({ ink, paper, shades: [quiet, middling] }) {
  return {
    none: ["unlabelled", paper, quiet],
    right: solid(quiet, "right"),
    wrong: solid(ink, "wrong"),
    agree: solid(quiet, "they agree"),
    onlyThis: solid(ink, "only this model is right"),
    onlyOther: ["only the other is", paper, ink],
    neither: solid(middling, "they differ, and neither is known to be right"),
  };
}

/** Return the look of each of a model's dots.
 * @param {GraphMap} map @param {MapSide} side @param {ReturnType<typeof namedLooks>} looks */
function dotLooks({ view: { run, paint }, labels, sides }, side, looks) {
  const other = sides.find((candidate) => candidate !== side) ?? side;
  return labels.map((label, place) => {
    const guess = side.predicted[place];
    switch (paint) {
      case "class":
        return solid(classColour(run, label));
      case "predicted":
        return solid(classColour(run, guess));
      case "correct":
        if (label < 0) return looks.none;
        return guess === label ? looks.right : looks.wrong;
      default:
        if (guess === other.predicted[place]) return looks.agree;
        if (guess === label) return looks.onlyThis;
        return other.predicted[place] === label ? looks.onlyOther : looks.neither;
    }
  });
}

/** Return the classes whose colours are on the map.
 * @param {GraphMap} map */
function paintedClasses({ view, labels, sides }) {
  if (view.paint === "class") return labels;
  if (view.paint === "predicted") return sides.flatMap(({ predicted }) => predicted);
  return [];
}

/** Return the map's dots, and the swatches that explain them.
 * @param {GraphMap} map @param {Theme} theme @returns {Dots} */
export function mapDots(map, theme) {
  const named = namedLooks(theme);
  const looks = map.sides.map((side) => dotLooks(map, side, named));
  const used = Object.values(named).filter((look) => looks.some((dots) => dots.includes(look)));
  const swatches = [...classSwatches(map.view.run, paintedClasses(map)), ...used];
  return { looks, scale: null, swatches };
}

/** Return the finding on how many links stay within a class.
 * @param {GraphMap} map */
function describeClasses({ labels, sides: [{ homophily }] }) {
  const nodes = counted(labels.length, "node");
  if (!homophily) return [`No link joins two labelled nodes among these ${nodes}.`, ""];
  const [within, byChance] = homophily.map(percent);
  return [
    `Among these ${nodes}, ${within} of links stay within a class.`,
    `Links drawn at random would give ${byChance}.`,
  ];
}

/** Return the finding on how many test nodes each model gets wrong.
 * @param {GraphMap} map */
function describeErrors(map) {
  const { tested, sides } = map;
  if (!tested.length) return ["None of these nodes is a test node.", ""];
  const errors = sides.map((side) => {
    const wrong = tested.length - countRight(map, side, tested);
    return `${side.model.title} gets ${whole(wrong)} wrong`;
  });
  return [
    `Of ${counted(tested.length, "test node")} here, ${errors.join(" and ")}.`,
    "The dots cover all labelled nodes, also those trained on.",
  ];
}

/** Return the finding on where the models predict different classes.
 * @param {GraphMap} map */
function describeDisagreement(map) {
  const { labels, tested, sides } = map;
  const [left, right] = sides;
  if (!right) return ["Both sides are the same model, so there is nothing to disagree on.", ""];
  const [differing, differingTested] = [[...labels.keys()], tested].map((places) =>
    places.filter((place) => left.predicted[place] !== right.predicted[place]),
  );
  const nodes = counted(labels.length, "node");
  const plain = `The models predict different classes for ${whole(differing.length)} of these ${nodes}.`;
  if (!differingTested.length) return [plain, ""];
  const [leftWins, rightWins] = sides.map((side) => whole(countRight(map, side, differingTested)));
  const wins = `${left.model.title} gets ${leftWins} right and ${right.model.title} ${rightWins}`;
  return [plain, `Of the ${counted(differingTested.length, "test node")} among them, ${wins}.`];
}

/** Return the finding that goes with the dots' colours.
 * @param {GraphMap} map */
export function describeMap(map) {
  if (map.view.paint === "class") return describeClasses(map);
  return map.view.paint === "correct" ? describeErrors(map) : describeDisagreement(map);
}

/** Write a model's accuracy on the map's test nodes.
 * @param {GraphMap} map @param {MapSide} side */
export function scoreWords(map, side) {
  const accuracy = (100 * countRight(map, side, map.tested)) / map.tested.length;
  return `${fixed(accuracy, 1)}% right`;
}
