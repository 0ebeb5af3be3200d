import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { browse, inProject, ralphflow } from "../internal/browser/page.mjs";

await browse(async (page) => {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const step = (id, status) => page.locator(`[data-key="node:${id}"][data-status="${status}"]`);
  const focused = () => page.evaluate(() => document.activeElement?.getAttribute("data-key"));

  await page.getByText("No runs yet").waitFor();
  assert.doesNotMatch(page.url(), /token/);

  // A run that another shell starts appears by itself, and shows what its agent is doing.
  ralphflow("start", "greet", "Say hello", "--detach");
  await page.getByRole("region", { name: "Running" }).getByText("Say hello").click();
  await step("write", "running").waitFor();
  await page.locator(".move.call").getByText("sleep 0.05").first().waitFor();

  await button("Steer").click();
  await page.getByLabel("Note").fill("Keep it short");
  await page.keyboard.press("Control+Enter");
  await page.locator(".aside").getByText("Keep it short").waitFor();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  // The step keeps the focus while it is redrawn.
  await step("write", "running").focus();
  writeFileSync(inProject(".git/go-on"), "");
  await step("write", "paused").waitFor();
  assert.equal(await focused(), "node:write");
  await page.locator(".finding strong").getByText("greeting").waitFor();
  await page.locator(".finding").getByText("grep -i hello greet.go").first().waitFor();
  await page.locator(".finding .prose").getByText("It greets.").waitFor();

  await button("Review changes").click();
  await page.locator(".diff ins .string").getByText('"hello"').waitFor();
  await button("Request changes").click();
  await page.getByLabel("What should change?").fill("Say it louder");
  await button("Send back").click();
  await page.getByRole("button", { name: /write attempt 1.*rejected/ }).waitFor();
  await page.getByRole("button", { name: /write attempt 2.*needs approval/ }).waitFor();

  // What is approved is all of the step's work, and not only the last attempt's.
  await button("Review changes").click();
  await page.locator(".diff ins").getByText("package").waitFor();
  await button("This attempt").click();
  await page.locator(".diff del").getByText('"hello"').waitFor();
  await button("Approve").click();
  await step("ship", "running").waitFor();

  // The connection drops, the run ends meanwhile, and the page catches up from the last event that it saw.
  await page.route("**/api/**", (route) => route.abort());
  await page.evaluate(() => window.stop());
  await page.getByText("Not connected").waitFor();
  writeFileSync(inProject(".git/ship"), "");
  ralphflow("logs", "-f");
  await page.unrouteAll();
  const { 0: again } = await Promise.all([page.waitForRequest(/api\/runs/), step("done", "completed").waitFor()]);
  assert.ok(Number(again.headers()["last-event-id"]) > 1);
  await page.getByText("Not connected").waitFor({ state: "hidden" });
  assert.equal(await page.locator(".attempt").count(), 3);
  assert.equal(await page.locator(".edge.pass.taken").count(), 2);

  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByRole("row", { name: /greet\/write 0 of 1/ }).waitFor();
});
