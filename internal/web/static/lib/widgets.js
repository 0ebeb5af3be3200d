// Pieces that every view uses.

import { h, must, rememberFocus } from "./dom.js";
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
  const trouble = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: `button ${danger ? "danger" : "primary"}` }, action);
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true"; // Unlike disabled, it keeps the focus.
    trouble.textContent = "";
    try {
      await submit();
      box.close();
    } catch (error) {
      trouble.textContent = /** @type {Error} */ (error).message;
    }
    confirm.ariaDisabled = null;
  }
  /** @type {(event: KeyboardEvent) => unknown} */
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const back = h("button", { type: "button", class: "button", onclick: () => box.close() }, "Close");
  const form = h("form", { onsubmit, onkeydown }, h("h2", {}, title), body, trouble, h("div", { class: "row end" }, back, confirm));
  const refocus = rememberFocus();
  function onclose() {
    box.remove();
    refocus();
  }
  /** @type {HTMLDialogElement} */
  const box = h("dialog", { "aria-label": title, onclose }, form);
  document.body.append(box);
  box.showModal();
  return box;
}

/** @param {unknown} error */
export const problem = (error) => h("p", { class: "problem", role: "alert" }, /** @type {Error} */ (error).message);

/**
 * @param {string} title
 * @param {Child} content
 * @param {Child} [aside] Goes beside the title.
 */
export const card = (title, content, aside) => h("section", { class: "card", "aria-label": title }, h("div", { class: "card-head" }, h("h2", {}, title), aside), content);

/** @param {[label: string, value: Child, note?: Child][]} all */
export const figures = (all) =>
  h(
    "dl",
    { class: "figures card" },
    all.map(([label, value, note]) => h("div", {}, h("dt", {}, label), h("dd", {}, value, note ? h("small", {}, note) : null))),
  );

/**
 * @param {string} label
 * @param {string[]} heads All but the first are over numbers.
 * @param {Child[][]} rows
 */
export function table(label, heads, rows) {
  const align = (/** @type {number} */ column) => ({ class: column > 0 && "number" });
  const head = h("tr", {}, heads.map((text, i) => h("th", { scope: "col", ...align(i) }, text)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell, i) => h("td", align(i), cell))));
  return h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/**
 * Buttons of which one is pressed.
 * @template {string | number} T
 * @param {string} label
 * @param {[value: T, text: string][]} options
 * @param {T} chosen
 * @param {(value: T) => void} choose
 */
export const segments = (label, options, chosen, choose) =>
  h(
    "div",
    { class: "segments", role: "group", "aria-label": label },
    options.map(([value, text]) => h("button", { type: "button", "data-key": `${label}:${value}`, "aria-pressed": String(value === chosen), onclick: () => choose(value) }, text)),
  );

/**
 * A field that reports its words once the typing has paused.
 * @param {string} label
 * @param {(words: string) => void} search
 */
export function searchField(label, search) {
  let timer = 0;
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(() => search(input.value.trim()), 200);
  }
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return input;
}
