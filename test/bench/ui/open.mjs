// Prints the median times that two runs take to open: on a new server, and again.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { browse } from "../../internal/browser/page.mjs";

const [smallDir, smallRun, bigDir, bigRun] = process.argv.slice(2);
const samples = 9;

/**
 * Runs in the page before its own code. It looks at the run as a person would, and notes when all has been painted.
 * @param {string} token
 */
function watchOpening(token) {
  localStorage.setItem("token", token);
  const shown = async (selector) => {
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  };
  (async () => {
    await Promise.all([".node", ".attempt", ".finding"].map(shown));
    /** @type {HTMLElement} */ (document.querySelectorAll(".card > .tabs button")[1]).click();
    await shown(".diff ins");
    await new Promise(requestAnimationFrame);
    document.body.dataset.opened = String(performance.now());
  })();
}

await browse(async (first) => {
  await first.goto("about:blank");
  /** @type {Record<string, number[]>} */
  const times = { "small-first": [], "small-again": [], "big-first": [], "big-again": [] };
  for (let i = 0; i < samples; i++) {
    for (const [name, cwd, run] of [["small", smallDir, smallRun], ["big", bigDir, bigRun]]) {
      const server = spawn("ralphflow", ["ui", "--no-open"], { cwd });
      const [origin, token] = String(await once(server.stdout, "data")).trim().split("#token=");
      for (const visit of ["first", "again"]) {
        const page = await first.context().newPage();
        await page.addInitScript(watchOpening, token);
        await page.goto(`${origin}#/runs/${run}`);
        times[`${name}-${visit}`].push(Number(await page.locator("[data-opened]").getAttribute("data-opened")));
        await page.close();
      }
      server.kill();
    }
  }
  console.log(JSON.stringify(Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[(samples - 1) / 2]]))));
});
