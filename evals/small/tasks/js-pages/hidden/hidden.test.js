import assert from "node:assert/strict";
import test from "node:test";
import * as pages from "./pages.js";

test("hidden", () => {
  assert.deepEqual(pages.parse("1-3,7"), [1, 2, 3, 7]);
  assert.deepEqual(pages.parse("10,2,9-11"), [2, 9, 10, 11]);
  assert.deepEqual(pages.parse("4-4"), [4]);
  assert.throws(() => pages.parse("1,5-2"), RangeError);
});
