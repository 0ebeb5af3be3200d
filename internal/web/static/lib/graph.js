// Draws a workflow that the server has laid out.

import { h, svg } from "./dom.js";
import { icon } from "./icons.js";
import { look } from "./widgets.js";

/**
 * These three are internal/graph's.
 * @typedef {{width: number, height: number, nodes: GraphNode[], edges: GraphEdge[]}} Graph
 * @typedef {{path: string, id: string, kind: string, workflow?: string, gates?: string[], max_fail_count?: number, branches?: GraphNode[],
 *   lines?: {role: string, text: string}[], x: number, y: number, width: number, height: number}} GraphNode
 * @typedef {{from: string, to: string, kind: "pass" | "fail", route: number, when?: string, retry?: boolean, label?: string,
 *   label_at: {x: number, y: number, align: string}, points: {x: number, y: number}[], d: string}} GraphEdge
 */

/**
 * @typedef {object} GraphOptions
 * @property {string} [selected] A node's path.
 * @property {(node: GraphNode) => void} [onselect] Makes each step a button.
 * @property {(node: GraphNode) => {status: string, note?: string} | undefined} [standing] Where a run is with a node.
 * @property {(edge: GraphEdge) => boolean} [taken] Whether a run has gone along an edge. The others fade.
 * @property {(group: SVGGElement, node: GraphNode) => void} [eachNode] May add to a node, in the graph's coordinates.
 * @property {(group: SVGGElement, edge: GraphEdge) => void} [eachEdge]
 */

/** @type {Record<string, import("./icons.js").IconName>} */
const kindIcons = { do: "chat", run: "terminal", workflow: "arrow", for_each: "branch", parallel: "branch", race: "branch", end: "check" };
/** @type {typeof kindIcons} */
const lineIcons = { checks: "check", gates: "person" };

/**
 * @param {Graph} graph
 * @param {GraphOptions} [options]
 */
export function drawGraph(graph, options = {}) {
  const { width, height } = graph;
  const frame = { class: "graph", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "The workflow's steps", style: { "--width": `${width}px` } };
  const isTaken = (/** @type {GraphEdge} */ edge) => Number(options.taken?.(edge) ?? true);
  const edges = graph.edges.toSorted((a, b) => isTaken(a) - isTaken(b)).map((edge) => drawEdge(edge, options));
  /** @type {(node: GraphNode) => SVGGElement[]} */
  const withBranches = (node) => [drawNode(node, graph, options), ...(node.branches ?? []).flatMap(withBranches)];
  return svg("svg", frame, edges, graph.nodes.flatMap(withBranches));
}

/**
 * @param {GraphEdge} edge
 * @param {GraphOptions} options
 */
function drawEdge(edge, { taken, eachEdge }) {
  const [before, tip] = edge.points.slice(-2);
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const group = svg(
    "g",
    { class: `edge ${edge.kind} ${taken ? (taken(edge) ? "taken" : "untaken") : ""}`, "aria-hidden": "true" },
    edge.when && svg("title", {}, edge.when),
    svg("path", { class: "line", d: edge.d }),
    svg("path", { class: "head", d: "M0 0-7-4v8z", transform: `translate(${tip.x} ${tip.y}) rotate(${angle})` }),
    edge.label && svg("text", { x: edge.label_at.x, y: edge.label_at.y, "text-anchor": edge.label_at.align }, edge.label),
  );
  eachEdge?.(group, edge);
  return group;
}

/**
 * @param {GraphNode} node
 * @param {Graph} graph
 * @param {GraphOptions} options
 */
function drawNode(node, graph, { selected, onselect, standing, eachNode }) {
  const { status = "", note = "" } = standing?.(node) ?? {};
  const lines = node.lines ?? [];
  const routes = graph.edges.filter((edge) => edge.from === node.path).map((edge) => `on ${edge.kind} to ${edge.to}`);
  const isButton = onselect && node.kind !== "end";
  const box = { x: node.x, y: node.y, width: node.width, height: node.height };
  const text = h(
    "div",
    { class: "node-text" },
    h("div", { class: "node-title" }, icon(status ? look(status).name : (kindIcons[node.kind] ?? "circle")), h("b", { class: "clip" }, node.id), h("small", {}, note)),
    lines.map((line) => h("div", { class: `node-line ${line.role}` }, lineIcons[line.role] && icon(lineIcons[line.role]), h("span", { class: "clip", title: line.text }, line.text))),
  );
  const group = svg(
    "g",
    {
      class: `node ${node.kind} ${look(status).tone}`,
      "data-key": `node:${node.path}`,
      "data-status": status || null,
      "aria-label": [node.id, status, note, ...lines.map((line) => line.text), ...routes].filter(Boolean).join(", "),
      role: isButton ? "button" : "img",
      ...(isButton && {
        tabindex: 0,
        "aria-pressed": String(selected === node.path),
        onclick: () => onselect(node),
        onkeydown: (/** @type {KeyboardEvent} */ event) => {
          if (event.target !== group || (event.key !== "Enter" && event.key !== " ")) return;
          event.preventDefault();
          onselect(node);
        },
      }),
    },
    svg("rect", { ...box, rx: node.kind === "end" ? node.height / 2 : 10 }),
    svg("foreignObject", box, text),
  );
  eachNode?.(group, node);
  return group;
}
