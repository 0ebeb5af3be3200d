// What every script that browser.Drive runs begins with.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";

const { UI_URL = "", PROJECT = "", PACKAGES, CHROMIUM, CHROMIUM_PATH = "", HOME = "" } = process.env;

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(`${PACKAGES}/`)("playwright-core");

/** @param {string} path From the project's root. */
export const inProject = (path) => join(PROJECT, path);

/**
 * Runs the binary in the project, as from another shell, and returns what it printed.
 * @param {...string} args
 */
export function ralphflow(...args) {
  const { status, stdout, stderr } = spawnSync("ralphflow", args, { cwd: PROJECT, encoding: "utf8" });
  assert.ok(status === 0 || status === 3, `ralphflow ${args.join(" ")}: exit ${status}\n${stdout}${stderr}`);
  return stdout;
}

/**
 * Opens the URL that the server printed, and hands the page to a story. An uncaught
 * error in the page, or anything that its content policy blocks, fails it.
 * @param {(page: import("playwright-core").Page) => Promise<void>} story
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function browse(story, options = {}) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"], env: { HOME, PATH: CHROMIUM_PATH } });
  const page = await (await browser.newContext({ viewport: { width: 1360, height: 900 }, locale: "en-US", reducedMotion: "reduce", ...options })).newPage();
  page.setDefaultTimeout(30_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  try {
    await page.goto(UI_URL);
    await story(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(`The page showed:\n${await page.locator("body").innerText()}\n${faults.join("\n")}`);
    throw error;
  } finally {
    await browser.close();
  }
}

/**
 * Waits until no dialog is open, and the keyboard is on an element.
 * @param {import("playwright-core").Locator} element
 */
export async function focusReturnsTo(element) {
  await element.page().locator("dialog").waitFor({ state: "detached" });
  await element.and(element.page().locator(":focus")).waitFor();
}

/**
 * Goes to a view, as a link would.
 * @param {import("playwright-core").Page} page
 * @param {string} hash Such as "#/usage".
 */
export const visit = (page, hash) => page.goto(new URL(hash, UI_URL).href);
