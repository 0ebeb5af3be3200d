import assert from "node:assert/strict";
import test from "node:test";
import * as scores from "./scores.js";

test("hidden", () => {
  const values = [9, 100, -3, 20];
  assert.deepEqual(scores.highest(values, 3), [100, 20, 9]);
  assert.deepEqual(values, [9, 100, -3, 20]);
  assert.deepEqual(scores.highest([-1, -10, -2], 5), [-1, -2, -10]);
  assert.deepEqual(scores.highest([], 1), []);
});
