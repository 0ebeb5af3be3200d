// The YAML pane: a real text box, made transparent, over a coloured copy of its lines.

import { h } from "../lib/dom.js";

/** @import { Problem } from "./draft.js" */

/** @typedef {[kind: string, text: string]} Token */

const lineStart = /^(\s*(?:-\s+)*)(?:([^\s"'#[{][^#]*?|"[^"]*"|'[^']*')(:)(?=\s|$))?/;
const inValue = /(?<comment>(?<=^|\s)#.*)|(?<string>(?<=(?:^|[[{,:])\s*)(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'))|(?<name>\{\{[^{}]*\}\}|(?<=^\s*)[&*]\S+)|(?<key>(?<=[{,] ?)[\w-]+(?=: ))/g;
const inBlock = /(?<name>\{\{[^{}]*\}\})/g;
const longestColoured = 2000;

/**
 * @param {string} text
 * @param {RegExp} pattern Its groups name the kinds.
 */
function split(text, pattern) {
  /** @type {Token[]} */
  const tokens = [];
  let at = 0;
  for (const match of text.matchAll(pattern)) {
    const [kind] = Object.entries(match.groups ?? {}).find(([, found]) => found) ?? [""];
    tokens.push(["", text.slice(at, match.index)], [kind, match[0]]);
    at = match.index + match[0].length;
  }
  return tokens.concat([["", text.slice(at)]]);
}

/**
 * @param {string} line
 * @param {boolean} isProse
 * @returns {Token[]}
 */
function tokenize(line, isProse) {
  if (line.length > longestColoured) return [["", line]];
  if (isProse) return split(line, inBlock);
  const [head = "", dashes = "", key = "", colon = ""] = line.match(lineStart) ?? [];
  return [["mark", dashes], ["key", key], ["mark", colon], ...split(line.slice(head.length), inValue)];
}

/**
 * Gives each line a first character that says whether it is inside a block scalar.
 * @param {string} text
 */
function classify(text) {
  let blockUnder = -1;
  return text.split("\n").map((line) => {
    if (blockUnder >= 0 && (line.search(/\S/) > blockUnder || !line.trim())) return `|${line}`;
    blockUnder = line.length < longestColoured && /[:-] +[|>][-+\d]*( +#.*)? *$/.test(line) ? line.search(/[^\s-]/) - (/^\s*- +[|>]/.test(line) ? 2 : 0) : -1;
    return ` ${line}`;
  });
}

/** @param {string} classified */
const drawLine = (classified) =>
  h("div", {}, tokenize(classified.slice(1), classified[0] === "|").map(([kind, text]) => (kind && text ? h("span", { class: `yaml-${kind}` }, text) : text)));

/** @param {{typed: (text: string) => void, moved: (line: number) => void}} listener */
export function createSource(listener) {
  const copy = h("div", { class: "source-lines", "aria-hidden": "true" });
  const box = h("textarea", { "aria-label": "YAML", spellcheck: "false", autocapitalize: "off", autocomplete: "off", onkeydown });
  const element = h("div", { class: "source" }, h("div", { class: "source-sheet" }, copy, box));
  /** @type {string[]} */
  let drawn = [];
  /** @type {(() => void)[]} */
  let unmark = [];
  /** Whether the caret is where a click has put it. */
  let clicked = false;

  const moved = () => listener.moved(box.value.slice(0, box.selectionStart).split("\n").length);
  box.addEventListener("input", () => listener.typed(box.value));
  for (const event of ["keyup", "click"]) box.addEventListener(event, moved);
  for (const event of ["mousedown", "keydown", "blur"]) {
    box.addEventListener(event, () => {
      clicked = event === "mousedown";
    });
  }

  /** @param {KeyboardEvent} event Enter keeps the indentation. Tab is left to move the focus. */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
    const indent = (line.match(/^ *(- +(?=[\w-]+:))?/)?.[0].length ?? 0) + (/:( +[|>][-+]?)?$/.test(line) ? 2 : 0);
    document.execCommand("insertText", false, `\n${" ".repeat(indent)}`); // Unlike setRangeText, it scrolls to the caret.
  }

  /** @param {string} text A change that was not typed here takes the caret and is scrolled into view, unless a click here has overtaken it. */
  function setText(text) {
    const typedHere = box.value === text;
    if (!typedHere) {
      const [same, tail] = overlap(box.value, text);
      const [start, end] = [box.selectionStart, box.selectionEnd].map((at) => carried(at, box.value, text));
      box.setRangeText(text.slice(same, text.length - tail), same, box.value.length - tail, "end");
      if (clicked) box.setSelectionRange(start, end);
    }
    const lines = classify(text);
    const [same, tail] = overlap(drawn, lines);
    for (let i = drawn.length - tail - 1; i >= same; i--) copy.children[i].remove();
    const added = document.createDocumentFragment();
    for (const line of lines.slice(same, lines.length - tail)) added.append(drawLine(line));
    copy.insertBefore(added, copy.children[same] ?? null);
    drawn = lines;
    if (typedHere) return;
    if (clicked) moved();
    else reveal(same + 1, Math.max(same + 1, lines.length - tail));
  }

  /**
   * @param {{first: number, last: number} | undefined} selected
   * @param {Problem[]} problems
   */
  function mark(selected, problems) {
    for (const undo of unmark) undo();
    unmark = [];
    /** @type {(line: number, name: string, value: string) => void} */
    const set = (line, name, value) => {
      const row = copy.children[Math.min(line, drawn.length) - 1];
      row?.setAttribute(name, value);
      unmark.push(() => row?.removeAttribute(name));
    };
    for (let line = selected?.first ?? 1; line <= (selected?.last ?? 0); line++) set(line, "data-selected", "");
    for (const problem of problems.toReversed()) if (!problem.file) set(problem.line, "data-problem", problem.message);
  }

  /**
   * Scrolls this pane alone, and no further than it must.
   * @param {number} first
   * @param {number} last
   */
  function reveal(first, last) {
    const [top, bottom] = [first, last].map((line) => /** @type {HTMLElement | undefined} */ (copy.children[Math.min(line, drawn.length) - 1]));
    if (!top || !bottom) return;
    const margin = 24;
    const lowest = bottom.offsetTop + bottom.offsetHeight + margin - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), top.offsetTop - margin);
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  function goTo(line, column) {
    const at = offsetOf(box.value, line, column);
    box.setSelectionRange(at, at);
    box.focus({ preventScroll: true });
    reveal(line, line);
    moved();
  }

  return { element, setText, mark, reveal, goTo };
}

/** @type {(text: string, line: number, column: number) => number} */
function offsetOf(text, line, column) {
  const lines = text.split("\n");
  return lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0) + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
}

/**
 * Finds a place again after a change. Between two changed parts, as of a rename, it keeps its line and column.
 * @type {(at: number, before: string, after: string) => number}
 */
function carried(at, before, after) {
  const [, tail] = overlap(before, after);
  if (at > before.length - tail) return at + after.length - before.length;
  const lines = before.slice(0, at).split("\n");
  return offsetOf(after, lines.length, [...lines[lines.length - 1]].length + 1);
}

/**
 * Counts what two sequences share at their start, and then at their end.
 * @param {ArrayLike<string>} a
 * @param {ArrayLike<string>} b
 */
function overlap(a, b) {
  const most = Math.min(a.length, b.length);
  let [same, tail] = [0, 0];
  while (same < most && a[same] === b[same]) same++;
  while (tail < most - same && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [same, tail];
}
