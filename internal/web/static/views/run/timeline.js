// A run's attempts and what happened between them, newest first. One attempt is open.

import { get, url } from "../../lib/api.js";
import { h, reconcile, refresh } from "../../lib/dom.js";
import { ago, amount, cost, duration, stopwatch, tokens } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { badge, mark, toast } from "../../lib/widgets.js";
import { attemptPane } from "./attempt.js";
import { standing } from "./types.js";

/** @import { Entry, Overview, TimelinePart } from "./types.js" */

/** @type {Record<string, import("../../lib/icons.js").IconName>} */
const asideIcons = { workflow_resumed: "person", steer: "chat", rewind: "rewind", step_reset: "reset", committed: "branch", workflow_end: "check", workflow_cancelled: "stop" };

/** While the list follows a live run, it drops what is further back than this. */
const mostKept = 150;

/**
 * @param {string} id
 * @param {number} first The attempt to open, or 0 to follow the run.
 */
export function timelinePane(id, first) {
  /** @type {Map<number, Entry>} */
  const entries = new Map();
  /** @type {Overview} */
  let run;
  /** The entries from `oldest` on have no gap, and `earlier` come before them. */
  let [oldest, earlier] = [0, 0];
  /** Once a person has opened or touched an attempt, the run no longer chooses. */
  let pinned = first > 0;
  /** @type {{attempt: number, pane: ReturnType<typeof attemptPane>} | undefined} */
  let open;

  const pin = () => {
    pinned = true;
    draw();
  };
  const list = h("ol", { class: "timeline" });
  const more = h("button", { type: "button", class: "button more", hidden: true, onclick: () => loadEarlier().catch((error) => toast(error.message)) });
  const resume = h("button", { type: "button", class: "button follow", hidden: true, onclick: unpin }, icon("play"), "Follow the run");

  function unpin() {
    pinned = false;
    draw();
  }

  /** @param {TimelinePart} part */
  function take(part) {
    if (part.earlier !== undefined) {
      for (const [seq, entry] of entries) if (entry.attempt !== open?.attempt || !entry.attempt) entries.delete(seq);
      [oldest, earlier] = [part.entries[0]?.seq ?? 0, part.earlier];
    }
    for (const entry of part.entries) entries.set(entry.seq, entry);
  }

  async function loadEarlier() {
    pinned = true;
    /** @type {Required<TimelinePart>} */
    const part = await get(url`runs/${id}/timeline?before=${oldest}`);
    [oldest, earlier] = [part.entries[0]?.seq ?? 0, part.earlier];
    take({ entries: part.entries });
    draw();
  }

  /** @param {number} attempt */
  const entryOf = (attempt) => [...entries.values()].find((entry) => entry.attempt === attempt);

  /** @param {number} attempt 0 closes the one that is open. */
  function choose(attempt) {
    if (open?.attempt === attempt) return;
    open?.pane.element.remove();
    open = attempt > 0 ? { attempt, pane: attemptPane(id, attempt) } : undefined;
    for (const touch of ["click", "keydown"]) open?.pane.element.addEventListener(touch, pin);
  }

  /** @type {(attempt: number, tab?: string) => Promise<void>} */
  async function reveal(attempt, tab) {
    try {
      if (!entryOf(attempt)) take({ entries: [(await get(url`runs/${id}/attempts/${attempt}`)).entry] });
    } catch (error) {
      return toast(/** @type {Error} */ (error).message);
    }
    choose(attempt);
    if (tab) open?.pane.choose(tab);
    pin();
    const head = /** @type {HTMLElement | null} */ (list.querySelector(`[data-key="attempt:${attempt}"]`));
    head?.focus({ preventScroll: true });
    head?.scrollIntoView({ block: head.getBoundingClientRect().top > innerHeight * 0.7 ? "start" : "nearest" });
  }

  /** @param {number} attempt */
  function toggle(attempt) {
    choose(open?.attempt === attempt ? 0 : attempt);
    pin();
  }

  /** @param {Entry[]} sorted Newest first. */
  function followRun(sorted) {
    for (const dropped of sorted.splice(mostKept)) {
      entries.delete(dropped.seq);
      if (dropped.seq >= oldest) earlier++;
    }
    if (sorted.length === mostKept) oldest = Math.max(oldest, sorted[mostKept - 1].seq);
    const newest = sorted.find((entry) => entry.attempt && run.active[entry.attempt]) ?? sorted.find((entry) => entry.attempt);
    choose(run.stop && entryOf(run.focus) ? run.focus : (newest?.attempt ?? 0));
  }

  function draw() {
    const sorted = [...entries.values()].sort((a, b) => b.seq - a.seq);
    if (!pinned) followRun(sorted);
    reconcile(list, sorted, (entry) => entry.seq, () => h("li", {}, h("div")), drawItem);
    more.hidden = earlier === 0;
    more.textContent = `Show earlier (${earlier.toLocaleString("en")})`;
    resume.hidden = !pinned || run.status !== "running";
  }

  /** @type {(item: HTMLElement, entry: Entry) => void} */
  function drawItem(item, entry) {
    const [head] = item.children;
    const { attempt } = entry;
    if (!attempt) return refresh(head, entry, () => drawAside(entry));
    const expanded = open?.attempt === attempt;
    const status = run.active[attempt] ?? entry.outcome ?? "stopped";
    const inFocus = attempt === run.focus && attempt in run.active;
    const label = inFocus ? standing(run) : status;
    const text = (inFocus && run.activity) || entry.text;
    refresh(head, [entry, status, label, text, expanded], () =>
      h("button", { type: "button", class: "attempt", "data-key": `attempt:${attempt}`, "aria-expanded": String(expanded), onclick: () => toggle(attempt) }, drawAttempt(entry, status, label, text)),
    );
    if (!open || !expanded) return;
    if (open.pane.element.parentNode !== item) item.append(open.pane.element);
    open.pane.update({ changed: entry.changed, status, activity: run.activity });
  }

  /** @param {Overview} now */
  function update(now) {
    const opening = !run && first > 0;
    run = now;
    draw();
    if (opening) reveal(first);
  }

  return { element: h("div", {}, resume, list, more), update, take, reveal, unpin };
}

/** @type {(entry: Entry, status: string, label: string, text?: string) => import("../../lib/dom.js").Child} */
function drawAttempt(entry, status, label, text) {
  const { usage } = entry;
  const began = Date.parse(entry.began);
  return [
    mark(status),
    h("span", { class: "attempt-name" }, h("span", { class: "clip" }, h("b", {}, entry.title), h("small", {}, ` attempt ${entry.number}`)), h("small", { class: "clip" }, text)),
    h("small", { class: "attempt-cost number" }, usage && [usage.known_cost_usd > 0 ? cost(usage) : `${amount(tokens(usage))} tokens`, " · "], status === "running" ? stopwatch(began) : duration(Date.parse(entry.ended) - began)),
    badge(status, label.replaceAll("_", " ")),
    icon("chevron"),
  ];
}

/** @param {Entry} entry */
const drawAside = (entry) => h("div", { class: "aside" }, icon(asideIcons[entry.kind ?? ""] ?? "alert"), h("p", {}, h("b", {}, entry.title), " ", entry.text), ago(entry.began));
