// What the server sends of a run. The Go types have the same names, and the comments.

/** @import { Usage } from "../../lib/format.js" */

/**
 * @typedef {{run: string, workflow: string, title: string, status: string, pause_reason?: string, step: string, phase: string,
 *   progress: string[], attempts: number, usage: Usage, elapsed_ms: number, began: string, updated: string, cluster?: boolean}} Row
 * @typedef {{turn: number, attempt: number, gate: string}} Place
 * @typedef {{place: Place, why: string, detail: string, raise?: string, command: string, where: string, folder?: string}} Stop
 * @typedef {{id: string, name: string, status: string, step?: string, fail_count?: number, pause_reason?: string, latest: number}} Worker
 * @typedef {{status: string, attempts: number, fail_count: number, latest: number, tally?: string, workers?: Worker[], more_workers?: number}} Standing
 * @typedef {Row & {task: string, activity: string, stop: Stop | null, active: Record<number, string>, focus: number, path: string,
 *   steps: Record<string, Standing>, taken: string[], rewindable: string[], origin: string, tree: string,
 *   spent: {time: string, tokens: number, cost: number}[], by_model: Record<string, Usage>, worktree?: string}} Overview
 * @typedef {{seq: number, changed: number, began: string, ended: string, attempt?: number, number?: number, title: string,
 *   outcome?: string, text?: string, kind?: string, usage?: Usage}} Entry
 * @typedef {{entries: Entry[], earlier?: number}} TimelinePart
 * @typedef {{kind: string, title: string, outcome?: string, note?: string, criterion?: string, text?: string, markdown?: string}} Finding
 * @typedef {{entry: Entry, base: string, from: string, to: string, models: string[], findings: Finding[], omitted: number}} AttemptDetail
 */

/** @type {Record<string, string>} */
const pauses = {
  gate: "needs approval",
  max_failures: "too many failures",
  stalled: "stalled",
  blocked: "blocked",
  budget: "over budget",
  provider_error: "provider error",
  check_error: "no verdict",
};

/**
 * A status in a word or two.
 * @param {{status: string, pause_reason?: string, phase?: string}} run
 */
export function standing({ status, pause_reason = "", phase }) {
  if (status === "running" && phase) return phase === "do" ? "working" : "checking";
  return pauses[pause_reason] ?? status;
}
