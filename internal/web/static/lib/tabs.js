import { h } from "./dom.js";
import { problem } from "./widgets.js";

/**
 * Part of a page that follows some data.
 * @template T
 * @typedef {{element: HTMLElement, update: (data: T) => unknown}} Pane
 */

/**
 * Runs one update at a time, and afterwards only the newest of those that came meanwhile.
 * @template T
 * @param {Pane<T>} pane
 * @returns {Pane<T> & {caughtUp: () => Promise<void>}} One that shows its own failures.
 */
export function inTurn(pane) {
  const trouble = h("div", { hidden: true });
  /** @type {{data: T} | undefined} */
  let waiting;
  let busy = false;
  let working = Promise.resolve();
  /** @param {T} data */
  function update(data) {
    waiting = { data };
    if (!busy) working = work();
  }
  async function work() {
    for (busy = true; waiting; ) {
      const next = waiting;
      waiting = undefined;
      try {
        await pane.update(next.data);
        trouble.hidden = true;
      } catch (error) {
        trouble.replaceChildren(problem(error));
        trouble.hidden = false;
      }
    }
    busy = false;
  }
  return { element: h("div", { class: "stack" }, trouble, pane.element), update, caughtUp: () => working };
}

/**
 * Panes of which one shows. Each is made when it is first chosen, and is updated only while it shows.
 * @template T
 * @param {string} label
 * @param {Record<string, () => Pane<T>>} makers By title.
 * @returns {Pane<T> & {choose: (title: string) => void}}
 */
export function tabs(label, makers) {
  const titles = Object.keys(makers);
  /** @type {Map<string, Pane<T>>} */
  const made = new Map();
  /** @type {T | undefined} */
  let latest;
  let chosen = titles[0];
  const buttons = titles.map((title) => h("button", { type: "button", role: "tab", onclick: () => choose(title) }, title));
  const panel = h("div", { role: "tabpanel" });

  /** @param {string} title */
  function choose(title) {
    chosen = title;
    const pane = made.get(title) ?? inTurn(makers[title]());
    made.set(title, pane);
    buttons.forEach((button, i) => {
      button.ariaSelected = String(titles[i] === title);
      button.tabIndex = titles[i] === title ? 0 : -1;
    });
    panel.ariaLabel = title;
    panel.replaceChildren(pane.element);
    if (latest) pane.update(latest);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const at = titles.indexOf(chosen);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % titles.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    buttons.at(to)?.focus();
    buttons.at(to)?.click();
  }

  /** @param {T} data */
  function update(data) {
    latest = data;
    made.get(chosen)?.update(data);
  }

  choose(chosen);
  return { element: h("div", { class: "tabbed" }, h("div", { class: "tabs", role: "tablist", "aria-label": label, onkeydown }, buttons), panel), update, choose };
}
