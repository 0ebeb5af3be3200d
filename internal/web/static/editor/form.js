// The form of the selected step, or of the workflow itself.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { commands, flag, group, itemSource, line, lines, number, pairs, prose, routes, select, voters } from "./controls.js";
import { branchesOf, kindOf, kinds } from "./steps.js";

/** @import { Control } from "./controls.js" */
/** @import { Edit, Outline, Step } from "./draft.js" */
/** @import { Child } from "../lib/dom.js" */

/**
 * @typedef {object} FormContext
 * @property {Outline} outline
 * @property {string[]} workflows The names that a step can call.
 * @property {import("./steps.js").Actions} actions
 * @property {(edit: () => Edit, burst?: string) => void} write An edit that the form already shows. Keystrokes share a burst.
 * @property {(from: () => string, to: string, done: () => void) => void} rename
 * @property {(line: number) => void} showLine
 * @property {Set<string>} opened The sections that have been unfolded.
 */

/** @typedef {[key: string, label: string, control: Control, hint?: string]} Field */

/**
 * @param {FormContext} context
 * @param {Record<string, any>} values
 * @param {Step} [step] Its id follows a rename.
 */
function builder({ outline, write, showLine, opened }, values, step) {
  /** @param {Field} spec */
  function field([key, label, control, hint]) {
    // The key that holds the work stays when it is emptied, since it says what kind of step this is.
    const empty = kinds.some((kind) => kind.key === key) ? "" : null;
    let shapes = 0;
    /** @param {unknown} value */
    const change = (value) => {
      values[key] = value ?? empty;
      write(() => ({ op: "set", step: step?.id, field: key, value: value ?? empty }), `${key}:${shapes}`);
    };
    const input = control(values[key], change, key) ?? h("button", { class: "button", onclick: () => showLine((step ?? outline).lines[key] ?? step?.first ?? 1) }, "Edit in the YAML");
    const name = h("span", {}, label, h("code", { "aria-hidden": "true" }, key));
    if (input.matches("[type=checkbox]")) return h("label", { class: "choice", "data-field": key }, input, name);
    const parts = [name, input, hint && h("small", {}, hint)];
    if (input.matches("div")) return h("div", { class: "field", role: "group", "aria-label": label, "data-field": key, onreshape: () => shapes++ }, parts);
    input.ariaLabel = label;
    return h("label", { class: "field", "data-field": key }, parts);
  }
  /** @type {(title: string, specs: (Field | false)[], ...more: Child[]) => HTMLElement} */
  const section = (title, specs, ...more) => h("section", {}, h("h3", {}, title), specs.map((spec) => spec && field(spec)), ...more);
  /** @type {(title: string, specs: (Field | false)[]) => HTMLElement} */
  function folded(title, specs) {
    const set = specs.filter((spec) => spec && values[spec[0]] != null).length;
    const ontoggle = () => (details.open ? opened.add(title) : opened.delete(title));
    const summary = h("summary", { "data-key": title }, icon("chevron"), h("h3", {}, title), set > 0 && h("span", { class: "tag" }, `${set} set`));
    const details = h("details", { open: opened.has(title), ontoggle }, summary, h("section", {}, specs.map((spec) => spec && field(spec))));
    return details;
  }
  return { field, section, folded };
}

/** @param {FormContext} context */
export function workflowForm(context) {
  const { section, folded } = builder(context, { ...context.outline.fields });
  return [
    h("div", { class: "pane-head" }, h("h2", {}, "Workflow"), h("span", { class: "muted" }, "Select a step to edit it")),
    h(
      "div",
      { class: "form" },
      section("About", [
        ["description", "Description", prose("What it is for")],
        ["needs_task", "Needs a task to start", flag],
        ["vars", "Variables", pairs("variable", "default"), "Prompts read one as {{vars.NAME}}."],
      ]),
      section("Limits", [
        ["budget", "Budget", group([["attempts", "Attempts", number("200")], ["time", "Time", line("8h")], ["tokens", "Tokens", number("no limit")], ["cost", "US dollars", number("no limit")]])],
        ["stall_after", "Stalled after", number("3"), "Failures in a row that change no file."],
        ["auto_reset", "Retry in a fresh context", flag],
      ]),
      folded("Verifiers", [
        ["adversarial_check", "Defaults", group([["model", "Model", line()], ["runner", "Runner", line()], ["agent", "Agent", line()], ["timeout_ms", "Timeout, ms", number()]])],
      ]),
    ),
  ];
}

