/** @param {string} text */
export function parse(text) {
  const pages = new Set();
  for (const part of text.split(",")) {
    const [first, last = first] = part.split("-").map(Number);
    if (last < first) throw new RangeError(`${part} runs backwards`);
    for (let page = first; page <= last; page++) pages.add(page);
  }
  return [...pages].sort((a, b) => a - b);
}
