// The difference between two checkpoints. A file's lines are fetched when it comes into view, a page at a time.

import { get, url } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { empty, problem } from "../../lib/widgets.js";

/**
 * @typedef {[kind: string, text: string]} Span
 * @typedef {{sign: string, old?: number, new?: number, spans: Span[]}} Line
 * @typedef {{from: string, to: string}} Range
 */

/** @type {Record<string, [tone: string, word: string]>} */
const statuses = { A: ["good", "added"], M: ["wait", "modified"], D: ["bad", "deleted"], T: ["wait", "changed in type"] };

/** With more files than this, only the first are open to begin with. */
const mostOpen = 20;

/** @param {Span[]} spans */
export const coloured = (spans) => spans.map(([kind, text]) => (kind ? h("span", { class: kind }, text) : text));

/**
 * @param {string} id
 * @returns {import("../../lib/tabs.js").Pane<Range>}
 */
export function changesPane(id) {
  const [newer, files] = [h("div", { hidden: true }), h("div", { class: "files" })];
  let shown = "";
  let hasFiles = false;

  /** @param {Range} range */
  async function load(range) {
    /** @type {{files: {status: string, path: string, query: string}[], more: number}} */
    const found = await get(url`runs/${id}/changes?from=${range.from}&to=${range.to}`);
    [shown, hasFiles, newer.hidden] = [`${range.from} ${range.to}`, found.files.length > 0, true];
    if (!hasFiles) return fill(files, empty("file", "No changes", "Changes show here once they are checkpointed, which is each time that the agent finishes."));
    const total = h("p", { class: "muted" }, `${count(found.files.length + found.more, "file")} changed.`, found.more > 0 && ` The first ${found.files.length} are listed; ralphflow diff shows all.`);
    fill(files, total, found.files.map((file, i) => drawFile(url`runs/${id}/patch?from=${range.from}&to=${range.to}&path=` + file.query, file, i < mostOpen)));
  }

  /** @param {Range} range */
  async function update(range) {
    if (shown === `${range.from} ${range.to}`) return;
    if (!hasFiles || !shown.startsWith(range.from)) return load(range);
    // A diff that someone may be reading is not pulled from under them.
    const onclick = () => load(range).catch((error) => fill(newer, problem(error)));
    newer.hidden = false;
    fill(newer, h("button", { type: "button", class: "button primary", "data-key": "newer", onclick }, icon("reset"), "The files have changed since. Show them as they are now"));
  }

  return { element: h("div", { class: "stack" }, newer, files), update };
}

/**
 * @param {string} source
 * @param {{status: string, path: string}} file
 * @param {boolean} open
 */
function drawFile(source, { status, path }, open) {
  const [tone, word] = statuses[status] ?? ["idle", status];
  const lines = h("div", { class: "diff code" });
  const tally = h("small", { class: "tally" });
  const foot = h("div", { class: "file-foot loading" }, "Loading…");
  const more = h("button", { type: "button", class: "button", onclick: load }, "Show more lines");
  let [busy, asText] = [false, false];

  function showAsText() {
    asText = true;
    load();
  }

  async function load() {
    if (busy) return;
    busy = true;
    try {
      /** @type {{lines: Line[], more: boolean, binary: boolean, modes?: string[]}} */
      const page = await get(`${source}&skip=${lines.childElementCount}`);
      if (page.binary && !asText) return fill(foot, h("button", { type: "button", class: "button", onclick: showAsText }, "Show as text"), "This looks binary.");
      lines.append(...page.lines.map(drawLine));
      const remark = page.modes?.join(", ") ?? (lines.childElementCount === 0 ? "An empty file." : "");
      if (!page.more) fill(foot, remark);
      else if (!more.isConnected) fill(foot, more, "This is only the start of the file's changes.");
      foot.hidden = !page.more && !remark;
      const [added, removed] = ["added", "removed"].map((kind) => lines.querySelectorAll(`:scope > .${kind}`).length);
      fill(tally, !page.more && [added > 0 && h("span", { class: "good" }, `+${added}`), removed > 0 && h("span", { class: "bad" }, `−${removed}`)]);
    } catch (error) {
      fill(foot, problem(error), h("button", { type: "button", class: "button", onclick: load }, "Try again"));
    } finally {
      foot.classList.remove("loading");
      busy = false;
    }
  }

  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    watcher.disconnect();
    load();
  });
  watcher.observe(foot);
  const head = h("summary", {}, icon("chevron"), h("code", { class: "path" }, path), tally, h("span", { class: `badge ${tone}` }, word));
  return h("details", { class: "file", open }, head, h("div", { class: "scroll" }, lines), foot);
}

/** @param {Line} line */
function drawLine(line) {
  const kind = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" }[line.sign];
  const tag = line.sign === "+" ? "ins" : line.sign === "-" ? "del" : "span";
  return h("div", { class: kind }, h("i", { "data-n": line.old }), h("i", { "data-n": line.new }), h(tag, {}, coloured(line.spans)));
}
