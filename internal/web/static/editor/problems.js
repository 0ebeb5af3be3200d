// Diagnostics, in the list under the panes and in the form.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** @import { Problem, Review } from "./draft.js" */

/**
 * @param {Review} review
 * @param {(problem: Problem) => void} goTo
 */
export function problemList({ problems, warnings }, goTo) {
  if (problems.length + warnings.length === 0) return h("p", { class: "diagnostic good" }, icon("passed"), h("span", {}, "No problems. It is ready to run."));
  /** @param {Problem} problem */
  const row = (problem) =>
    h(
      problem.file ? "p" : "button",
      { class: "diagnostic bad", onclick: () => problem.file || goTo(problem) },
      icon("alert"),
      h("code", {}, problem.file ? `${problem.file}:${problem.line}` : `Line ${problem.line}`),
      h("span", {}, problem.message, problem.hint && h("span", { class: "muted" }, ` · ${problem.hint}`)),
    );
  return [...problems.map(row), ...warnings.map((warning) => h("p", { class: "diagnostic wait" }, icon("alert"), h("span", {}, warning)))];
}

/**
 * Puts each problem under its field, or else at the top, and leaves the controls alone.
 * @param {HTMLElement} form
 * @param {Problem[]} problems
 */
export function annotate(form, problems) {
  for (const note of form.querySelectorAll(".mistake")) note.remove();
  for (const { field = "", message, hint } of problems) {
    // A step with no work is reported on its first line.
    const isBlank = message.startsWith("the step needs do");
    const selector = isBlank ? ':is([data-field="do"], [data-field="run"], [data-field="workflow"])' : `[data-field="${CSS.escape(field)}"]`;
    const place = form.querySelector(`.field${selector}`);
    const note = h("small", { class: "mistake", title: hint }, isBlank ? "The step needs this." : message);
    if (place) place.append(note);
    else form.querySelector(".form > section")?.append(note);
    const section = place?.closest("details");
    if (section) section.open = true;
  }
}
