// Every run of the project, those that wait for a person first.

import { url } from "../lib/api.js";
import { fill, h, reconcile, refresh } from "../lib/dom.js";
import { ago, amount, cost, count, tokens } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { follow } from "../lib/stream.js";
import { badge, empty, look, mark, pageHead, problem, searchField } from "../lib/widgets.js";
import { standing } from "./run/types.js";
import { startDialog } from "./start.js";

/** @import { Row } from "./run/types.js" */

const page = 40;

/** @type {Record<string, string[]>} */
const groups = {
  "Waiting for you": ["paused", "interrupted"],
  Running: ["running"],
  Finished: ["completed", "cancelled"],
  "Cannot be read": ["unreadable"],
};

/** @param {import("../app.js").Visit} visit */
export async function show({ root, query, signal }) {
  let words = "";
  let limit = page;
  let listening = new AbortController();
  const sections = Object.entries(groups).map(([title, statuses]) => {
    const [total, list] = [h("span", { class: "tag" }), h("ul", { class: "runs card" })];
    return { statuses, total, list, element: h("section", { class: "group", hidden: true, "aria-label": title }, h("h2", {}, title, total), list) };
  });
  const nothing = h("div");
  const more = h("button", { type: "button", class: "button more", hidden: true, onclick: () => listen(words, limit + page) }, "Show older runs");
  const search = searchField("Filter runs", (typed) => listen(typed, page));
  const newRun = () => h("button", { type: "button", class: "button primary", onclick: () => startDialog() }, icon("plus"), "New run");
  fill(root, pageHead("Runs", "Each step is done by an agent, and then checked.", search, newRun()), sections.map((section) => section.element), nothing, more);

  /** @param {{runs: Row[], more: boolean}} found */
  function draw(found) {
    for (const { statuses, total, list, element } of sections) {
      const rows = found.runs.filter((row) => statuses.includes(row.status));
      element.hidden = rows.length === 0;
      total.textContent = `${rows.length}${found.more && statuses === groups.Finished ? "+" : ""}`;
      reconcile(list, rows, (row) => row.run, () => h("li"), (item, row) => refresh(item, row, () => drawRow(row)));
    }
    more.hidden = !found.more;
    nothing.hidden = found.runs.length > 0;
    search.hidden = found.runs.length === 0 && words === "" && search.value === "";
    const hint = ["Give a workflow a task, and follow each attempt here. Runs that you start with ", h("code", {}, "ralphflow start"), " show up too."];
    refresh(nothing, words, () => h("div", { class: "card" }, words ? empty("dash", "No run matches", "The filter looks at a run's id, workflow, status and the first line of its task.") : empty("play", "No runs yet", hint, newRun())));
    const waiting = sections[0].list.childElementCount;
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Runs · ralphflow`;
  }

  /** @type {(newWords: string, newLimit: number) => Promise<void>} */
  function watch(newWords, newLimit) {
    [words, limit] = [newWords, newLimit];
    listening.abort();
    listening = new AbortController();
    return follow(url`runs?words=${words}&limit=${limit}`, AbortSignal.any([signal, listening.signal]), draw);
  }

  /** @type {typeof watch} */
  const listen = (newWords, newLimit) => watch(newWords, newLimit).catch((error) => fill(root, problem(error)));

  if (query.has("start")) {
    history.replaceState(null, "", "#/runs"); // Going back to here must not ask again.
    startDialog(query.get("start") ?? "");
  }
  await watch(words, limit);
}

/** @param {Row} row */
function drawRow(row) {
  if (row.status === "unreadable") return h("div", { class: "card-body stack" }, h("code", {}, row.run), h("p", { class: "problem" }, row.title));
  const steps = h("span", { class: "progress", "aria-hidden": "true" }, row.progress.slice(0, 20).map((status) => h("i", { class: `${look(status).tone} ${status}` })));
  const priced = row.usage.known_cost_usd > 0;
  return h(
    "a",
    { class: "run", href: url`#/runs/${row.run}`, "data-key": row.run },
    mark(row.status),
    h(
      "span",
      { class: "run-name" },
      h("b", { class: "clip" }, row.title),
      h("small", { class: "clip" }, row.workflow, row.status !== "completed" && ` at ${row.step}`, " · ", count(row.attempts, "attempt"), " · ", row.run),
    ),
    h("span", { class: "run-status" }, badge(row.status, standing(row))),
    steps,
    h("span", { class: "run-cost number" }, priced ? cost(row.usage) : row.usage.calls > 0 && `${amount(tokens(row.usage))} tokens`),
    h("span", { class: "run-time number" }, ago(row.updated)),
  );
}
