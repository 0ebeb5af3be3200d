/**
 * @param {number[]} values
 * @param {number} count
 */
export function highest(values, count) {
  return [...values].sort((a, b) => b - a).slice(0, count);
}
