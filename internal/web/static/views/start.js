import { get, post, url } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dialog, field, toast } from "../lib/widgets.js";

/**
 * @typedef {object} Choices
 * @property {{name: string, description: string, needs_task: boolean, vars?: Record<string, string>, problem?: string}[]} workflows
 * @property {string[]} runners
 * @property {string[]} models
 * @property {string} model
 * @property {string} runner
 * @property {string} test
 */

/**
 * Asks what to run, starts it and goes to it.
 * @param {string} [name] The workflow to offer first.
 */
export async function startDialog(name) {
  /** @type {Choices | undefined} */
  const choices = await get("choices").catch((error) => toast(error.message));
  if (!choices) return;
  const first = name || localStorage.getItem("workflow");
  const workflow = h("select", { onchange: describe }, choices.workflows.map((w) => h("option", { selected: w.name === first, value: w.name }, w.name)));
  const about = h("span");
  const task = h("textarea", { rows: 4, autofocus: true, placeholder: "What is to be done, complete in itself" });
  const vars = h("div", { class: "pair" });
  const model = h("input", { list: "models", placeholder: choices.model || "provider/model", spellcheck: "false" });
  const models = h("datalist", { id: "models" }, choices.models.toSorted().map((known) => h("option", {}, known)));
  const runner = h("select", {}, h("option", { value: "" }, `Default${choices.runner && ` (${choices.runner})`}`), choices.runners.map((known) => h("option", {}, known)));
  const test = h("input", { class: "mono", placeholder: choices.test || "None was found", spellcheck: "false" });
  const [worktree, commit] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];

  function describe() {
    const chosen = choices?.workflows[workflow.selectedIndex];
    about.className = chosen?.problem ? "problem mono" : "";
    about.textContent = chosen?.problem ?? chosen?.description ?? "";
    task.required = chosen?.needs_task ?? false;
    vars.hidden = !chosen?.vars;
    fill(vars, Object.entries(chosen?.vars ?? {}).map(([key, value]) => field(key, h("input", { name: key, value }))));
  }

  async function submit() {
    // A one-line field drops the line breaks of a default, so only what was typed is sent.
    const changed = Array.from(vars.querySelectorAll("input")).filter((input) => input.value !== input.defaultValue.replace(/[\r\n]/g, ""));
    const { run } = await post("runs", {
      workflow: workflow.value,
      task: task.value,
      vars: Object.fromEntries(changed.map((input) => [input.name, input.value])),
      model: model.value.trim(),
      runner: runner.value,
      test: test.value.trim(),
      worktree: worktree.checked,
      commit: commit.checked,
    });
    localStorage.setItem("workflow", workflow.value);
    location.hash = url`#/runs/${run}`;
  }

  describe();
  dialog({
    title: "New run",
    action: "Start",
    submit,
    body: [
      field("Workflow", workflow, about),
      field("Task", task),
      vars,
      h("div", { class: "pair" }, field("Model", model), field("Runner", runner), models),
      field("Test command", test),
      h("label", { class: "choice" }, worktree, "Work on a branch and in a folder of its own"),
      h("label", { class: "choice" }, commit, "Commit after each step that passes"),
    ],
  });
}
