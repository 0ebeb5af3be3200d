// What happened in one attempt.

import { get, url } from "../../lib/api.js";
import { h, prose, reconcile, refresh } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { inTurn, tabs } from "../../lib/tabs.js";
import { badge, look, mark, segments } from "../../lib/widgets.js";
import { artifactsPane } from "./artifacts.js";
import { changesPane } from "./changes.js";
import { transcriptPane } from "./transcript.js";

/** @import { Pane } from "../../lib/tabs.js" */
/** @import { AttemptDetail, Finding } from "./types.js" */
/** @typedef {AttemptDetail & {status: string}} Shown */

const latestMoves = 10;

/**
 * @param {string} id
 * @param {number} attempt
 */
export function attemptPane(id, attempt) {
  const parts = tabs(`Attempt ${attempt}`, {
    Summary: () => summaryPane(inTurn(transcriptPane(id, attempt, latestMoves))),
    Changes: () => scopedChanges(id),
    Transcript: () => transcriptPane(id, attempt),
    Artifacts() {
      const pane = artifactsPane(id);
      return { ...pane, update: (/** @type {Shown} */ shown) => pane.update(shown.to) };
    },
  });
  /** @type {AttemptDetail | undefined} */
  let detail;
  let seen = "";

  /** @param {{changed: number, status: string, activity: string}} now */
  async function update(now) {
    if (seen === JSON.stringify(now)) return;
    if (!detail || detail.entry.changed < now.changed) detail = /** @type {AttemptDetail} */ (await get(url`runs/${id}/attempts/${attempt}`));
    seen = JSON.stringify(now);
    parts.update({ ...detail, status: now.status });
  }

  const pane = inTurn({ element: parts.element, update });
  pane.element.classList.add("attempt-body");
  // Changes keeps the range that it opens with, so it must not open on an attempt that has since reached its gate.
  return { ...pane, choose: (/** @type {string} */ title) => pane.caughtUp().then(() => parts.choose(title)) };
}

/**
 * @param {Pane<unknown>} moves Shows while the attempt is at work.
 * @returns {Pane<Shown>}
 */
function summaryPane(moves) {
  const [verdict, list, foot] = [h("div"), h("div", { class: "findings" }), h("p", { class: "muted" })];
  /** @param {Shown} shown */
  function update({ findings, omitted, models, status }) {
    const last = findings.findLast((finding) => finding.kind === "verdict");
    const others = findings.map((finding, i) => ({ ...finding, key: omitted + i })).filter((_, i) => findings[i] !== last);
    verdict.hidden = !last;
    refresh(verdict, [last, others.length], () => last && drawVerdict(last, others));
    reconcile(list, others, (finding) => finding.key, drawFinding);
    const waiting = status === "running" ? "At work." : "Nothing was recorded.";
    const notes = [findings.length === 0 && waiting, omitted > 0 && `${count(omitted, "earlier result")} left out; ralphflow logs has all.`, models.length > 0 && `Models: ${models.join(", ")}`];
    foot.textContent = notes.filter(Boolean).join(" ");
    foot.hidden = foot.textContent === "";
    list.hidden = others.length === 0;
    moves.element.hidden = status !== "running";
    if (status === "running") moves.update(null);
  }
  return { element: h("div", { class: "summary" }, verdict, list, moves.element, foot), update };
}

/** @type {(verdict: Finding, others: Finding[]) => HTMLElement} */
function drawVerdict({ outcome = "", text }, others) {
  const title = { passed: "Passed its checks", unverified: "Passed unverified: nothing checks this step", failed: "Failed" }[outcome] ?? outcome.replaceAll("_", " ");
  // A pass rests on the votes and commands below, and needs no second telling.
  const repeats = outcome === "passed" && others.some((finding) => finding.kind === "vote");
  return h("div", { class: `verdict ${look(outcome).tone}` }, h("h3", {}, icon(look(outcome).name), title), text && !repeats && h("pre", { tabindex: 0 }, text));
}

/** @param {Finding} finding */
function drawFinding({ kind, title, outcome = "", note, criterion, text, markdown }) {
  if (kind === "command") {
    const head = h("summary", {}, mark(outcome), h("code", { class: "clip", title }, title), h("small", {}, note));
    return h("details", { class: "finding", open: outcome === "failed" }, head, h("pre", { class: "output", tabindex: 0 }, h("span", { class: "muted" }, `$ ${title}\n`), text || "(no output)"));
  }
  const judges = kind === "vote" || kind === "verdict";
  const sign = judges ? mark(outcome) : icon(kind === "agent" ? "chat" : kind === "person" ? "person" : "arrow");
  return h(
    "section",
    { class: "finding" },
    h("header", {}, sign, h("h3", {}, kind === "verdict" ? "An earlier verdict" : title), h("small", { class: "clip" }, note), judges && badge(outcome)),
    criterion && h("p", { class: "criterion" }, criterion),
    markdown && prose(markdown),
    text && h("p", { class: "plain" }, text),
  );
}

/**
 * Where earlier attempts left work that had not passed, the checks and the gate are about all of it.
 * @param {string} id
 * @returns {Pane<Shown>}
 */
function scopedChanges(id) {
  const [scopes, pane] = [h("div"), inTurn(changesPane(id))];
  let scope = "";
  /** @type {Shown} */
  let last;
  /** @param {Shown} shown */
  function update(shown) {
    scope ||= shown.status === "paused" ? "step" : "attempt";
    scopes.hidden = shown.base === shown.from;
    last = shown;
    refresh(scopes, scope, () => segments("Changes of", [["attempt", "This attempt"], ["step", "All of the step"]], scope, choose));
    pane.update({ from: scope === "step" ? shown.base : shown.from, to: shown.to });
  }
  /** @param {string} chosen */
  function choose(chosen) {
    scope = chosen;
    update(last);
  }
  return { element: h("div", { class: "stack" }, scopes, pane.element), update };
}
