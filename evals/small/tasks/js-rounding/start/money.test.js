import assert from "node:assert/strict";
import test from "node:test";
import * as money from "./money.js";

test("basics", () => {
  assert.equal(money.round(1.2), 1);
  assert.equal(money.round(2.5), 3);
});
