// What the project's runs have cost, and how often their steps pass.

import { get, url } from "../lib/api.js";
import { series, stackedChart } from "../lib/chart.js";
import { fill, h } from "../lib/dom.js";
import { amount, cost, count, dollars, tokens } from "../lib/format.js";
import { card, empty, figures, pageHead, problem, segments, table } from "../lib/widgets.js";
import { priceHint, usageCells, usageHeads } from "./run/spending.js";

/** @import { Usage } from "../lib/format.js" */
/**
 * @typedef {Usage & {day: string, model: string}} Use
 * @typedef {Usage & {name: string, judged: number, passed_first_time: number, rejected: number, unverified: number, attempts: number}} StepResult
 * @typedef {{days: string[], uses: Use[], total: Usage, steps: StepResult[]}} Report
 */

/** @type {[number, string][]} */
const periods = [[7, "7 days"], [30, "30 days"], [90, "90 days"], [365, "Year"]];

/** @param {import("../app.js").Visit} visit */
export async function show({ root, signal }) {
  const [choice, body] = [h("div"), h("div", { class: "stack" })];
  let asked = 0;
  /** @param {number} days */
  async function load(days) {
    asked = days;
    fill(choice, segments("Period", periods, days, (chosen) => load(chosen).catch((error) => fill(body, problem(error)))));
    const report = await get(url`usage?days=${days}`, signal);
    if (asked === days) fill(body, draw(report));
  }
  fill(root, pageHead("Usage", "This project's runs. Costs are estimates, from tokens and list prices.", choice), body);
  await load(30);
}

/** @param {Usage[]} all */
function sum(all) {
  const total = { calls: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0, known_cost_usd: 0, unpriced_calls: 0 };
  for (const key of /** @type {(keyof Usage)[]} */ (Object.keys(total))) total[key] = all.reduce((n, usage) => n + usage[key], 0);
  return total;
}

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : "–");

/** @param {Report} report */
function draw({ days, uses, total, steps }) {
  if (uses.length === 0 && steps.length === 0) {
    return h("div", { class: "card" }, empty("chart", "Nothing in this period", "Cost by day and model, and how often each step passes, show here once a run has done some work.", h("a", { class: "button", href: "#/runs?start" }, "Start a run")));
  }
  const judged = steps.reduce((n, step) => n + step.judged, 0);
  const firstTime = steps.reduce((n, step) => n + step.passed_first_time, 0);
  return [
    figures([
      ["Cost", cost(total)],
      ["Tokens", amount(tokens(total)), total.cached_tokens > 0 && `${percent(total.cached_tokens, total.input_tokens)} of input cached`],
      ["Model calls", total.calls.toLocaleString("en")],
      ["Passed first time", percent(firstTime, judged), `of ${count(judged, "step")}`],
    ]),
    uses.length > 0 && drawCalls(days, uses, total),
    steps.length > 0 && card("Pass rate by step", table("Steps", ["Step", "Passed first time", "Rejected", "Unverified", "Attempts", "Cost"], steps.map(stepCells))),
  ];
}

/** @type {(days: string[], uses: Use[], total: Usage) => HTMLElement[]} */
function drawCalls(days, uses, total) {
  const priced = total.known_cost_usd > 0;
  const measure = priced ? (/** @type {Usage} */ usage) => usage.known_cost_usd : tokens;
  const models = [...new Set(uses.map((use) => use.model))]
    .map((name) => ({ name, usage: sum(uses.filter((use) => use.model === name)) }))
    .sort((a, b) => measure(b.usage) - measure(a.usage));
  const label = (/** @type {string} */ day) => new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
  const onDay = (/** @type {string} */ day) => uses.filter((use) => use.day === day);
  const bars = days.map((day) => ({ name: label(day), values: models.map(({ name }) => measure(sum(onDay(day).filter((use) => use.model === name)))) }));
  const title = priced ? "Cost by day" : "Tokens by day";
  const chart = stackedChart(title, bars, models.map(({ name }) => name), priced ? dollars : amount);
  const dayRows = days.filter((day) => onDay(day).length > 0).map((day) => [label(day), ...usageCells(sum(onDay(day)))]);
  const asTable = h("details", { class: "task" }, h("summary", {}, "As a table"), table("Days", ["Day", ...usageHeads], dayRows.reverse()));
  const modelRows = models.map(({ name, usage }, i) => [[h("i", { class: `swatch ${series(i)}` }), name], ...usageCells(usage)]);
  return [card(title, h("div", { class: "card-body stack" }, chart, priceHint(total), asTable)), card("By model", table("Models", ["Model", ...usageHeads], modelRows))];
}

/** @param {StepResult} step */
function stepCells(step) {
  const rate = percent(step.passed_first_time, step.judged);
  const meter = h("span", { class: "meter" }, h("i", { style: { width: rate } }));
  const passed = step.judged > 0 ? h("span", { class: "rate" }, h("small", { class: "muted" }, `${step.passed_first_time} of ${step.judged}`), meter, h("span", {}, rate)) : "–";
  return [step.name, passed, step.rejected, step.unverified, step.attempts, cost(step)];
}
