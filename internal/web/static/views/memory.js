// The lessons that runs are reminded of, with their evidence.

import { get, url } from "../lib/api.js";
import { fill, h, prose } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { badge, empty, mark, pageHead, problem, searchField } from "../lib/widgets.js";

/**
 * @typedef {{key: string, title: string, body: string, tags?: string[], standing: string, shown: number, helped: number,
 *   evidence?: {run: string, step: string, attempt: number}[]}} Note
 * @typedef {{off: boolean, notes: Note[], more: number, problems: string[]}} NotesFound
 */

/** @type {Record<string, string>} */
const meanings = {
  verified: "A run in this clone learned this, word for word.",
  reported: "It names evidence, but came from another clone or has been edited.",
  unverified: "A person or a host wrote this.",
};

/** @param {import("../app.js").Visit} visit */
export async function show({ root, signal }) {
  const body = h("div", { class: "stack" });
  let asked = "";
  /** @type {(words: string, limit?: number) => Promise<void>} */
  async function load(words, limit = 0) {
    asked = words;
    /** @type {NotesFound} */
    const found = await get(url`memory?words=${words}&limit=${limit}`, signal);
    if (asked !== words) return;
    const onclick = () => load(words, 2 * found.notes.length).catch(fail);
    search.hidden = found.notes.length === 0 && search.value === "";
    fill(
      body,
      found.problems.map((text) => h("p", { class: "problem" }, `Left out ${text}`)),
      found.notes.length > 0 ? h("div", { class: "notes" }, found.notes.map(drawNote)) : h("div", { class: "card" }, nothing(found, words)),
      found.more > 0 && h("button", { type: "button", class: "button more", "data-key": "more", onclick }, `Show more (${found.more})`),
    );
  }
  const fail = (/** @type {unknown} */ error) => fill(body, problem(error));
  const search = searchField("Search the lessons", (words) => load(words).catch(fail));
  fill(root, pageHead("Memory", "When a step fails its checks and later passes them, the lesson is kept for later work.", search), body);
  await load("");
}

/** @type {(found: NotesFound, words: string) => HTMLElement} */
function nothing(found, words) {
  if (found.off) return empty("book", "Memory is off", ["To use it, remove ", h("code", {}, "memory: off"), " from the config."]);
  if (words) return empty("dash", "No lesson matches", "Try other words, a tag or the start of a key.");
  return empty("book", "No lessons yet", ["A step that fails and later passes leaves one, as does ", h("code", {}, 'ralphflow memory add "your note"'), "."]);
}

/** @param {Note} note */
function drawNote(note) {
  const evidence = (note.evidence ?? []).map(({ run, step, attempt }) =>
    h("li", {}, mark("passed"), h("a", { href: url`#/runs/${run}?attempt=${attempt}` }, `${step} passed in run ${run}`)),
  );
  const record = note.shown > 0 ? `Shown to ${count(note.shown, "attempt")}, of which ${note.helped} passed` : "Not recalled yet";
  return h(
    "article",
    { class: "card lesson" },
    h("header", {}, h("h2", {}, note.title), h("span", { title: meanings[note.standing] }, badge(note.standing === "verified" ? "verified" : "", note.standing))),
    note.body && prose(note.body),
    evidence.length > 0 && h("ul", { "aria-label": "Evidence" }, evidence),
    h("footer", { class: "row muted" }, h("small", {}, record), (note.tags ?? []).map((tag) => h("span", { class: "tag" }, tag)), h("code", { class: "clip" }, note.key)),
  );
}
