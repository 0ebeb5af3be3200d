// Controls for YAML values. Each keeps its own state, and reports the whole value; null removes it.

import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/**
 * A control is null for a value whose shape it cannot show, which is then left to the YAML.
 * `key` names it, for the focus and for screen readers.
 * @typedef {(value: any, change: (value: any) => void, key: string) => HTMLElement | null} Control
 */

/** @param {unknown} value */
const isScalar = (value) => typeof value !== "object" || value === null;
/** @param {unknown} value */
const isMap = (value) => !isScalar(value) && !Array.isArray(value);
/** @type {(value: any) => any[]} */
const listOf = (value) => (Array.isArray(value) ? [...value] : value == null ? [] : [value]);
/** @type {(items: any[], was: unknown) => unknown} One item stays out of a list if it was. */
const packed = (items, was) => (items.length === 0 ? null : items.length === 1 && !Array.isArray(was) && isScalar(items[0]) ? items[0] : items);

/** @type {(placeholder?: string, more?: import("../lib/dom.js").Attributes) => Control} */
export const line =
  (placeholder, more = {}) =>
  (value, change, key) => {
    if (String(value).includes("\n")) return prose(placeholder)(value, change, key);
    if (!isScalar(value)) return null;
    return h("input", { value: String(value ?? ""), placeholder, "data-key": key, ...more, oninput: (event) => change(event.target.value || null) });
  };

/** @type {(placeholder?: string) => Control} */
export const number = (placeholder) => (value, change, key) =>
  line(placeholder, { inputmode: "decimal" })(value, (text) => change(/^\d+(\.\d+)?$/.test(text) ? Number(text) : text), key);

/** @type {(placeholder?: string, more?: import("../lib/dom.js").Attributes) => Control} */
export const prose =
  (placeholder, more = {}) =>
  (value, change, key) => {
    if (!isScalar(value)) return null;
    // A block's last line break is not something that anyone typed.
    const [, text, end] = String(value ?? "").match(/^(.*?)(\n?)$/s) ?? [];
    /** @param {string} typed */
    const ended = (typed) => (end || typed.includes("\n") ? typed.replace(/\n?$/, "\n") : typed);
    const box = h("textarea", { rows: 2, placeholder, "data-key": key, ...more, oninput: ({ target }) => change(target.value ? ended(target.value) : null) });
    box.value = text;
    return box;
  };

/** @type {Control} */
export const flag = (value, change, key) =>
  isScalar(value) ? h("input", { type: "checkbox", checked: /^(true|yes|on)$/i.test(value), "data-key": key, onchange: (event) => change(event.target.checked || null) }) : null;

/** @type {(placeholder: string) => Control} A list with an item on each line. */
export const lines = (placeholder) => (value, change, key) => {
  const items = listOf(value);
  if (!items.every((item) => isScalar(item) && !String(item).includes("\n"))) return null;
  /** @param {string | null} text */
  const split = (text) => (text ?? "").split("\n").flatMap((item) => item.trim() || []);
  return prose(placeholder, { class: "mono", rows: 1 })(items.join("\n"), (text) => change(packed(split(text), value)), key);
};

/**
 * @param {(string | [value: string, label: string])[]} options
 * @param {string} value
 * @param {(value: string) => void} change
 * @param {import("../lib/dom.js").Attributes} attributes
 */
export function select(options, value, change, attributes) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (!pairs.some(([option]) => option === value)) pairs.unshift([value, value]);
  return h("select", { ...attributes, onchange: (event) => change(event.target.value) }, pairs.map(([option, label]) => h("option", { value: option, selected: option === value }, label)));
}

/**
 * Rows that can be added and removed.
 * @template T
 * @param {{items: T[], key: string, noun: string, blank: () => T, changed: () => void, row: (item: T, key: string) => import("../lib/dom.js").Child, keepLast?: boolean}} list
 */
