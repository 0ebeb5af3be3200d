import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { browse, inProject, ralphflow, visit } from "../internal/browser/page.mjs";

const { run } = JSON.parse(ralphflow("start", "w", "--json"));
const log = inProject(`.git/ralphflow/runs/${run}/events.jsonl`);
writeFileSync(log, readFileSync(log, "utf8").replace('"start":{', '"start":{"cluster":true,'));

await browse(async (page) => {
  const button = (name) => page.getByRole("button", { name, exact: true });

  // An old link leaves the page signed in.
  await page.locator("a.run").waitFor();
  await visit(page, "#token=OLD");
  await page.locator("a.run").click();

  await page.getByText("This run is on a cluster").waitFor();
  await page.getByText(`ralphflow-cluster continue ${run}`).waitFor();
  assert.equal(await page.getByRole("button", { name: /^(Approve|Request changes|Steer|Rewind|Reset|Cancel)$/ }).count(), 0);

  // Padding with NULs does not keep code from whoever approves it.
  await button("Review changes").click();
  await button("Show as text").click();
  await page.locator(".diff ins").getByText("hidden").waitFor();
});