/**
 * @param {FormContext} context
 * @param {Step} shown
 */
export function stepForm(context, shown) {
  const { outline, workflows } = context;
  const step = { ...shown, fields: { ...shown.fields } };
  const { fields } = step;
  const { field, section, folded } = builder(context, fields, step);
  const kind = kindOf(outline, step).key;
  const ids = branchesOf(outline, undefined).map(({ id }) => id);
  const next = ids[ids.indexOf(step.id) + 1] ?? "done";
  /** @type {(kinds: string, spec: Field) => Field | false} A field that does not apply is shown only so that it can be cleared. */
  const only = (kinds, spec) => (kinds.split(" ").includes(kind) || fields[spec[0]] != null) && spec;
  /** @type {Control} */
  const workflowName = (value, change, key) => select(workflows, String(value ?? ""), change, { "data-key": key });

  return [
    stepHead(context, step),
    h(
      "div",
      { class: "form" },
      h("section", {}, idField(context, step), field(["desc", "Description", line("A few words")])),
      section(
        "Work",
        [],
        kind === "parallel" ? branchList(context, step) : kindSwitch(context, step, kind),
        /** @type {(Field | false)[]} */ ([
          only("do", ["do", "Prompt", prose("What the agent should do. It is given the task too.", { class: "tall" })]),
          only("run", ["run", "Shell command", prose("gofmt -w .", { class: "mono" })]),
          only("workflow", ["workflow", "Workflow to call", workflowName]),
          only("workflow", ["inputs", "Inputs", pairs("input", "value")]),
        ]).map((spec) => spec && field(spec)),
      ),
      section("Checks", [
        ["verify", "Commands", commands],
        (!fields.check_voting || fields.check != null) && ["check", "Verifier's criteria", prose("What a second model must find true of the work")],
        !!fields.check_voting && ["check_voting", "Voters", voters],
        ["protect_tests", "Tests may not change", flag],
      ]),
      section("Next", [
        !step.parent && ["on_pass", "On pass", routes([...ids, "done"], next)],
        !step.parent && ["on_fail", "On fail", routes(ids, step.id)],
        ["max_fail_count", "Pause after failures", number("3")],
      ]),
      section("Wait for my approval", [], gates(context, step)),
      folded("Inputs and outputs", [
        ["input", "Starts from", line()],
        ["output", "Should produce", line()],
        only("do run", ["outputs", "Values for later steps", pairs("output", "string, or choices", true), "string, number, boolean, list, or choices with commas."]),
      ]),
      folded("Guards", [
        ["require", "Must hold beforehand", commands],
        ["protect", "Files that may not change", lines("api/**")],
        !fields.check_voting && ["check_voting", "Voters, in place of one verifier", voters],
      ]),
      folded("Fanning out", [
        only("do run workflow", ["for_each", "Repeat", itemSource]),
        ["max_parallel", "At once", number()],
        only("do run workflow", ["race", "Tries that race", number(), "The first to pass is kept."]),
      ]),
      folded("Models and running", [
        only("do", ["model", "Model", lines("provider/model"), "With one on each line, a failure moves on to the next."]),
        ["check_model", "Verifier's model", line()],
        only("do", ["runner", "Runner", line("builtin")]),
        ["check_runner", "Verifier's runner", line()],
        only("do", ["agent", "Agent", line()]),
        only("do run parallel", ["dir", "Folder", line()]),
        only("do run", ["timeout", "Timeout", line("1h")]),
        ["reset", "Retry in a fresh context", flag],
      ]),
    ),
  ];
}