function rows({ items, key, noun, blank, changed, row, keepLast }) {
  const element = h("div", { class: "rows" });
  /** @type {(index: number, ...added: T[]) => void} */
  function splice(index, ...added) {
    items.splice(index, 1 - added.length, ...added);
    draw();
    /** @type {HTMLElement | null} */ (added.length > 0 ? element.children[index].querySelector("input, textarea") : element.lastElementChild)?.focus();
    // Apart from the typing before and after it, it is plain which item came or went, and comments stay with theirs.
    element.dispatchEvent(new Event("reshape", { bubbles: true }));
    changed();
    element.dispatchEvent(new Event("reshape", { bubbles: true }));
  }
  function draw() {
    const fixed = keepLast ? items.length - 1 : items.length;
    /** @param {number} i */
    const remove = (i) => h("button", { class: "button quiet", "aria-label": `Remove ${noun} ${i + 1}`, onclick: () => splice(i) }, icon("close"));
    fill(
      element,
      items.map((item, i) => h("div", { class: "rows-item" }, h("div", {}, row(item, `${key}:${i}`)), i < fixed && remove(i))),
      h("button", { class: "button quiet", "data-key": `${key}:add`, onclick: () => splice(fixed, blank()) }, icon("plus"), `Add ${noun}`),
    );
  }
  draw();
  return element;
}

/**
 * Edits one key of a row in place.
 * @type {(item: Record<string, any>, name: string, changed: () => void) => (value: unknown) => void}
 */
const assign = (item, name, changed) => (value) => {
  item[name] = value ?? undefined;
  changed();
};

/** @type {(item: Record<string, any>, main: string, short: boolean) => unknown} An item that has only its main key is written as that key's value. */
const shortened = (item, main, short) => (short && Object.entries(item).every(([name, value]) => name === main || value === undefined) ? item[main] : item);

/** @type {(value: unknown, main: string) => {fields: Record<string, any>, short: boolean}[]} */
const expanded = (value, main) => listOf(value).map((item) => (isMap(item) ? { fields: { ...item }, short: false } : { fields: { [main]: item }, short: true }));

/** @type {Control} Shell commands, or the project's own by name. */
export const commands = (value, change, key) => {
  const items = expanded(value, "run");
  const changed = () => change(packed(items.filter(({ fields }) => fields.run || fields.use).map(({ fields, short }) => shortened(fields, "run", short)), value ?? []));
  /** @type {(item: (typeof items)[0], key: string) => import("../lib/dom.js").Child} */
  function row({ fields }, key) {
    let kind = fields.use ? "use" : "run";
    /** @param {string} next */
    const setKind = (next) => {
      [fields[kind], fields[next], kind] = [undefined, fields[kind], next];
      changed();
    };
    const text = line("go test ./...", { class: "mono", "aria-label": "Command" })(fields[kind], (typed) => assign(fields, kind, changed)(typed), key);
    return [
      text,
      select([["run", "shell"], ["use", "project's"]], kind, setKind, { "aria-label": "Kind of command", title: "Shell text, or the name of one of the project's commands, such as test", "data-key": `${key}:kind` }),
      select([["", "must pass"], ["fail", "must fail"]], fields.expect === "fail" ? "fail" : "", (expect) => assign(fields, "expect", changed)(expect || null), { "aria-label": "Expected result", "data-key": `${key}:expect` }),
    ];
  }
  return rows({ items, key, noun: "command", blank: () => ({ fields: {}, short: true }), changed, row });
};

/** @type {Control} */
export const voters = (value, change, key) => {
  const items = expanded(value, "check");
  const changed = () => change(packed(items.filter(({ fields }) => fields.check).map(({ fields, short }) => shortened(fields, "check", short)), value ?? []));
  /** @type {(item: (typeof items)[0], key: string) => import("../lib/dom.js").Child} */
  const row = ({ fields }, key) => [
    prose("What this voter judges", { "aria-label": "Voter's criteria" })(fields.check, assign(fields, "check", changed), key),
    line("The default model", { "aria-label": "Voter's model" })(fields.model, assign(fields, "model", changed), `${key}:model`),
  ];
  return rows({ items, key, noun: "voter", blank: () => ({ fields: {}, short: false }), changed, row });
};

