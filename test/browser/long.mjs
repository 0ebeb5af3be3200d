import assert from "node:assert/strict";
import { browse, ralphflow, visit } from "../internal/browser/page.mjs";

const { run } = JSON.parse(ralphflow("start", "w", "--json"));
const upTo = (n) => Array.from({ length: n }, (_, i) => String(i + 1));

await browse(async (page) => {
  // A link opens an attempt that is before the first page, and the gap is filled on request.
  await visit(page, `#/runs/${run}?attempt=1`);
  await page.getByRole("button", { name: /a attempt 1\b/, expanded: true }).waitFor();
  await page.getByRole("button", { name: "Show earlier" }).click();
  await page.getByRole("button", { name: /a attempt 2\b/ }).waitFor();
  assert.deepEqual((await page.locator(".attempt b + small").allTextContents()).reverse(), upTo(33).map((n) => ` attempt ${n}`));

  await page.getByRole("tab", { name: "Attempts" }).press("ArrowRight");
  await page.getByRole("button", { name: "Show more lines" }).click();
  await page.getByText("+330").waitFor();
  assert.deepEqual(await page.locator(".diff ins").allTextContents(), upTo(330));
});
