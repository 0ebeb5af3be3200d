// What a person can do to a run.

import { post, url } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { icon } from "../../lib/icons.js";
import { dialog, field, toast } from "../../lib/widgets.js";

/** @import { Overview, Stop } from "./types.js" */

/**
 * @param {import("../../lib/icons.js").IconName} name
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {string} [style]
 */
const button = (name, text, onclick, style = "") => h("button", { type: "button", class: `button ${style}`, onclick }, icon(name), text);

/** @param {string} text */
const explain = (text) => h("p", { class: "muted" }, text);

/** @param {string} placeholder */
const textBox = (placeholder) => h("textarea", { rows: 4, required: true, autofocus: true, placeholder });

/** @param {() => Overview} current */
export function commandButtons(current) {
  /** @type {(command: string, body: object, done: string) => Promise<void>} */
  const send = (command, body, done) => post(url`runs/${current().run}/commands/${command}`, body).then(() => toast(done));

  function steer() {
    const note = textBox("The bug is in parser.go, not lexer.go");
    const body = field("Note", note, "It goes into the agent's next request, and stays until that step passes. Verifiers never see it.");
    dialog({ title: "Steer the agent", action: "Send", body, submit: () => send("steer", { text: note.value }, "The agent will get your note.") });
  }

  function rewind() {
    const steps = current().rewindable;
    const step = h("select", { required: true }, steps.map((path) => h("option", { selected: path === steps.at(-1) }, path)));
    const [reason, keep] = [textBox("What went wrong, for the agent and the report"), h("input", { type: "checkbox" })];
    dialog({
      title: "Rewind",
      action: "Rewind",
      body: [
        explain("The run and its files go back to where the step was entered. What that undoes is checkpointed first."),
        field("Step", step),
        field("Reason", reason),
        h("label", { class: "choice" }, keep, "Leave the files as they are"),
      ],
      submit: () => send("rewind", { step: step.value, text: reason.value, keep_files: keep.checked }, `Rewound to ${step.value}.`),
    });
  }

  function reset() {
    const body = explain("The present step starts again in a fresh context. The files and the step's fail count are kept.");
    dialog({ title: "Reset the step", action: "Reset", body, submit: () => send("reset", {}, "The step starts afresh.") });
  }

  function cancel() {
    const body = explain("Its work stops, and it cannot be continued. The files that it has changed stay as they are.");
    dialog({ title: "Cancel this run?", action: "Cancel the run", danger: true, body, submit: () => send("cancel", {}, "Cancelled.") });
  }

  return [button("chat", "Steer", steer), button("rewind", "Rewind", rewind), button("reset", "Reset", reset), button("stop", "Cancel", cancel, "danger")];
}

/** @param {string} text */
const code = (text) => h("code", {}, text);

/**
 * Stands in for the buttons of a run that only ralphflow-cluster can change.
 * @param {string} id
 */
export const clusterNote = (id) =>
  h("p", { class: "muted" }, "This run is on a cluster, and is shown as last seen. ", code(`ralphflow-cluster logs -f ${id}`), " keeps it live here. To steer, rewind, reset or cancel it, give that command to ", code("ralphflow-cluster"), ".");

/** A click that was aimed at one gate's button must not land on that of the next. */
const settleMs = 700;

/**
 * Says what a run waits for. Its answers name this stop, whatever the run has done by the time that they are sent.
 * @param {Overview} run
 * @param {Stop} stop
 * @param {(attempt: number, tab?: string) => void} reveal
 */
export function stopNotice(run, stop, reveal) {
  const trouble = h("p", { class: "problem", role: "alert" });
  const answer = (/** @type {object} */ body) => post(url`runs/${run.run}/continue`, { place: stop.place, ...body });
  const atGate = run.pause_reason === "gate";
  const goOn = atGate ? button("check", "Approve", resume, "primary") : button("play", stop.raise ? `Resume with ${stop.raise}` : "Resume", resume, "primary");
  goOn.ariaDisabled = "true";
  setTimeout(() => goOn.removeAttribute("aria-disabled"), settleMs);

  async function resume() {
    if (goOn.ariaDisabled) return;
    goOn.ariaDisabled = "true";
    try {
      await answer({ raise: Boolean(stop.raise) });
      toast(atGate ? "Approved." : "Resumed.");
    } catch (error) {
      trouble.textContent = /** @type {Error} */ (error).message;
      if (!trouble.isConnected) toast(trouble.textContent);
      goOn.ariaDisabled = null;
    }
  }

  function reject() {
    const reason = textBox("Handle the empty title too");
    const body = field("What should change?", reason, "The step goes back to the agent with this. It counts as no failure.");
    dialog({ title: "Request changes", action: "Send back", body, submit: () => answer({ reject: reason.value }) });
  }

  const toType = h("p", {}, atGate ? "To approve, type " : "To resume, type ", code(stop.command), atGate && [". To request changes, add ", code('--reject "…"')], ".");
  return h(
    "section",
    { class: "notice", "aria-label": "Waiting for you" },
    icon(atGate ? "person" : "alert"),
    h("div", {}, h("h2", {}, atGate ? `Your approval is needed at ${stop.where}` : `Stopped at ${stop.where}`), h("p", {}, stop.why, stop.folder && [" The branch's files are in ", code(stop.folder)]), run.cluster && toType),
    h(
      "div",
      { class: "row" },
      atGate && button("file", "Review changes", () => reveal(stop.place.attempt, "Changes")),
      !run.cluster && [atGate && button("chat", "Request changes", reject), goOn],
    ),
    stop.detail && h("pre", { class: "output", tabindex: 0 }, stop.detail),
    trouble,
  );
}
