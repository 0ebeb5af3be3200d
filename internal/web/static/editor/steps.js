// What the graph and the form both know of steps.

/** @import { Edit, Outline, Step } from "./draft.js" */

/**
 * @typedef {object} Kind
 * @property {string} key The field that holds the work.
 * @property {string} label
 * @property {string} stem Of a new step's id.
 * @property {import("../lib/icons.js").IconName} icon
 * @property {string} hint
 */

/**
 * @typedef {object} Actions
 * @property {(id: string) => void} select The empty id is the workflow itself.
 * @property {(...edits: Edit[]) => void} edit
 * @property {(kind: Kind, after?: string) => void} add After the selected step unless one is named; the empty id puts it first.
 * @property {(id: string, by: number) => void} move
 * @property {(id: string) => void} remove
 */

/** @type {Kind[]} */
export const kinds = [
  { key: "do", label: "Agent", stem: "step", icon: "chat", hint: "An agent follows a prompt." },
  { key: "run", label: "Command", stem: "command", icon: "terminal", hint: "A shell command, with no model." },
  { key: "workflow", label: "Workflow", stem: "call", icon: "arrow", hint: "Another workflow does the work." },
  { key: "parallel", label: "Parallel", stem: "parallel", icon: "branch", hint: "Branches work side by side." },
];

/** @type {(outline: Outline, step: Step) => Kind} */
export const kindOf = (outline, step) => (branchesOf(outline, step.id).length > 0 ? kinds[3] : (kinds.find(({ key }) => key in step.fields) ?? kinds[0]));

/** @type {(outline: Outline, parent: string | undefined) => Step[]} */
export const branchesOf = (outline, parent) => outline.steps.filter((step) => step.parent === parent);

/**
 * A step whose work is still to be written, which the diagnostics will ask for.
 * @param {Outline} outline
 * @param {Kind} kind
 */
export function blankStep(outline, { key, stem }) {
  const taken = new Set(outline.steps.map(({ id }) => id));
  /** @param {string} stem */
  const fresh = (stem) => {
    let n = 1;
    while (taken.has(`${stem}${n}`)) n++;
    taken.add(`${stem}${n}`);
    return `${stem}${n}`;
  };
  return { id: fresh(stem), [key]: key === "parallel" ? [1, 2].map(() => ({ id: fresh("branch"), do: "" })) : "" };
}
