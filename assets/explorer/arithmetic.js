// The model's equations with one link's real numbers.
/** @import { Link } from "./links.js" */
/** @import { Side } from "./neighbourhood.js" */
import { logitsOf, mean } from "./links.js";
import { fixed } from "./words.js";

const short = (/** @type {number} */ x) => `${Number(x.toPrecision(4))}`.replaceAll("-", "−");
const plus = (/** @type {number} */ x) => `${x < 0 ? "−" : "+"} ${short(Math.abs(x))}`;

/** One head's steps, and then perhaps the mean over heads. A line's `result` is a number that the picture shows.
 * @param {Side} side @param {Link} link @param {number | null} head
 * @returns {{ text: string, result?: string }[]} */
export function workings({ layer, into }, link, head) {
  const [{ scores, repeats, alphas }, { formulas, fE, heads }, h] = [link, layer, (head ?? 1) - 1];
  if (!scores || !formulas) return [];
  const [[equation, substituted, logit], e] = [formulas, scores.e[h]];
  const numbers = substituted.replace(/\$(\w+)/g, (found, term) =>
    scores.terms[term] ? short(scores.terms[term][h]) : found,
  );
  const known = numbers && !numbers.includes("$");
  /** @type {ReturnType<typeof workings>} */
  const lines = [
    { text: `e_ij = ${equation}` },
    { text: `${known ? `= ${numbers.replace("+ −", "− ")} ` : ""}= ${short(e)}` },
  ];
  if (repeats) {
    const { peaks, expSums } = into(link.target);
    const shift = Math.abs(peaks[h]) > 20 ? peaks[h] : 0; // only where exp needs it
    const [above, below] = [repeats * Math.exp(e - shift), expSums[h] * Math.exp(peaks[h] - shift)];
    const [less, count] = [shift ? ` ${plus(-shift)}` : "", repeats > 1 ? `${repeats} ` : ""];
    const softmax = `α_ij = ${count}exp(e_ij${less}) / Σ_k exp(e_ik${less}) = ${short(above)} / ${short(below)} =`;
    const text = Math.abs(above / below - alphas[h]) < 5e-4 ? softmax : "α_ij, as recorded, is no softmax of e:";
    if (head || heads === 1) lines.push({ text, result: fixed(link.alpha, 3) });
    else {
      lines.push({ text: `${text} ${fixed(alphas[h], 3)}` });
      lines.push({
        text: `mean = (${alphas.map((x) => fixed(x, 3)).join(" + ")}) / ${heads} =`,
        result: fixed(link.alpha, 3),
      });
    }
  } else lines.push({ text: "A non-edge has no α." });
  const logits = logitsOf(layer, scores);
  lines.push({ text: `φ_ij = σ(mean of ${logit}) = σ(${short(mean(logits))}) =`, result: fixed(link.phi, 2) });
  if (fE) lines.push({ text: `f_e(x) = ${short(fE[2])} ELU(${short(fE[0])} x ${plus(fE[1])}) ${plus(fE[3])}` });
  return lines;
}
