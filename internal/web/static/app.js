// The page's frame: it signs in, and shows the view that the fragment names.

import { get, signIn } from "./lib/api.js";
import { h, must } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { empty } from "./lib/widgets.js";

/**
 * What a view's `show` is given. It fills `root`, and stops its work when `signal` aborts.
 * @typedef {object} Visit
 * @property {HTMLElement} root
 * @property {string[]} path The decoded parts after the section, so ["a"] for #/runs/a.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal
 * @property {(mayLeave: () => boolean) => void} guard Sets what is asked before another view takes this one's place.
 */

/** @type {Record<string, (path: string[]) => string>} */
const modules = {
  runs: (path) => (path.length > 0 ? "./views/run.js" : "./views/runs.js"),
  workflows: () => "./editor.js",
  usage: () => "./views/usage.js",
  memory: () => "./views/memory.js",
};

const main = must("main");
let shown = { hash: "", leaving: new AbortController(), mayLeave: () => true };

async function route() {
  if (!shown.mayLeave()) return history.replaceState(null, "", shown.hash);
  const first = shown.hash === "";
  shown.leaving.abort();
  shown = { hash: location.hash || "#/runs", leaving: new AbortController(), mayLeave: () => true };
  const visit = shown;
  const { signal } = visit.leaving;
  const root = h("div", { class: "view" });
  main.replaceChildren(root);
  try {
    if (signIn()) visit.hash = "#/runs";
    const url = new URL(visit.hash.slice(1), location.origin);
    const [section = "runs", ...path] = url.pathname.split("/").filter(Boolean).map(decodeURIComponent);
    markSection(section);
    if (!Object.hasOwn(modules, section)) throw new Error("There is no such page.");
    const [view] = await Promise.all([import(modules[section](path)), nameProject()]);
    if (signal.aborted) return;
    if (!first) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    /** @type {Visit["guard"]} */
    const guard = (mayLeave) => {
      visit.mayLeave = mayLeave;
    };
    await view.show({ root, path, query: url.searchParams, signal, guard });
  } catch (error) {
    if (!signal.aborted) root.replaceChildren(failure(/** @type {Error & {status?: number}} */ (error)));
  }
}

/** @param {Error & {status?: number}} error */
function failure(error) {
  if (error.status === 401) {
    return empty("lock", "This page needs its link", "Open the URL that ralphflow ui printed in your terminal. It holds a token, which is new each time.");
  }
  return empty("alert", "That cannot be shown", error.message, h("a", { class: "button", href: "#/runs" }, "See the runs"));
}

/** @param {string} section */
function markSection(section) {
  for (const link of document.querySelectorAll(".masthead nav a")) {
    const current = link.getAttribute("href") === `#/${section}`;
    link.ariaCurrent = current ? "page" : null;
    if (current) document.title = `${link.textContent} · ralphflow`;
  }
}

async function nameProject() {
  const label = must("#project");
  if (label.textContent) return;
  const project = await get("project");
  label.textContent = project.name;
  label.title = project.root;
}

function offerThemes() {
  const { style } = document.documentElement;
  style.colorScheme = localStorage.getItem("theme") ?? "";
  must("#theme").append(icon("theme"));
  must("#theme").addEventListener("click", () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
    localStorage.setItem("theme", style.colorScheme);
  });
}

offerThemes();
must("#skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", route);
route();
