import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { browse, focusReturnsTo, inProject, ralphflow } from "../internal/browser/page.mjs";

await browse(async (page) => {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const step = (id, status) => page.locator(`[data-key="node:${id}"][data-status="${status}"]`);
  const focused = () => page.evaluate(() => document.activeElement?.getAttribute("data-key"));

  await page.getByText("No runs yet").waitFor();
  assert.doesNotMatch(page.url(), /token/);

  // A run that another shell starts appears by itself, and shows what its agent is doing.
  ralphflow("start", "greet", "Say hello", "--detach");
  const running = page.getByRole("region", { name: "Running" });
  await running.getByText("tokens").waitFor(); // The row is redrawn for each event, and the last before the agent waits is its call.
  await running.getByText("Say hello").click();
  await step("write", "running").waitFor();
  await page.locator(".move.call").getByText("sleep 0.05").first().waitFor();

  await button("Steer").click();
  await page.getByLabel("Note").fill("Keep it short");
  await page.keyboard.press("Control+Enter");
  await page.locator(".aside").getByText("Keep it short").waitFor();
  await focusReturnsTo(button("Steer"));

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
  await focusReturnsTo(page.getByRole("main"));

  // What is approved is all of the step's work, and not only the last attempt's, even if the gate shows before the attempt's details.
  await page.locator(".move.call").getByText(".git/louder").first().waitFor();
  const clicks = new EventEmitter();
  const asked = once(clicks, "review");
  await page.route("**/attempts/2", (route) => asked.then(() => route.continue()));
  writeFileSync(inProject(".git/louder"), "");
  await page.getByRole("button", { name: /write attempt 2.*needs approval/ }).waitFor();
  await button("Review changes").click();
  clicks.emit("review");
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
  const [again] = await Promise.all([page.waitForResponse(/api\/runs\/[^/]+$/), page.unrouteAll(), step("done", "completed").waitFor()]);
  assert.ok(Number(again.request().headers()["last-event-id"]) > 1);
  await page.getByText("Not connected").waitFor({ state: "hidden" });
  assert.equal(await page.locator(".attempt").count(), 3);
  assert.equal(await page.locator(".edge.pass.taken").count(), 2);

  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByRole("row", { name: /greet\/write 0 of 1/ }).waitFor();
});
