import assert from "node:assert/strict";
import test from "node:test";
import * as scores from "./scores.js";

test("basics", () => {
  assert.deepEqual(scores.highest([1, 3, 2], 2), [3, 2]);
});
