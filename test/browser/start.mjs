import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { browse, focusReturnsTo, inProject, ralphflow } from "../internal/browser/page.mjs";

await browse(
  async (page) => {
    const button = (name) => page.getByRole("button", { name, exact: true });
    const fitsThePhone = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

    await button("New run").first().click();
    await page.getByLabel("Workflow").selectOption("fan");
    await page.getByLabel("Task").fill("并行处理三个项目");
    await page.getByLabel("word").fill("typed");
    // A refusal leaves all that was typed.
    await page.getByLabel("Commit after").check();
    await page.getByLabel("Work on a branch").check();
    await button("Start").click();
    await page.getByRole("alert").getByText("commit").waitFor();
    await page.getByLabel("Commit after").uncheck();
    await page.getByLabel("Work on a branch").uncheck();
    await button("Start").click();

    await page.getByRole("heading", { name: "并行处理三个项目" }).waitFor();
    await page.getByText("2 running, 1 waiting").waitFor();
    await fitsThePhone();
    await focusReturnsTo(page.getByRole("main"));

    await button("Rewind").click();
    await page.getByRole("combobox", { name: "Step" }).selectOption("first");
    await page.getByLabel("Reason").fill("Once more");
    await page.getByRole("dialog").getByRole("button", { name: "Rewind" }).click();
    await page.getByRole("button", { name: /first attempt 2/ }).waitFor();
    await focusReturnsTo(button("Rewind"));

    process.kill(Number(process.env.UI_PID), "SIGKILL");
    await page.getByText("Not connected").waitFor();
  },
  { viewport: { width: 390, height: 844 } },
);

writeFileSync(inProject(".git/go-on"), "");
ralphflow("logs", "-f");
assert.equal(JSON.parse(ralphflow("status", "--json")).status, "completed");
assert.equal(readFileSync(inProject("word.txt"), "utf8"), "typed\n");
