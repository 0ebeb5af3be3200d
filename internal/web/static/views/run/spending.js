// A run's tokens and cost, over time and by model.

import { risingChart } from "../../lib/chart.js";
import { h, refresh } from "../../lib/dom.js";
import { amount, cost, dollars } from "../../lib/format.js";
import { empty, table } from "../../lib/widgets.js";

/** @import { Usage } from "../../lib/format.js" */
/** @import { Overview } from "./types.js" */

export const usageHeads = ["Cost", "Calls", "Input", "Cached", "Output"];

/** @param {Usage} usage */
export const usageCells = (usage) => [cost(usage), usage.calls, amount(usage.input_tokens), amount(usage.cached_tokens), amount(usage.output_tokens)];

/** @param {Usage} usage */
export const priceHint = (usage) =>
  usage.unpriced_calls > 0 && h("p", { class: "muted" }, "A cost is unknown where the model had no price, or its server counted no tokens. Add prices to the config for later calls.");

/** @returns {import("../../lib/tabs.js").Pane<Overview>} */
export function spendingPane() {
  const element = h("div", { class: "stack" });
  return { element, update: (run) => refresh(element, run.usage, () => draw(run)) };
}

/** @param {Overview} run */
function draw(run) {
  if (run.spent.length === 0) return empty("chart", "No model calls", "Tokens and cost show here as the run uses them.");
  /** @type {(label: string, of: "tokens" | "cost", format: (value: number) => string) => HTMLElement[]} */
  const chart = (label, of, format) => [
    h("h3", {}, label),
    risingChart(label, [[Date.parse(run.began), 0], ...run.spent.map((point) => /** @type {[number, number]} */ ([Date.parse(point.time), point[of]]))], format),
  ];
  const rows = Object.entries(run.by_model).map(([model, usage]) => [model, ...usageCells(usage)]);
  return [run.usage.known_cost_usd > 0 && chart("Cost over time", "cost", dollars), chart("Tokens over time", "tokens", amount), table("By model", ["Model", ...usageHeads], rows), priceHint(run.usage)];
}
