import { browse, ralphflow, visit } from "../internal/browser/page.mjs";

const [task, path] = process.argv.slice(2);
const { run } = JSON.parse(ralphflow("start", "tdd", task, "--json"));

await browse(
  async (page) => {
    await visit(page, `#/runs/${run}`);
    await page.getByRole("button", { name: "Review changes" }).click();
    await page.locator(".diff ins").first().waitFor();
    await page.getByRole("button", { name: "Approve", disabled: false }).waitFor();
    await page.locator(".crumbs code").click();
    await page.screenshot({ path });
  },
  { viewport: { width: 1280, height: 1060 } },
);
