// Numbers and phrases as they stand in a sentence.

/** Write a whole number with commas between its thousands.
 * @param {number} count */
export function whole(count) {
  return `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Write a count with its noun, as in "2 nodes".
 * @param {number} count @param {string} noun */
export function counted(count, noun) {
  return count === 1 ? `1 ${noun}` : `${whole(count)} ${noun}s`;
}

/** Write a number with so many decimals and a true minus. A dash stands for no number.
 * @param {number} value @param {number} digits */
export function fixed(value, digits) {
  if (Number.isNaN(value)) return "–";
  const withoutMinusZero = value.toFixed(digits).replace(/^-(?=[0.]*$)/, "");
  return withoutMinusZero.replace("-", "−");
}

/** Write a number with its sign, even if that is a plus. Zero has none.
 * @param {number} value @param {number} digits */
export function signed(value, digits) {
  const text = fixed(value, digits);
  return Number(text) > 0 ? `+${text}` : text;
}

/** Write a ratio, as in "1.25×".
 * @param {number} ratio */
export function times(ratio) {
  return Number.isNaN(ratio) ? "–" : `${fixed(ratio, 2)}×`;
}

/** Write a share in whole percent.
 * @param {number} share */
export function percent(share) {
  return `${fixed(100 * share, 0)}%`;
}

/** Put a user's name for something on one line, short enough for a sentence.
 * @param {string} name */
export function clipped(name, most = 40) {
  const letters = [...name.replace(/[\r\n]+/g, " ")];
  if (letters.length <= most) return letters.join("");
  return `${letters.slice(0, most - 1).join("")}…`;
}

/** Start a word with a capital.
 * @param {string} word */
export function capital(word) {
  return word[0].toUpperCase() + word.slice(1);
}

/** Return whether a text has any letter, as a name does and a number does not.
 * @param {string} text */
export function hasLetters(text) {
  return /\p{L}/u.test(text);
}

/** Keep the phrases that apply, from a list in which the others are false or empty.
 * @param {unknown[]} phrases @returns {string[]} */
export function applying(phrases) {
  return /** @type {string[]} */ (phrases.filter(Boolean));
}
