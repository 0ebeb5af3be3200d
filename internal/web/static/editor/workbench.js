// The editor of one workflow: a form, the graph and the YAML, each a view of one text.

import { fill, h, refresh } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { empty, toast } from "../lib/widgets.js";
import { startDialog } from "../views/start.js";
import { createBoard } from "./board.js";
import { Draft } from "./draft.js";
import { watchPress } from "./drag.js";
import { Filing } from "./filing.js";
import { stepForm, workflowForm } from "./form.js";
import { annotate, problemList } from "./problems.js";
import { createSource } from "./source.js";
import { blankStep, branchesOf } from "./steps.js";

/** @import { Edit } from "./draft.js" */

/** @type {Record<string, string>} */
const origins = {
  new: "New. Saving adds it to this project.",
  user: "One of yours. Saving makes a copy in this project, which takes its place here.",
  builtin: "Built in. Saving makes a copy in this project, which takes its place here.",
};

/**
 * @param {import("../app.js").Visit} visit
 * @param {import("./filing.js").File} file
 * @param {import("./list.js").Summary[]} listed
 */
export async function showWorkbench({ root, signal, guard }, file, listed) {
  let selected = "";
  /** What the form shows, so that it is not drawn again under someone's fingers. */
  let formShows = "";
  let formsDrawn = 0;
  /** After a rename the form still works, but names the step by its old id. */
  let showsOldId = false;
  /** @type {(() => void) | undefined} Runs once all is drawn. */
  let afterwards;

  const draft = new Draft(file.name, file.text, { changed: render, failed });
  // Leaving a field starts an edit. To draw its result at once would take away what is being clicked.
  const pressing = watchPress(signal, render);
  const filing = new Filing(file, draft);
  const outline = () => draft.review.outline ?? { fields: {}, lines: {}, steps: [] };
  /** @param {string} id */
  const stepOf = (id) => outline().steps.find((step) => step.id === id);
  const formKey = () => `${selected}\n${draft.review.text}`;

  /** @type {import("./steps.js").Actions} */
  const actions = {
    select(id) {
      selected = id;
      afterwards = reveal;
      render();
    },
    edit: (...edits) => change(() => edits, edits[0].step ?? ""),
    async add(kind, after) {
      await draft.settled;
      const value = blankStep(outline(), kind);
      const step = after ?? (selected || branchesOf(outline(), undefined).at(-1)?.id);
      change(() => [{ op: "add", step, value }], value.id, () => {
        showPane("form");
        /** @type {HTMLElement | null} */ (form.querySelector(`[data-key="${kind.key}"]`))?.focus();
      });
    },
    move(id, by) {
      /** @returns {Edit[]} */
      const edits = () => {
        const siblings = branchesOf(outline(), stepOf(id)?.parent);
        const index = siblings.findIndex((step) => step.id === id) + by;
        return siblings[index] ? [{ op: "move", step: id, index }] : [];
      };
      change(edits, id);
    },
    remove(id) {
      const siblings = branchesOf(outline(), stepOf(id)?.parent).map((step) => step.id);
      const neighbour = siblings[siblings.indexOf(id) + 1] ?? siblings.at(-2) ?? "";
      change(() => [{ op: "remove", step: id }], neighbour, () => {
        board.reveal(neighbour, true);
        toast(`Removed ${id}. Undo brings it back.`);
      });
    },
  };

  /** @type {(edits: () => Edit[], select: string, then?: () => void) => void} */
  function change(edits, select, then) {
    const done = () => {
      selected = select;
      afterwards = () => {
        reveal();
        then?.();
      };
    };
    draft.edit({ edits, done });
  }

  /** @param {Error} error */
  function failed(error) {
    // A refused edit must not stay in the form, but typing that found no server must.
    if ("status" in error) formShows = "";
    if (!document.querySelector("#toasts")?.textContent?.includes(error.message)) toast(error.message);
  }

  const board = createBoard(actions);
  const source = createSource({
    typed: (text) => draft.type(text),
    async moved(line) {
      await draft.settled;
      if (!draft.review.outline) return;
      selected = outline().steps.findLast(({ first, last }) => first <= line && line <= last)?.id ?? "";
      render();
      board.reveal(selected);
    },
  });
  const form = h("div", { class: "inspector" });
  const diagnostics = h("div", { class: "diagnostics", role: "region", "aria-label": "Problems", "aria-live": "polite", tabindex: 0 });
  const head = h("div", { class: "page-head" });
  const tabs = h("div", { class: "tabs", role: "tablist" });
  const yaml = h("div", { class: "yaml" }, h("div", { class: "pane-head" }, h("h2", {}, "YAML"), h("span", { class: "muted clip" }, "Comments and layout are kept")), source.element);
  const bench = h("div", { class: "card bench", "data-pane": "graph" }, tabs, form, board.element, yaml, diagnostics);

  /** @param {string} pane The one that a narrow window shows. */
  function showPane(pane) {
    bench.dataset.pane = pane;
    render();
    reveal();
  }

  /** @type {(line: number, column?: number) => void} */
  function showLine(line, column = 1) {
    showPane("yaml");
    source.goTo(line, column);
  }

  function reveal() {
    const step = stepOf(selected);
    if (step) source.reveal(step.first, step.last);
    board.reveal(selected);
  }

  /** @type {Omit<import("./form.js").FormContext, "outline">} */
  const formContext = {
    workflows: listed.map(({ name }) => name).filter((name) => name !== file.name),
    actions,
    showLine,
    opened: new Set(),
    write(edit, burst) {
      const form = formsDrawn;
      let before = "";
      const edits = () => {
        before = formKey();
        return [edit()];
      };
      const done = () => {
        if (formShows === before && form === formsDrawn) formShows = formKey();
      };
      draft.edit({ edits, burst: burst && `${form}:${burst}`, done });
    },
    rename(from, to, renamed) {
      let before = "";
      const edits = () => {
        before = formKey();
        return [{ op: "rename", step: from(), to }];
      };
      const form = formsDrawn;
      const done = () => {
        if (selected === from()) selected = to;
        formShows = formShows === before && form === formsDrawn && selected === to ? formKey() : "";
        showsOldId = true;
        renamed();
      };
      draft.edit({ edits, done });
    },
  };

  function drawForm() {
    const step = stepOf(selected);
    const context = { ...formContext, outline: outline() };
    const typing = /** @type {HTMLInputElement} */ (document.activeElement);
    const [start, end] = form.contains(typing) ? [typing.selectionStart, typing.selectionEnd] : [];
    const scrolled = form.dataset.step === selected ? form.querySelector(".form")?.scrollTop : 0;
    if (!draft.review.outline) fill(form, empty("alert", "The form waits for the YAML", "It comes back when the text can be read. Undo also goes back."));
    else fill(form, step ? stepForm(context, step) : workflowForm(context));
    form.querySelector(".form")?.scrollTo(0, scrolled ?? 0);
    if (start != null) /** @type {HTMLInputElement} */ (document.activeElement).setSelectionRange?.(start, end ?? start);
    form.dataset.step = selected;
    formsDrawn++;
    showsOldId = false;
    formShows = formKey();
  }

  async function run() {
    await draft.settled;
    if (draft.review.problems.length > 0) return toast("Put the problems right first. They are listed under the graph.");
    if (!filing.dirty || (await filing.save())) await startDialog(filing.file.name);
  }

  function drawHead() {
    const { name, origin, path } = filing.file;
    const canSave = filing.dirty || origin !== "project";
    /** @type {(label: string, by: -1 | 1) => HTMLElement} */
    const history = (label, by) =>
      h("button", { class: `button quiet ${by > 0 ? "mirrored" : ""}`, "aria-label": label, title: label, "aria-disabled": !draft.canGo(by) && "true", "data-key": label, onclick: () => draft.go(by) }, icon("rewind"));
    const state = filing.dirty ? h("span", { class: "badge wait" }, "Unsaved") : origin === "project" && h("span", { class: "badge good" }, icon("check"), "Saved");
    return [
      h("div", { class: "bench-title" }, h("div", { class: "row" }, h("h1", { class: "clip" }, name), h("span", { role: "status" }, state)), h("p", { class: "muted clip" }, path ?? origins[origin])),
      h(
        "div",
        { class: "row" },
        history("Undo", -1),
        history("Redo", 1),
        h("button", { class: "button quiet", "data-key": "as", onclick: () => filing.saveAs() }, "Save as…"),
        h("button", { class: "button", "aria-disabled": !canSave && "true", "data-key": "save", onclick: save }, origin === "user" || origin === "builtin" ? "Save a copy" : "Save"),
        h("button", { class: "button primary", "data-key": "run", onclick: run }, icon("play"), "Run"),
      ),
    ];
  }

  async function save() {
    await draft.settled;
    if (filing.dirty || filing.file.origin !== "project") await filing.save();
  }

  function render() {
    const { review } = draft;
    bench.ariaBusy = String(draft.busy || pressing());
    if (pressing()) return;
    source.setText(draft.text);
    refresh(head, [filing.file.name, filing.file.origin, filing.dirty, draft.canGo(-1), draft.canGo(1)], drawHead);
    if (review.text !== draft.text) return;
    if (review.outline && !draft.busy && !stepOf(selected)) selected = "";
    const names = { graph: "Graph", form: selected ? `Step: ${selected}` : "Settings", yaml: "YAML" };
    refresh(tabs, [names, bench.dataset.pane], () =>
      Object.entries(names).map(([pane, name]) => h("button", { role: "tab", class: "clip", "aria-selected": String(pane === bench.dataset.pane), "data-key": pane, onclick: () => showPane(pane) }, name)),
    );
    source.mark(stepOf(selected), review.problems);
    board.show(review.graph, selected, review.problems);
    refresh(diagnostics, [review.problems, review.warnings], () => problemList(review, ({ line, column }) => showLine(line, column)));
    if (draft.busy) return;
    // A row that has just been added is not in the text until it is filled in, so drawing would drop it.
    if (formShows !== formKey() || (showsOldId && !document.activeElement?.closest(".rows-item"))) drawForm();
    annotate(form, review.problems.filter(({ step = "", field }) => step === selected && (step || (field && field !== "steps"))));
    const then = afterwards;
    afterwards = undefined;
    then?.();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog[open]")) return;
    const act = { s: save, z: () => draft.go(event.shiftKey ? 1 : -1), y: () => draft.go(1) }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    // An id is taken only when it is whole.
    if (document.activeElement?.matches('[data-key="id"]') && act === save) document.activeElement.dispatchEvent(new Event("change"));
    act();
  }

  guard(() => !filing.dirty || confirm(`${filing.file.name} has changes that are not saved. Leave, and lose them?`));
  addEventListener("beforeunload", (event) => filing.dirty && event.preventDefault(), { signal });
  addEventListener("focus", () => filing.catchUp(), { signal });
  addEventListener("keydown", onkeydown, { signal });
  draft.sync();
  await draft.settled;
  root.classList.add("workbench");
  root.append(head, bench);
  reveal();
}
