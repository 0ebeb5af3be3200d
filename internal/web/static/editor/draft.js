// The text being edited, which is the one truth, with its history and what the server makes of it.

import { post } from "../lib/api.js";

/**
 * These are internal/yamledit's and internal/draft's.
 * @typedef {{op: string, step?: string, field?: string, value?: unknown, to?: string, index?: number, on?: boolean}} Edit
 * @typedef {{id: string, parent?: string, first: number, last: number, fields: Record<string, any>, lines: Record<string, number>}} Step
 * @typedef {{fields: Record<string, any>, lines: Record<string, number>, steps: Step[]}} Outline
 * @typedef {{file: string, line: number, column: number, message: string, hint?: string, step?: string, field?: string}} Problem
 * @typedef {{text: string, outline: Outline | null, graph: import("../lib/graph.js").Graph | null, problems: Problem[], warnings: string[]}} Review
 */

/**
 * @typedef {object} Job
 * @property {() => Edit[]} edits Asked for when their turn comes, since a rename before them changes their step's id.
 * @property {string} [burst] Jobs in a row with the same burst are keystrokes: each replaces the last, and they undo as one.
 * @property {() => void} [done] Runs before anything is drawn.
 */

const typing = "yaml";
const pauseThatEndsTyping = 1000;
const mostUndos = 300;

export class Draft {
  /** @type {{text: string, burst?: string, at: number}[]} */
  #history;
  #index = 0;
  /** @type {Job[]} */
  #jobs = [];
  #busy = false;
  /** Resolves once the review is that of the text. */
  settled = Promise.resolve();
  /** @type {Review} */
  review = { text: "\0", outline: null, graph: null, problems: [], warnings: [] };

  /**
   * @param {string} name
   * @param {string} text
   * @param {{changed: () => void, failed: (error: Error) => void}} listener
   */
  constructor(name, text, listener) {
    this.name = name;
    this.listener = listener;
    this.#history = [{ text, at: 0 }];
  }

  get text() {
    return this.#history[this.#index].text;
  }

  get busy() {
    return this.#busy;
  }

  /** @param {-1 | 1} direction */
  canGo(direction) {
    return this.#history[this.#index + direction] !== undefined;
  }

  /** @param {-1 | 1} direction Undo or redo. */
  async go(direction) {
    await this.settled;
    if (!this.canGo(direction)) return;
    this.#index += direction;
    this.#history[this.#index].burst = undefined;
    this.sync();
  }

  /** @param {string} text What the YAML box now holds. */
  type(text) {
    this.#record(text, typing, this.#continues(typing) && Date.now() - this.#history[this.#index].at < pauseThatEndsTyping);
    this.sync();
  }

  /** @param {string} text */
  replace(text) {
    this.#record(text, undefined, false);
    this.sync();
  }

  /** @param {Job} job */
  edit(job) {
    if (job.burst && this.#jobs.at(-1)?.burst === job.burst) this.#jobs.pop();
    this.#jobs.push(job);
    this.sync();
  }

  /** Brings the review up to date. */
  sync() {
    if (!this.#busy) {
      this.#busy = true;
      this.settled = Promise.resolve().then(() => this.#work());
    }
    this.listener.changed();
  }

  /** @param {string | undefined} burst */
  #continues(burst) {
    return burst !== undefined && this.#history[this.#index].burst === burst;
  }

  /**
   * @param {string} text
   * @param {string | undefined} burst
   * @param {boolean} amend Whether it takes the place of the newest text.
   */
  #record(text, burst, amend) {
    if (text === this.text) return;
    const kept = this.#history.slice(0, amend ? this.#index : this.#index + 1);
    this.#history = kept.at(-1)?.text === text ? kept : [...kept, { text, burst, at: Date.now() }].slice(-mostUndos);
    this.#index = this.#history.length - 1;
  }

  // One request at a time, so that answers cannot overtake each other.
  async #work() {
    while (this.#jobs.length > 0 || this.review.text !== this.text) {
      const job = this.#jobs.shift();
      const before = this.text;
      // Starting each keystroke from before the burst leaves no trace of the states between, such as quotes.
      const amend = this.#continues(job?.burst);
      const text = amend ? this.#history[this.#index - 1].text : before;
      try {
        /** @type {Review} */
        const review = await post("editor/review", { name: this.name, text, edits: job?.edits() });
        if (this.text !== before) {
          if (job) this.#jobs.unshift(job);
          continue;
        }
        this.#record(review.text, job?.burst, amend);
        this.review = review;
        job?.done?.();
        this.listener.changed();
      } catch (error) {
        this.listener.failed(/** @type {Error} */ (error));
        if (!job) break;
      }
    }
    this.#busy = false;
    this.listener.changed();
  }
}
