import assert from "node:assert/strict";
import test from "node:test";
import * as text from "./text.js";

test("hidden", () => {
  assert.equal(text.capitalize("hello"), "Hello");
  assert.equal(text.capitalize("hELLO wORLD"), "Hello world");
  assert.equal(text.capitalize("x"), "X");
  assert.equal(text.capitalize(""), "");
  assert.equal(text.shout("a"), "A");
});
