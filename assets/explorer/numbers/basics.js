// Arithmetic on lists.
/** @import { Numbers } from "../types.js" */

/** Add up the values.
 * @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Return the mean, which for no values is NaN.
 * @param {number[]} values */
export function mean(values) {
  return sum(values) / values.length;
}

/** Return the largest value. Unlike Math.max, it takes a list of any length.
 * @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), -Infinity);
}

/** Return the smallest value of a list of any length.
 * @param {number[]} values */
export function smallest(values) {
  return values.reduce((least, value) => Math.min(least, value), Infinity);
}

/** Limit a value to a range.
 * @param {number} value @param {number} low @param {number} high */
export function clip(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Return the numbers from 1 to `count`.
 * @param {number} count */
export function upTo(count) {
  return Array.from({ length: count }, (_, place) => place + 1);
}

/** Return one row of a flat table.
 * @param {Numbers} values @param {number} row @param {number} width @returns {number[]} */
export function rowIn(values, row, width) {
  const cells = new Array(width);
  for (let column = 0; column < width; column++) {
    cells[column] = Number(values[row * width + column]); // JSON brings NaN as text
  }
  return cells;
}
