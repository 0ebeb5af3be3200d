// The graph pane. Whatever can be dragged here can also be done with two taps, or with keys.

import { fill, h, refresh, svg } from "../lib/dom.js";
import { drawGraph } from "../lib/graph.js";
import { icon } from "../lib/icons.js";
import { empty } from "../lib/widgets.js";
import { drag } from "./drag.js";
import { kinds } from "./steps.js";

/** @import { Graph, GraphEdge, GraphNode } from "../lib/graph.js" */
/** @import { Problem } from "./draft.js" */

/** @param {import("./steps.js").Actions} actions */
export function createBoard(actions) {
  const canvas = h("div", { class: "canvas", onclick: (event) => event.target.closest(".node, .handle, .edge") || (picking ? pick(undefined) : actions.select("")) });
  const banner = h("div", { class: "board-banner", role: "status" });
  const palette = h("div", { class: "pane-head palette", role: "group", "aria-label": "Add a step" }, h("h2", {}, "Add"), kinds.map(paletteButton));
  const tip = h(
    "div",
    { class: "board-tip" },
    h("p", { class: "clip" }, "Drag or tap a ", h("span", { class: "good" }, "pass"), " or ", h("span", { class: "bad" }, "fail"), " dot to reroute."),
    h("button", { class: "button quiet", "aria-label": "Zoom out", onclick: () => zoom(0.8) }, "−"),
    h("button", { class: "button quiet", "aria-label": "Zoom in", onclick: () => zoom(1.25) }, "+"),
  );
  const element = h("div", { class: "board", onkeydown: (event) => event.key === "Escape" && pick(undefined) }, palette, canvas, tip, banner);
  const ghost = svg("path", { class: "ghost" });
  /** @type {Graph} */
  let graph = { width: 0, height: 0, nodes: [], edges: [] };
  /** @type {GraphEdge | undefined} The edge whose new end is being chosen. */
  let picking;
  let stale = false;

  const sheet = () => /** @type {SVGSVGElement | null} */ (canvas.querySelector("svg.graph"));
  /** @param {string} key */
  const byKey = (key) => /** @type {SVGElement | null} */ (canvas.querySelector(`[data-key="${CSS.escape(key)}"]`));
  /** @param {PointerEvent} event */
  const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet()?.getScreenCTM()?.inverse());
  /** @type {(edge: GraphEdge, node: GraphNode) => boolean} */
  const accepts = (edge, node) => edge.kind === "pass" || node.kind !== "end";
  /** @type {(edge: GraphEdge, to: GraphNode) => void} */
  const connect = (edge, to) => actions.edit({ op: "edge", step: edge.from, field: `on_${edge.kind}`, index: edge.route, to: to.id });

  /** @param {number} factor */
  function zoom(factor) {
    const scale = ((sheet()?.getBoundingClientRect().width ?? 0) / graph.width) * factor;
    canvas.style.setProperty("--zoom", String(Math.max(0.3, Math.min(scale, 2))));
    canvas.classList.add("zoomed");
    reveal(canvas.querySelector('[aria-pressed="true"] b')?.textContent ?? "");
  }

  /** @param {GraphEdge | undefined} edge */
  function pick(edge) {
    if (picking && element.contains(document.activeElement)) byKey(`node:${picking.from}`)?.focus({ preventScroll: true });
    picking = edge;
    canvas.dataset.picking = edge?.kind ?? "";
    for (const node of graph.nodes.filter(({ kind }) => kind === "end")) {
      byKey(`node:${node.path}`)?.setAttribute("tabindex", edge && accepts(edge, node) ? "0" : "-1");
    }
    const cancel = h("button", { class: "button", onclick: () => pick(undefined) }, "Cancel");
    fill(banner, edge ? [h("span", {}, `Choose where ${edge.from} goes on ${edge.kind}`), cancel] : stale && graph.nodes.length > 0 && h("span", {}, "This is the last graph that could be drawn."));
  }

  /** @param {GraphNode} node */
  function choose(node) {
    if (!picking) return node.kind === "end" || actions.select(node.id);
    const top = graph.nodes.find(({ path }) => path === node.path.split("/")[0]);
    if (!top || !accepts(picking, top)) return;
    connect(picking, top);
    pick(undefined);
  }

  /** @type {(down: PointerEvent, edge: GraphEdge) => void} */
  function dragEdge(down, edge) {
    /** @type {GraphNode | undefined} */
    let target;
    /** @param {GraphNode | undefined} node */
    const aim = (node) => {
      canvas.querySelector(".target")?.classList.remove("target");
      if (node) byKey(`node:${node.path}`)?.classList.add("target");
      target = node;
    };
    drag(down, canvas, {
      move(event) {
        const [from, { x, y }, reach] = [edge.points[0], pointOf(event), 12];
        const bend = edge.kind === "fail" ? `${Math.max(from.x, x) + 80} ${(from.y + y) / 2}` : `${Math.min(from.x, x) - 40} ${(from.y + y) / 2}`;
        showGhost(`M${from.x} ${from.y}Q${bend} ${x} ${y}`, edge.kind);
        canvas.dataset.picking = edge.kind;
        aim(graph.nodes.find((n) => accepts(edge, n) && x > n.x - reach && x < n.x + n.width + reach && y > n.y - reach && y < n.y + n.height + reach));
      },
      end(dropped) {
        if (dropped && target) connect(edge, target);
        aim(undefined);
        ghost.remove();
        pick(undefined);
      },
    });
  }

  /** @type {(d: string, kind: string) => void} */
  function showGhost(d, kind) {
    ghost.setAttribute("d", d);
    ghost.setAttribute("class", `ghost ${kind}`);
    sheet()?.append(ghost);
  }

  /**
   * Drags something to a gap between the steps. Gap 0 is above the first.
   * @param {PointerEvent} down
   * @param {string} label
   * @param {(gap: number) => void} drop
   */
  function dragToGap(down, label, drop) {
    const chip = h("div", { class: "drag-chip" }, label);
    let gap = -1;
    drag(down, canvas, {
      move(event) {
        Object.assign(chip.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
        document.body.append(chip);
        ghost.remove();
        gap = -1;
        if (!canvas.contains(document.elementFromPoint(event.clientX, event.clientY))) return;
        const steps = graph.nodes.slice(0, -1);
        gap = steps.filter((node) => node.y + node.height / 2 < pointOf(event).y).length;
        const above = steps[gap - 1];
        if (steps.length > 0) showGhost(`M${steps[0].x} ${above ? (above.y + above.height + graph.nodes[gap].y) / 2 : steps[0].y - 10}h${steps[0].width}`, "gap");
      },
      end(dropped) {
        chip.remove();
        ghost.remove();
        if (dropped && gap >= 0) drop(gap);
      },
    });
  }

  /** @param {import("./steps.js").Kind} kind */
  function paletteButton(kind) {
    /** @param {PointerEvent} down */
    const onpointerdown = (down) => dragToGap(down, kind.label, (gap) => actions.add(kind, graph.nodes[gap - 1]?.id ?? ""));
    const title = `${kind.hint} Click to add it after the selected step, or drag it into place.`;
    return h("button", { class: "button", title, onclick: () => actions.add(kind), onpointerdown }, icon(kind.icon), kind.label);
  }

  /** @type {(edge: GraphEdge, selected: boolean) => SVGElement} */
  function handle(edge, selected) {
    const [{ x: cx, y: cy }] = edge.points;
    const label = `${edge.from} on ${edge.kind}${edge.when ? ` when ${edge.when}` : ""}: ${edge.to}. Change`;
    const onclick = () => {
      pick(edge);
      byKey(`node:${edge.from}`)?.focus({ preventScroll: true });
    };
    return svg(
      "g",
      { class: `handle ${edge.kind}`, role: "button", tabindex: selected ? 0 : -1, "aria-label": label, onclick, onkeydown: pressed(onclick), onpointerdown: (down) => dragEdge(down, edge) },
      svg("title", {}, `On ${edge.kind}: drag to a step, or click and then choose one`),
      svg("circle", { class: "reach", cx, cy, r: 14 }),
      svg("circle", { class: "dot", cx, cy, r: 5.5 }),
    );
  }

  /** @type {(group: SVGGElement, node: GraphNode) => void} */
  function equip(group, node) {
    if (node.kind === "end") {
      group.addEventListener("click", () => choose(node));
      group.addEventListener("keydown", pressed(() => choose(node)));
      return;
    }
    const index = graph.nodes.findIndex(({ path }) => path === node.path);
    group.addEventListener("pointerdown", (down) => {
      // A finger on a step scrolls the graph.
      if (index >= 0 && down.pointerType !== "touch") dragToGap(down, node.id, (gap) => actions.edit({ op: "move", step: node.id, index: gap > index ? gap - 1 : gap }));
    });
    group.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      const all = /** @type {SVGElement[]} */ ([...canvas.querySelectorAll('.node[tabindex="0"]')]);
      if (by && event.altKey) actions.move(node.id, by);
      else if (by) all[all.indexOf(group) + by]?.focus();
      else if (event.key === "Delete" || event.key === "Backspace") actions.remove(node.id);
      else return;
      event.preventDefault();
    });
  }

  /** @type {(selected: string, problems: Problem[]) => Element} */
  function draw(selected, problems) {
    if (graph.nodes.length < 2) return empty("plus", "Add the first step", "Choose a kind above. An agent step is a prompt, with the checks that its work must pass.");
    /** @type {Map<string, SVGGElement>} */
    const groups = new Map();
    const drawing = drawGraph(graph, {
      selected: pathOf(selected),
      onselect: choose,
      standing(node) {
        const count = problems.filter(({ step }) => step === node.id).length;
        return count > 0 ? { status: "unreadable", note: count === 1 ? "1 problem" : `${count} problems` } : undefined;
      },
      eachNode(group, node) {
        equip(group, node);
        groups.set(node.path, group);
      },
      eachEdge: (group, edge) => group.append(svg("path", { class: "grip", d: edge.d, onpointerdown: (down) => down.pointerType === "touch" || dragEdge(down, edge) })),
    });
    // Each handle follows its step, which is the order that Tab takes.
    for (const edge of graph.edges.toReversed()) groups.get(edge.from)?.after(handle(edge, edge.from === selected));
    return drawing;
  }

  /** @type {(nodes: GraphNode[]) => GraphNode[]} */
  const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.branches ?? [])]);
  /** @param {string} id */
  const pathOf = (id) => flatten(graph.nodes).find((node) => node.id === id)?.path;

  /**
   * @param {Graph | null} next Null keeps the last one.
   * @param {string} selected
   * @param {Problem[]} problems
   */
  function show(next, selected, problems) {
    graph = next ?? graph;
    stale = !next;
    canvas.inert = palette.inert = stale;
    refresh(canvas, [graph, selected, problems.map(({ step }) => step), stale], () => (stale && graph.nodes.length === 0 ? empty("alert", "There is no graph to draw", "The list below says why.") : draw(selected, problems)));
    if (!picking || stale) pick(undefined);
  }

  /**
   * Scrolls this pane alone to a step.
   * @param {string} id
   * @param {boolean} [focus]
   */
  function reveal(id, focus) {
    const [node, column] = [byKey(`node:${pathOf(id)}`), canvas.querySelector(".node")?.getBoundingClientRect()];
    const [outer, margin] = [canvas.getBoundingClientRect(), 24];
    if (column) canvas.scrollLeft += (column.left + column.right - outer.left - outer.right) / 2;
    if (!node) return;
    const inner = node.getBoundingClientRect();
    canvas.scrollTop += Math.min(Math.max(inner.bottom + margin - outer.bottom, 0), inner.top - margin - outer.top);
    if (focus) node.focus({ preventScroll: true });
  }

  return { element, show, reveal };
}

/** @param {() => unknown} act */
const pressed = (act) => (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  act();
};
