import assert from "node:assert/strict";
import { browse, visit } from "../internal/browser/page.mjs";
import { editorOf } from "./editor.mjs";

await browse(async (page) => {
  const { yaml, node, field, button, settled } = editorOf(page);
  await visit(page, "#/workflows/w");
  await node("a").click();
  await settled();
  const before = await yaml.inputValue();

  // Pressing in the YAML ends a rename. Its result waits for the release, and leaves the caret where it was put.
  await field("Id").fill("first");
  await page.locator(".source-lines > div").filter({ hasText: "run: two" }).hover({ force: true }); // The text box lies over it.
  await page.mouse.down();
  await page.evaluate(async () => {
    // The page objects to being left as soon as it has the result.
    while (dispatchEvent(new Event("beforeunload", { cancelable: true }))) await new Promise(requestAnimationFrame);
  });
  assert.equal(await yaml.inputValue(), before);
  await page.mouse.up();
  await settled();
  await node("b").and(page.locator('[aria-pressed="true"]')).waitFor();
  await page.keyboard.type("s");
  await settled();
  assert.equal(await yaml.inputValue(), "steps:\n  - id: first\n    run: one\n  - id: b\n    run: twos\n    on_fail: first\n");

  // A row that such a click adds is still there to be typed in.
  await field("Id").fill("second");
  await button("Add command").click();
  await node("second").waitFor();
  await settled();
  await page.keyboard.type("make");
  await settled();
  assert.match(await yaml.inputValue(), /id: second\n.*\n +verify: \[make\]\n/);
  await field("Description").click();
  await page.getByRole("heading", { name: "second" }).waitFor();
});
