/**
 * @param {number[]} values
 * @param {number} count
 */
export function highest(values, count) {
  return values.sort().reverse().slice(0, count);
}
