import assert from "node:assert/strict";
import test from "node:test";
import * as pages from "./pages.js";

test("basics", () => {
  assert.deepEqual(pages.parse("1,3"), [1, 3]);
});
