// Pieces that every view uses.

import { h, must } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/** @type {Record<string, [tone: string, icon: IconName]>} */
const looks = {
  running: ["live", "running"],
  dispatched: ["live", "circle"],
  passed: ["good", "passed"],
  completed: ["good", "passed"],
  verified: ["good", "passed"],
  approved: ["good", "passed"],
  merged: ["good", "passed"],
  unverified: ["idle", "passed"],
  failed: ["bad", "failed"],
  conflicted: ["bad", "failed"],
  unreadable: ["bad", "alert"],
  paused: ["wait", "paused"],
  interrupted: ["wait", "alert"],
  blocked: ["wait", "alert"],
  provider_error: ["wait", "alert"],
  no_verdict: ["wait", "alert"],
  rejected: ["wait", "rewind"],
  rewound: ["idle", "rewind"],
  reset: ["idle", "rewind"],
  cancelled: ["idle", "dash"],
};

/** @param {string} status That of a run, step, attempt, vote or worker. */
export function look(status) {
  const [tone, name] = looks[status] ?? ["idle", "circle"];
  return { tone, name };
}

/**
 * A status as an icon, whose shape says what its colour does.
 * @param {string} status
 */
export const mark = (status) => h("span", { class: `mark ${look(status).tone}`, role: "img", "aria-label": status }, icon(look(status).name));

/**
 * @param {string} status
 * @param {string} [text]
 */
export const badge = (status, text = status.replaceAll("_", " ")) => h("span", { class: `badge ${look(status).tone}` }, icon(look(status).name), text);

/**
 * What stands in the place of nothing: why it is empty, and what to do.
 * @param {IconName} name
 * @param {string} title
 * @param {Child} text
 * @param {...Child} actions
 */
export const empty = (name, title, text, ...actions) =>
  h("div", { class: "empty" }, icon(name), h("h2", {}, title), h("p", {}, text), h("div", { class: "row" }, ...actions));

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {...Child} actions
 */
export const pageHead = (title, subtitle, ...actions) =>
  h("div", { class: "page-head" }, h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, subtitle)), h("div", { class: "row" }, ...actions));

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export const field = (label, control, hint) => h("label", { class: "field" }, h("span", {}, label), control, hint ? h("small", {}, hint) : null);

/**
 * Says something for a few seconds, to screen readers too.
 * @param {string} text
 */
export function toast(text) {
  const note = h("p", { class: "toast" }, text);
  must("#toasts").append(note);
  setTimeout(() => note.remove(), 5000);
}

/**
 * Opens a modal form. If `submit` throws, the form stays open with the message and all that was typed.
 * @param {{title: string, body: Child, action: string, danger?: boolean, submit: () => unknown}} form
 */
export function dialog({ title, body, action, danger, submit }) {
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: `button ${danger ? "danger" : "primary"}` }, action);
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true"; // Unlike disabled, it keeps the focus.
    problem.textContent = "";
    try {
      await submit();
      box.close();
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
    confirm.ariaDisabled = null;
  }
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const back = h("button", { type: "button", class: "button", onclick: () => box.close() }, "Close");
  const form = h("form", { onsubmit, onkeydown }, h("h2", {}, title), body, problem, h("div", { class: "row end" }, back, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  return box;
}
