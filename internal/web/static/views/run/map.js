// The workflow as a graph, with where the run is in it, and its workers.

import { get, url } from "../../lib/api.js";
import { h, refresh } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { drawGraph } from "../../lib/graph.js";
import { card, mark, segments, toast } from "../../lib/widgets.js";
import { standing } from "./types.js";

/** @import { Graph, GraphNode } from "../../lib/graph.js" */
/** @import { Overview, Standing } from "./types.js" */

/** @type {(node: GraphNode) => GraphNode[]} */
const withBranches = (node) => [node, ...(node.branches ?? []).flatMap(withBranches)];

/**
 * @param {string} id
 * @param {(attempt: number) => void} reveal
 * @returns {import("../../lib/tabs.js").Pane<Overview>}
 */
export function mapPane(id, reveal) {
  /** @type {Map<string, Graph>} */
  const graphs = new Map();
  /** @type {Overview} */
  let run;
  /**
   * The path of the step whose workflow the person has asked for. Until then the graph follows the run.
   * @type {string | undefined}
   */
  let chosen;
  const [levels, canvas, workers] = [h("div", { class: "scroll" }), h("div", { class: "canvas" }), h("div", { class: "stack" })];

  /** @param {string} path */
  async function load(path) {
    /** @type {Graph} */
    const graph = graphs.get(path) ?? (await get(url`runs/${id}/graph?path=${path}`));
    graphs.set(path, graph);
    return graph;
  }

  /** @param {string} path */
  function enter(path) {
    chosen = path;
    update(run).catch((error) => toast(error.message));
  }

  /**
   * Returns the paths of the callers on the way to a step, after "" for the top.
   * @param {string} path
   */
  async function callersOf(path) {
    const chain = [""];
    for (;;) {
      const nodes = (await load(chain[chain.length - 1])).nodes.flatMap(withBranches);
      const caller = nodes.find((node) => node.workflow && `${path}/`.startsWith(`${node.path}/`));
      if (!caller) return chain;
      chain.push(caller.path);
    }
  }

  /** @param {Overview} now */
  async function update(now) {
    run = now;
    const chain = await callersOf(chosen ?? (run.status === "completed" ? "" : run.path));
    const level = chain[chain.length - 1];
    const graph = await load(level);
    const names = chain.map((path) => /** @type {[string, string]} */ ([path, path.split("/").at(-1) || run.workflow]));
    refresh(levels, chain, () => (chain.length > 1 ? segments("Level", names, level, enter) : h("span", { class: "tag" }, run.workflow)));
    refresh(canvas, [level, run.status, run.steps, run.taken], () =>
      drawGraph(graph, {
        standing: (node) => standingAt(run, node),
        taken: (edge) => run.taken.includes(`${edge.from} ${edge.kind} ${edge.to}`),
        onselect(node) {
          const latest = run.steps[node.path]?.latest;
          if (node.workflow) enter(node.path);
          else if (latest) reveal(latest);
          else toast(`${node.id} has not run yet.`);
        },
      }),
    );
    keepInView(canvas, run.path);
    // The branches of a parallel are in the graph already.
    const drawn = new Set(graph.nodes.filter((node) => node.branches).map((node) => node.path));
    const fanned = Object.entries(run.steps).filter(([path, step]) => step.workers && !drawn.has(path)).sort(([, a], [, b]) => b.latest - a.latest);
    workers.hidden = fanned.length === 0;
    refresh(workers, fanned, () => fanned.map(([path, step]) => drawWorkers(path, step, reveal)));
  }

  return { element: h("div", { class: "stack" }, card("Workflow", canvas, levels), workers), update };
}

/**
 * Scrolls a graph that is larger than its canvas to a step, once for each step that the run comes to.
 * @param {HTMLElement} canvas
 * @param {string} path
 */
function keepInView(canvas, path) {
  const node = canvas.querySelector(`[data-key="node:${CSS.escape(path)}"]`)?.getBoundingClientRect();
  if (!node || canvas.dataset.at === path) return;
  canvas.dataset.at = path;
  const box = canvas.getBoundingClientRect();
  canvas.scrollBy(node.x + node.width / 2 - box.x - box.width / 2, node.y + node.height / 2 - box.y - box.height / 2);
}

/**
 * @param {Overview} run
 * @param {GraphNode} node
 */
function standingAt(run, node) {
  if (node.kind === "end") {
    const reached = node.path === "done" ? run.status === "completed" : run.taken.some((edge) => edge.endsWith(` ${node.path}`));
    return { status: reached ? "completed" : "pending" };
  }
  const step = run.steps[node.path];
  if (!step?.attempts) return { status: "pending" };
  if (step.fail_count > 0) return { status: step.status, note: `failed ${step.fail_count} of ${node.max_fail_count}` };
  if (step.workers && !node.branches && !step.more_workers) {
    return { status: step.status, note: `${step.workers.filter((worker) => worker.status.endsWith("verified")).length} of ${step.workers.length} done` };
  }
  if (step.status === "unverified") return { status: step.status, note: "unverified" };
  return { status: step.status, note: step.attempts > 1 ? count(step.attempts, "attempt") : "" };
}

/**
 * @param {string} path
 * @param {Standing} step
 * @param {(attempt: number) => void} reveal
 */
function drawWorkers(path, { workers = [], tally, more_workers }, reveal) {
  const items = workers.map((worker) =>
    h(
      "li",
      {},
      h(
        "button",
        { type: "button", "data-key": worker.id, disabled: !worker.latest, onclick: () => reveal(worker.latest) },
        mark(worker.pause_reason ? "paused" : worker.status),
        h("span", { class: "clip", title: worker.name }, worker.name),
        h("small", {}, standing(worker), worker.fail_count ? `, ${count(worker.fail_count, "failure")}` : ""),
      ),
    ),
  );
  const rest = more_workers && h("li", { class: "card-body muted" }, `And ${more_workers} more.`);
  return card(`Workers of ${path}`, h("ul", { class: "workers" }, items, rest), h("small", { class: "muted" }, tally));
}