/** @type {(context: FormContext, step: Step) => HTMLElement} */
function stepHead({ outline, actions }, step) {
  const siblings = branchesOf(outline, step.parent).map(({ id }) => id);
  const index = siblings.indexOf(step.id);
  /** @type {(label: string, name: import("../lib/icons.js").IconName, turn: string, possible: boolean, act: () => void) => HTMLElement} */
  const button = (label, name, turn, possible, act) =>
    h("button", { class: `button quiet ${turn}`, "aria-label": label, title: label, "aria-disabled": !possible && "true", "data-key": label, onclick: () => possible && act() }, icon(name));
  return h(
    "div",
    { class: "pane-head" },
    button("Workflow settings", "chevron", "turn-left", true, () => actions.select("")),
    h("h2", { class: "clip" }, step.id),
    button("Move up", "arrow", "turn-up", index > 0, () => actions.move(step.id, -1)),
    button("Move down", "arrow", "turn-down", index < siblings.length - 1, () => actions.move(step.id, 1)),
    button("Remove step", "trash", "", true, () => actions.remove(step.id)),
  );
}

/** @type {(context: FormContext, step: Step) => HTMLElement} */
function idField({ rename }, step) {
  function onchange() {
    const to = input.value.trim();
    rename(() => step.id, to, () => Object.assign(step, { id: to }));
  }
  const input = h("input", { value: step.id, class: "mono", "aria-label": "Id", "data-key": "id", autocapitalize: "off", spellcheck: "false", onchange });
  return h("label", { class: "field" }, h("span", {}, "Id"), input);
}

/** @type {(context: FormContext, step: Step, kind: string) => HTMLElement} */
function kindSwitch({ actions }, step, kind) {
  /** @param {string} key */
  const become = (key) =>
    actions.edit({ op: "set", step: step.id, field: key, value: key === "workflow" || kind === "workflow" ? "" : (step.fields[kind] ?? "") }, { op: "set", step: step.id, field: kind });
  const buttons = kinds.slice(0, -1).map(({ key, label }) => h("button", { "aria-pressed": String(key === kind), "data-key": `kind:${key}`, onclick: () => key === kind || become(key) }, label));
  return h("div", { class: "segments", role: "group", "aria-label": "Done by" }, buttons);
}

/** @type {(context: FormContext, step: Step) => HTMLElement} */
function branchList({ outline, actions }, step) {
  const branches = branchesOf(outline, step.id);
  return h(
    "div",
    { class: "row" },
    branches.map(({ id }) => h("button", { class: "button", onclick: () => actions.select(id) }, id)),
    h("button", { class: "button quiet", onclick: () => actions.add({ ...kinds[0], stem: "branch" }, branches.at(-1)?.id) }, icon("plus"), "Add branch"),
  );
}

/** @type {(context: FormContext, step: Step) => HTMLElement[]} */
function gates({ outline, write }, step) {
  const written = [outline.fields.manual_step, outline.fields.manual_phase].flat().flatMap((item) => String(item ?? "").split(",").map((gate) => gate.trim()));
  return [
    ["do", ".do", "After the work, before any check"],
    ["check", ".check", "After the commands, before the verifier"],
    ["pass", "", "After it passes"],
  ].map(([field, suffix, label]) => {
    /** @param {{target: HTMLInputElement}} event */
    const onchange = ({ target: { checked } }) => write(() => ({ op: "gate", step: step.id, field, on: checked }));
    const box = h("input", { type: "checkbox", checked: written.includes(step.id + suffix), "data-key": `gate:${field}`, onchange });
    return h("label", { class: "choice" }, box, label);
  });
}
