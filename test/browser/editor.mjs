// The parts of the workflow editor, for the scripts that use it.

/** @param {import("playwright-core").Page} page */
export const editorOf = (page) => ({
  yaml: page.getByRole("textbox", { name: "YAML" }),
  problems: page.getByRole("region", { name: "Problems" }),
  /** @param {string} path */
  node: (path) => page.locator(`[data-key="node:${path}"]`),
  /** @param {string} name */
  field: (name) => page.getByRole("textbox", { name, exact: true }),
  /** @param {string | RegExp} name */
  button: (name) => page.getByRole("button", { name, exact: true }),
  /** @param {string} name */
  kind: (name) => page.getByRole("group", { name: "Add a step" }).getByRole("button", { name }),
  settled: () => page.locator('.bench[aria-busy="false"]').waitFor(),
  saved: () => page.getByText("Saved", { exact: true }).waitFor(),
  /**
   * @param {import("playwright-core").Locator} from
   * @param {import("playwright-core").Locator} to
   * @param {number} [height] How far down the target to let go, from 0 to 1.
   */
  async drag(from, to, height = 0.5) {
    await from.hover();
    await page.mouse.down();
    const box = await to.boundingBox();
    if (!box) throw new Error("the target is not shown");
    await page.mouse.move(box.x + box.width / 2, box.y + box.height * height, { steps: 2 });
    await page.mouse.up();
  },
});
