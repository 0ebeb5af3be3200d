import assert from "node:assert/strict";
import { browse, focusReturnsTo, ralphflow, visit } from "../internal/browser/page.mjs";

const [markup] = process.argv.slice(2);
ralphflow("start", "w", markup);

// Without the content policy, which would hide a slip.
await browse(
  async (page) => {
    /** Waits for the markup to be legible in a place, and checks that none of it has become an element. */
    async function staysText(selector, text = markup) {
      await page.locator(selector).filter({ hasText: text }).first().waitFor({ state: "attached" });
      assert.equal(await page.locator("main :is(script, img, [onerror], [href^='javascript'])").count(), 0, selector);
      assert.equal(await page.evaluate("window.ran"), undefined);
    }
    const tab = (name) => page.getByRole("tab", { name }).last().click();

    await staysText("a.run");
    await page.locator("a.run").click();
    for (const place of ["h1", ".notice", ".node", ".attempt", ".verdict", ".criterion", ".finding .output"]) await staysText(place);
    await staysText(".finding .prose", `Said ${markup}`);
    await staysText(".finding .prose", `Judged ${markup}`);

    await tab("Changes");
    await staysText(".path", "<img src=x onerror=window.ran=1><script>.html");
    await page.locator(".file").first().scrollIntoViewIfNeeded();
    await staysText(".diff ins");
    await tab("Transcript");
    await staysText(".move");
    await staysText(".said");
    await tab("Artifacts");
    await staysText(".path", "<script>.md");
    await staysText(".document .code");
    await staysText(".document .prose");
    await page.locator(".document").getByRole("heading", { name: "Plan" }).waitFor();

    await page.getByRole("button", { name: "Cancel" }).click();
    await page.getByRole("button", { name: "Cancel the run" }).click();
    await page.locator(".run-title").getByText("cancelled").waitFor();
    await focusReturnsTo(page.getByRole("main"));

    await visit(page, "#/memory");
    await staysText(".lesson h2");
    await staysText(".lesson .prose");
    await visit(page, `#/runs/${encodeURIComponent(markup)}`);
    await staysText(".empty");

    await page.evaluate(() => localStorage.clear());
    await visit(page, "#/runs");
    await page.getByText("This page needs its link").waitFor();
  },
  { bypassCSP: true },
);
