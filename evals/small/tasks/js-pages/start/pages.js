/** @param {string} text */
export function parse(text) {
  return text.split(",").map(Number);
}
