/** @param {string} text */
export function shout(text) {
  return text.toUpperCase();
}

/** @param {string} text */
export function capitalize(text) {
  return text.slice(0, 1).toUpperCase() + text.slice(1).toLowerCase();
}
