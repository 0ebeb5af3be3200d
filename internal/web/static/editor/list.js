import { url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { dialog, empty, field, pageHead } from "../lib/widgets.js";

/** @typedef {{name: string, origin: string, description: string, steps: string[], problem?: string}} Summary */

const mostSteps = 6;

/**
 * @param {import("../app.js").Visit} visit
 * @param {Summary[]} listed
 */
export function showList({ root }, listed) {
  const create = () =>
    askName("New workflow", "Create", "", (name) => {
      if (listed.some((other) => other.name === name)) throw new Error(`There is a workflow called ${name} already. Open it, or choose another name.`);
      location.hash = url`#/workflows/${name}?new`;
    });
  /** @type {(origin: string, title: string, note: string, otherwise?: HTMLElement) => import("../lib/dom.js").Leaf} */
  const section = (origin, title, note, otherwise) => {
    const cards = listed.filter((summary) => summary.origin === origin).map(card);
    const body = cards.length > 0 ? h("div", { class: "shelf" }, cards) : otherwise;
    return body && h("section", { class: "shelf-section" }, h("div", { class: "row" }, h("h2", {}, title), h("span", { class: "muted" }, note)), body);
  };
  const none = empty("branch", "This project has no workflow of its own", "Start from nothing, or open one below and save a copy of it here.");
  root.append(
    pageHead("Workflows", "What an agent does, step by step, and how each step is checked.", h("button", { class: "button primary", onclick: create }, icon("plus"), "New workflow")),
    h(
      "div",
      { class: "stack" },
      section("project", "This project", "", h("div", { class: "card" }, none)),
      section("user", "Yours", "Editing one makes a copy in this project."),
      section("builtin", "Built in", "Editing one makes a copy in this project."),
    ),
  );
}

/** @param {Summary} summary */
function card({ name, description, steps, problem }) {
  const chain = steps.slice(0, mostSteps).map((id, i) => [i > 0 && icon("chevron"), h("span", { class: "tag clip" }, id)]);
  return h(
    "a",
    { class: "card shelf-card", href: url`#/workflows/${name}` },
    h("h3", { class: "clip" }, name),
    problem ? h("p", { class: "mistake" }, problem) : h("p", { class: "muted" }, description),
    h("div", { class: "chain" }, chain, steps.length > mostSteps && `+${steps.length - mostSteps}`),
  );
}

/**
 * @param {string} title
 * @param {string} action
 * @param {string} value
 * @param {(name: string) => unknown} submit
 */
export function askName(title, action, value, submit) {
  const pattern = String.raw`[\p{L}\p{Nd}_][\p{L}\p{M}\p{Nd}_\-]{0,59}`;
  const name = h("input", { value, required: true, pattern, title: "Up to 60 letters, digits, _ and -", autocapitalize: "off", spellcheck: "false" });
  dialog({ title, action, body: field("Name", name, "Letters, digits, _ and -. It is saved as .ralph-flow/workflows/NAME.yaml."), submit: () => submit(name.value) });
  name.select();
}
