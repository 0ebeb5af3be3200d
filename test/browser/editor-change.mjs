import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { browse, focusReturnsTo, inProject, visit } from "../internal/browser/page.mjs";
import { editorOf } from "./editor.mjs";

const markup = "<script>document.title='hacked'</script><img src=x onerror=alert(1)>";
const name = "<img src=x>";
const file = inProject(`.ralph-flow/workflows/${name}.yaml`);
/** @param {string} text */
const asOnWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

const before = `# 发布流程
description: ${markup}
steps:
    # Think first.
    -   id: plan
        do: >
            Plan the
            work.   

    -   {id: lint, run: 'make lint'}   # cheap

    # ${markup}
    -   id: "build"
        desc: ${markup}
        do:   'Build it'   # keep it short
        verify:
            - make   # goes
            - {use: test}   # stays
        on_fail: plan`;

const after = `# 发布流程
description: ${markup}
manual_step: [build]
steps:
    # Think first.
    -   id: 计划
        do: >
            Plan the
            work.   
        on_pass: lint

    # ${markup}
    -   id: "build"
        desc: ${markup}
        do:   'Build it''s parts'   # keep it short
        verify:
            - {use: test, expect: fail}   # stays
        on_fail: 计划

    -   {id: lint, run: 'make lint', on_fail: build}   # cheap`;

mkdirSync(inProject(".ralph-flow/workflows"), { recursive: true });
writeFileSync(file, asOnWindows(before));

await browse(
  async (page) => {
    const { yaml, problems, node, field, button, settled, saved, drag } = editorOf(page);
    const holdsNoMarkup = async () => assert.equal(await page.locator("main script, main img, dialog img").count(), 0);
    await visit(page, "#/workflows");
    await page.getByText(markup).waitFor();
    await holdsNoMarkup();
    await page.getByRole("heading", { name }).click();

    // The graph and the YAML follow each other's selection.
    await node("build").click();
    await settled();
    assert.equal(await page.locator(".source [data-selected]").count(), 8);
    assert.equal(await field("Description").inputValue(), markup);
    await field("Prompt").press("End");
    await page.keyboard.type("'s parts");
    await button("Remove command 1").click();
    await page.getByLabel("Expected result").selectOption("fail");
    await page.getByLabel("After it passes").check();
    await settled(); // That edit adds a line, which moves the ones below it.
    await page.locator(".source-lines").getByText("Think first").click({ force: true }); // The text box lies over it.
    await node("plan").and(page.locator('[aria-pressed="true"]')).waitFor();

    // The click that ends a rename counts too.
    await field("Id").fill("计划");
    await node("lint").click({ delay: 150 });
    await node("计划").waitFor();
    assert.equal(await field("Id").inputValue(), "lint");

    await drag(node("lint"), node("build"), 0.9);
    await button("lint on pass: done. Change").waitFor();
    // An edge by keys alone, and one by touch.
    await node("lint").focus();
    for (const key of ["Tab", "Tab", "Enter", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await button("lint on fail: build. Change").waitFor();
    await button(/^计划 on pass/).tap();
    await node("lint").tap();
    await button("计划 on pass: lint. Change").waitFor();

    await node("build").press("Delete");
    await node("build").waitFor({ state: "detached" });
    await page.keyboard.press("Control+z");
    await node("build").waitFor();
    await page.keyboard.press("Control+s");
    await saved();
    assert.equal(readFileSync(file, "utf8"), asOnWindows(after));

    // A mistake shows on its line and its node, and broken text leaves the last graph.
    await yaml.fill(after.replace("on_fail: 计划", `on_fail: ${markup}`));
    await node("build").getByText("1 problem").waitFor();
    assert.match((await page.locator(".source [data-problem]").textContent()) ?? "", /on_fail: <script>/);
    await holdsNoMarkup();
    const broken = `${after}\n  - [`;
    await yaml.fill(broken);
    await page.getByText("the last graph").waitFor();
    await problems.getByRole("button").waitFor();
    assert.ok(await node("lint").isVisible());

    // Neither leaving nor someone else's change loses the text.
    const asked = page.waitForEvent("dialog").then((question) => question.dismiss());
    await page.getByRole("link", { name: "Workflows" }).click();
    await asked;
    writeFileSync(file, before);
    await button("Save").click();
    await page.getByText("has changed since it was opened").waitFor();
    await holdsNoMarkup();
    await button("Load the file on disk").click();
    await node("plan").waitFor();
    await focusReturnsTo(button("Save"));
    await button("Undo").click();
    await settled();
    assert.equal(await yaml.inputValue(), broken);
    await button("Save as…").click();
    await page.getByRole("dialog").getByRole("textbox").fill("mine");
    await page.keyboard.press("Enter");
    await saved();
    await focusReturnsTo(button("Save as…"));
    assert.equal(readFileSync(inProject(".ralph-flow/workflows/mine.yaml"), "utf8"), broken);
    assert.equal(readFileSync(file, "utf8"), before);
    assert.doesNotMatch(await page.title(), /hacked/);
  },
  { hasTouch: true },
);
