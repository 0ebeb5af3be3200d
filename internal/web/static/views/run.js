// One run, live.

import { url } from "../lib/api.js";
import { fill, h, refresh, rememberFocus } from "../lib/dom.js";
import { ago, amount, cost, count, duration, stopwatch, tokens } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { follow } from "../lib/stream.js";
import { inTurn, tabs } from "../lib/tabs.js";
import { badge, figures } from "../lib/widgets.js";
import { clusterNote, commandButtons, stopNotice } from "./run/actions.js";
import { artifactsPane } from "./run/artifacts.js";
import { changesPane } from "./run/changes.js";
import { mapPane } from "./run/map.js";
import { spendingPane } from "./run/spending.js";
import { timelinePane } from "./run/timeline.js";
import { standing } from "./run/types.js";

/** @import { Overview, TimelinePart } from "./run/types.js" */

/** @param {import("../app.js").Visit} visit */
export async function show({ root, path: [id], query, signal }) {
  /** @type {Overview} */
  let run;
  const [title, commands, notice, numbers] = [h("div", { class: "run-title" }), h("div", { class: "row run-commands" }), h("div"), h("div")];
  const [task, elsewhere] = [h("div"), h("div")];
  const announcer = h("p", { class: "unseen", role: "status" });
  const timeline = timelinePane(id, Number(query.get("attempt")));
  const details = tabs("The run", {
    Attempts: () => timeline,
    Changes() {
      const pane = changesPane(id);
      return { ...pane, update: (/** @type {Overview} */ now) => pane.update({ from: now.origin, to: now.tree }) };
    },
    Artifacts() {
      const pane = artifactsPane(id);
      return { ...pane, update: () => pane.update("") };
    },
    Usage: spendingPane,
  });
  details.element.classList.add("card");

  /** @type {(attempt: number, tab?: string) => void} */
  function reveal(attempt, tab) {
    details.choose("Attempts");
    timeline.reveal(attempt, tab);
  }
  const map = inTurn(mapPane(id, reveal));

  /** @param {{run: Overview, timeline: TimelinePart}} update */
  function draw(update) {
    if (!run) fill(root, h("div", { class: "page-head" }, title, commands), task, elsewhere, notice, numbers, h("div", { class: "run-body" }, map.element, details.element), announcer);
    if (run?.stop && !update.run.stop) timeline.unpin();
    run = update.run;
    document.title = `${run.stop ? "● " : ""}${run.title} · ralphflow`;
    refresh(title, [run.status, standing(run)], () => heading(run));
    task.hidden = run.task.trim() === "" || run.task.trim() === run.title;
    refresh(task, run.task, () => h("details", { class: "task" }, h("summary", {}, "The whole task"), h("pre", { class: "output", tabindex: 0 }, run.task)));
    const finished = run.status === "completed" || run.status === "cancelled";
    // A button that has done its work goes, which may be after its dialog has closed.
    const refocus = [commands, notice].some((part) => part.contains(document.activeElement)) ? rememberFocus() : undefined;
    commands.hidden = finished || Boolean(run.cluster);
    refresh(commands, commands.hidden, () => !commands.hidden && commandButtons(() => run));
    elsewhere.hidden = finished || !run.cluster;
    refresh(elsewhere, elsewhere.hidden, () => !elsewhere.hidden && clusterNote(run.run));
    notice.hidden = !run.stop;
    refresh(notice, run.stop, () => run.stop && stopNotice(run, run.stop, reveal));
    refocus?.();
    refresh(numbers, [run.status, run.updated, run.usage], () => totals(run));
    refresh(announcer, [run.status, run.step], () => `The run is ${run.status}${finished ? "" : ` at ${run.step}`}.`);
    timeline.take(update.timeline);
    map.update(run);
    details.update(run);
  }

  await follow(url`runs/${id}`, signal, draw);
}

/** @param {Overview} run */
const heading = (run) => [
  h("p", { class: "crumbs" }, h("a", { href: "#/runs", "data-key": "runs" }, "Runs"), icon("chevron"), h("code", {}, run.run)),
  h("h1", {}, run.title),
  h("p", { class: "row muted" }, badge(run.status, standing(run)), h("span", {}, run.workflow, " · started ", ago(run.began)), run.worktree && h("span", { class: "where" }, icon("branch"), h("code", {}, run.worktree))),
];

/** @param {Overview} run */
function totals(run) {
  const { usage } = run;
  const running = run.status === "running";
  const passed = run.progress.filter((status) => status === "passed" || status === "unverified").length;
  const unverified = Object.values(run.steps).filter((step) => step.status === "unverified").length;
  return figures([
    ["Steps passed", `${passed} of ${run.progress.length}`, [count(run.attempts, "attempt"), unverified > 0 && `, ${unverified} unverified`]],
    ["Time at work", running ? stopwatch(Date.parse(run.updated) - run.elapsed_ms) : duration(run.elapsed_ms)],
    ["Tokens", amount(tokens(usage)), usage.cached_tokens > 0 && `${Math.round((100 * usage.cached_tokens) / usage.input_tokens)}% of input cached`],
    ["Cost", cost(usage), count(usage.calls, "call")],
  ]);
}
