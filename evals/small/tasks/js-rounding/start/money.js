/** @param {number} amount */
export function round(amount) {
  return Math.round(amount);
}