/** @type {(targets: string[], implied: string) => Control} Conditional routes, and last the one that is taken otherwise. */
export const routes = (targets, implied) => (value, change, key) => {
  const items = expanded(value, "to");
  if (items.length === 0) items.push({ fields: {}, short: true });
  const last = items[items.length - 1].fields;
  function changed() {
    const written = items.filter(({ fields }) => fields.when || fields === last);
    change(written.length === 1 && !last.when ? (last.to ?? null) : written.map(({ fields, short }) => shortened({ ...fields, to: fields.to ?? implied }, "to", short && Array.isArray(value))));
  }
  /** @type {(item: (typeof items)[0], key: string) => import("../lib/dom.js").Child} */
  function row({ fields }, key) {
    const isConditional = fields !== last || fields.when;
    const word = isConditional ? "then" : items.length > 1 ? "else" : "go to";
    const target = select([["", `${implied} (default)`], ...targets], String(fields.to ?? ""), (to) => assign(fields, "to", changed)(to || null), { "data-key": key });
    const condition = line("fail_count > 1", { class: "mono" })(fields.when, assign(fields, "when", changed), `${key}:when`);
    return [isConditional && h("label", { class: "clause" }, h("small", {}, "if"), condition), h("label", { class: "clause" }, h("small", {}, word), target)];
  }
  return rows({ items, key, noun: "condition", blank: () => ({ fields: { when: undefined }, short: false }), changed, row, keepLast: true });
};

/** @type {(noun: string, placeholder: string, hasChoices?: boolean) => Control} Names and values. With choices, commas make a list. */
export const pairs = (noun, placeholder, hasChoices) => (value, change, key) => {
  if (value != null && (!isMap(value) || !Object.values(value).every((each) => isScalar(each) || (hasChoices && Array.isArray(each))))) return null;
  const items = Object.entries(value ?? {}).map(([name, value]) => ({ name, value }));
  function changed() {
    const named = items.filter(({ name }) => name);
    change(named.length > 0 ? Object.fromEntries(named.map(({ name, value }) => [name, value ?? ""])) : null);
  }
  /** @param {string | null} text */
  const read = (text) => (hasChoices && text?.includes(",") ? text.split(",").flatMap((choice) => choice.trim() || []) : text);
  /** @type {(item: (typeof items)[0], key: string) => import("../lib/dom.js").Child} */
  const row = (item, key) =>
    h(
      "div",
      { class: "two" },
      line("name", { class: "mono", "aria-label": `Name of ${noun}` })(item.name, assign(item, "name", changed), key),
      line(placeholder, { "aria-label": `Value of ${noun}` })(listOf(item.value).join(", "), (text) => assign(item, "value", changed)(read(text)), `${key}:value`),
    );
  return rows({ items, key, noun, blank: () => ({ name: "", value: "" }), changed, row });
};

/** @type {(members: [name: string, label: string, control: Control][]) => Control} A map with known keys. */
export const group = (members) => (value, change, key) => {
  if (value != null && !isMap(value)) return null;
  const fields = { ...value };
  const changed = () => change(Object.values(fields).some((each) => each != null) ? fields : null);
  return h("div", { class: "two" }, members.map(([name, label, control]) => h("label", { class: "field" }, h("small", {}, label), control(fields[name], assign(fields, name, changed), `${key}:${name}`))));
};

/** @type {Control} Where a step's items come from. */
export const itemSource = (value, change, key) => {
  const [fileKind] = isMap(value) ? Object.keys(value) : [];
  let kind = fileKind ?? (Array.isArray(value) ? "list" : value ? "output" : "");
  const slot = h("div", { class: "field" });
  /** @param {any} current */
  function draw(current) {
    const example = { list: "One item on each line", output: "steps.plan.files", checklist: "tasks.md", prd: "prd.json" }[kind] ?? "";
    /** @param {unknown} typed */
    const wrap = (typed) => (typed == null || kind === "output" ? typed : kind === "list" ? listOf(typed) : { [kind]: typed });
    fill(slot, kind && (kind === "list" ? lines(example) : line(example, { class: "mono" }))(current, (typed) => change(wrap(typed)), `${key}:source`));
    slot.firstElementChild?.setAttribute("aria-label", "Items");
    slot.hidden = !kind;
  }
  draw(fileKind ? value[fileKind] : value);
  /** @param {string} next */
  function setKind(next) {
    kind = next;
    draw(null);
    change(null);
  }
  /** @type {[string, string][]} */
  const options = [["", "Once"], ["list", "For each of a list"], ["output", "For each of a step's output"], ["checklist", "For each box of a checklist"], ["prd", "For each story of a prd.json"]];
  return h("div", { class: "field" }, select(options, kind, setKind, { "aria-label": "Repeat", "data-key": key }), slot);
};
