import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browse, inProject, ralphflow, visit } from "../internal/browser/page.mjs";
import { editorOf } from "./editor.mjs";

await browse(async (page) => {
  const { node, field, button, kind, problems, settled, drag } = editorOf(page);
  await visit(page, "#/workflows");
  await button("New workflow").click();
  await page.getByRole("dialog").getByRole("textbox").fill("greet");
  await page.keyboard.press("Enter");

  // A new step asks for its work, and takes the keyboard there.
  await kind("Command").click();
  await node("command1").getByText("1 problem").waitFor();
  await settled();
  await page.keyboard.type("cp greeting.txt copy.txt");
  await problems.getByText("No problems").waitFor();

  await drag(kind("Agent"), node("command1"), 0.1);
  await node("step1").waitFor();
  await field("Id").fill("write");
  await field("Prompt").fill("Write greeting.txt: {{task}}\nKeep it short.");
  await button("Add command").click();
  await page.keyboard.type("test -s greeting.txt");
  await field("Verifier's criteria").fill("It greets.");
  await settled();
  await drag(button(/^command1 on fail/), node("write"));
  await button("command1 on fail: write. Change").waitFor();

  await button("Run").click();
  await field("Task").fill("say hello");
  await button("Start").click();
  await page.locator('[data-key="node:done"][data-status="completed"]').waitFor();

  assert.equal(
    readFileSync(inProject(".ralph-flow/workflows/greet.yaml"), "utf8"),
    `steps:
  - id: write
    do: |
      Write greeting.txt: {{task}}
      Keep it short.
    verify:
      - test -s greeting.txt
    check: It greets.

  - id: command1
    run: cp greeting.txt copy.txt
    on_fail: write
`,
  );
  assert.equal(JSON.parse(ralphflow("status", "--json")).status, "completed");
  assert.equal(readFileSync(inProject("copy.txt"), "utf8"), "hello\n");
});
