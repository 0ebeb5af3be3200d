import { h } from "./dom.js";

/** @typedef {{calls: number, input_tokens: number, cached_tokens: number, output_tokens: number, known_cost_usd: number, unpriced_calls: number}} Usage */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

/** @param {number} n */
export const amount = (n) => compact.format(n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} usd */
export const dollars = (usd) => `$${usd > 0 && usd < 0.1 ? Number(usd.toPrecision(2)) : usd.toFixed(2)}`;

/**
 * A cost that is partly unknown is never shown as the whole.
 * @param {Usage} usage
 */
export function cost({ known_cost_usd, unpriced_calls }) {
  if (unpriced_calls === 0) return dollars(known_cost_usd);
  return known_cost_usd > 0 ? `≥ ${dollars(known_cost_usd)}` : "unknown";
}

/** @param {Usage} usage */
export const tokens = (usage) => usage.input_tokens + usage.output_tokens;

/** @param {number} ms */
export function duration(ms) {
  const s = Math.round(ms / 1000);
  if (ms < 950) return `${(Math.max(ms, 0) / 1000).toFixed(1)}s`;
  if (s < 60) return `${s}s`;
  return s < 3600 ? `${Math.floor(s / 60)}m ${s % 60}s` : `${Math.floor(s / 3600)}h ${Math.floor((s % 3600) / 60)}m`;
}

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1000 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1000).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {string} time */
function since(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  return minutes < 24 * 60 ? relative.format(-Math.floor(minutes / 60), "hour") : relative.format(-Math.floor(minutes / 24 / 60), "day");
}

/**
 * How long ago, kept up to date.
 * @param {string} time
 */
export const ago = (time) => h("time", { datetime: time, title: new Date(time).toLocaleString() }, since(time));

/**
 * A length of time that goes on growing.
 * @param {number} origin When it was nothing, in milliseconds.
 */
export const stopwatch = (origin) => h("span", { "data-origin": origin }, duration(Date.now() - origin));

setInterval(() => {
  /** @type {(element: Element, text: string) => void} */
  const set = (element, text) => {
    if (element.textContent !== text) element.textContent = text;
  };
  for (const time of document.querySelectorAll("time")) set(time, since(time.dateTime));
  for (const watch of document.querySelectorAll("[data-origin]")) set(watch, duration(Date.now() - Number(watch.getAttribute("data-origin"))));
}, 1000);
