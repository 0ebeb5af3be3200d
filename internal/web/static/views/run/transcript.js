// An attempt's conversations: the agent's, and then each verifier's.

import { get, url } from "../../lib/api.js";
import { h, prose, reconcile } from "../../lib/dom.js";
import { icon } from "../../lib/icons.js";
import { empty, toast } from "../../lib/widgets.js";

/** @typedef {{key: string, who: string, voter: number, round: number, runner: string, kind: string, text: string, tool?: string, arguments?: string, markdown?: string}} Said */

const page = 200;

/** @type {Record<string, [icon: import("../../lib/icons.js").IconName, label: string]>} */
const folded = { prompt: ["file", "Prompt"], reasoning: ["circle", "Reasoning"], call: ["terminal", ""], result: ["arrow", "Result"], error: ["alert", "Error"] };

/**
 * @param {string} id
 * @param {number} attempt
 * @param {number} [limit] How many of the last lines to begin with.
 * @returns {import("../../lib/tabs.js").Pane<unknown>}
 */
export function transcriptPane(id, attempt, limit = page) {
  const talks = h("div", { class: "stack" });
  const nothing = empty("chat", "No conversation", "No model has been asked in this attempt, or it was made in another clone.");
  nothing.hidden = true;
  function onclick() {
    limit += page;
    update().catch((error) => toast(error.message));
  }
  const more = h("button", { type: "button", class: "button more", hidden: true, onclick });

  async function update() {
    /** @type {{lines: Said[], earlier: number}} */
    const { lines, earlier } = await get(url`runs/${id}/attempts/${attempt}/transcript?limit=${limit}`);
    const titles = [...new Set(lines.map(titleOf))];
    const create = (/** @type {string} */ title) => h("section", { class: "talk" }, h("h3", {}, title), h("div"));
    reconcile(talks, titles, String, create, (talk, title) => reconcile(talk.children[1], lines.filter((line) => titleOf(line) === title), (line) => line.key, drawLine));
    [nothing.hidden, talks.hidden, more.hidden] = [lines.length > 0, lines.length === 0, earlier === 0];
    more.textContent = `Show earlier (${earlier})`;
  }

  return { element: h("div", { class: "stack" }, more, talks, nothing), update };
}

/** @param {Said} line */
const titleOf = ({ who, voter, round, runner }) => `${who === "agent" ? "Agent" : `Verifier ${voter + 1}`}${round > 0 ? ", checking again" : ""} · ${runner}`;

/** @param {Said} line */
function drawLine(line) {
  if (line.kind === "message") return h("div", { class: "said" }, prose(line.markdown ?? ""));
  if (line.kind === "note") return h("div", { class: "said plain" }, h("b", {}, "You: "), line.text);
  const [name, label] = folded[line.kind] ?? ["circle", line.kind];
  const head = h("summary", {}, icon(name), h("b", {}, label || line.tool), h("code", { class: "clip" }, line.text.slice(0, 300)));
  return h("details", { class: `move ${line.kind}`, open: line.kind === "error" }, head, h("pre", { class: "output", tabindex: 0 }, readable(line.arguments) || line.text || "(empty)"));
}

/**
 * Shows a call's arguments without JSON's escapes, where a model has written them properly.
 * @param {string} [json]
 */
function readable(json = "") {
  try {
    return Object.entries(JSON.parse(json)).map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`).join("\n");
  } catch {
    return json;
  }
}
