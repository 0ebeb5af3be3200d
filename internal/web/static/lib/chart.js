// Two small charts. Their labels are HTML, so they stay legible at any width.

import { h, svg } from "./dom.js";

/** @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 2, 3, 4, 5, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

/**
 * @param {string} label
 * @param {number} top
 * @param {(value: number) => string} format
 * @param {string[]} across
 * @param {Element} plot
 */
const frame = (label, top, format, across, plot) =>
  h(
    "figure",
    { class: "chart", role: "img", "aria-label": label },
    h("div", { class: "chart-up" }, [top, top / 2, 0].map((value) => h("span", {}, format(value)))),
    h("div", { class: "chart-plot" }, plot),
    h("div", { class: "chart-across" }, across.map((text) => h("span", {}, text))),
  );

/**
 * A total that rises in steps.
 * @param {string} label
 * @param {[ms: number, value: number][]} points In order, and at least one.
 * @param {(value: number) => string} format
 */
export function risingChart(label, points, format) {
  const [[first]] = points;
  const [last, total] = points[points.length - 1];
  const top = roundUp(total);
  const line = `M0 100${points.map(([ms, value]) => `H${(100 * (ms - first)) / (last - first || 1)}V${100 - (100 * value) / top}`).join("")}H100`;
  const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("path", { class: "area", d: `${line}V100z` }), svg("path", { class: "line", d: line }));
  const style = /** @type {Intl.DateTimeFormatOptions} */ (last - first > 86_400_000 ? { dateStyle: "medium", timeStyle: "short" } : { timeStyle: "medium" });
  const across = [first, last].map((ms) => new Date(ms).toLocaleString(undefined, style));
  return frame(`${label}: ${format(total)} by ${across[1]}`, top, format, across, plot);
}

/**
 * The class that colours a series.
 * @param {number} index
 */
export const series = (index) => `series-${Math.min(index, 5)}`;

/**
 * @param {string} label
 * @param {{name: string, values: number[]}[]} bars Each has a value for each of `names`.
 * @param {string[]} names
 * @param {(value: number) => string} format
 */
export function stackedChart(label, bars, names, format) {
  const top = roundUp(Math.max(...bars.map((bar) => bar.values.reduce((a, b) => a + b, 0))));
  const columns = bars.map(({ name, values }) =>
    h(
      "div",
      { title: [name, ...values.flatMap((value, i) => (value > 0 ? `${names[i]}: ${format(value)}` : []))].join("\n") },
      values.map((value, i) => value > 0 && h("i", { class: series(i), style: { height: `${(100 * value) / top}%` } })),
    ),
  );
  const across = [0, Math.floor(bars.length / 2), bars.length - 1].map((i) => bars[i].name);
  return frame(label, top, format, across, h("div", { class: "bars" }, columns));
}
