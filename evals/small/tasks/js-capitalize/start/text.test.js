import assert from "node:assert/strict";
import test from "node:test";
import * as text from "./text.js";

test("basics", () => {
  assert.equal(text.shout("hi"), "HI");
});
