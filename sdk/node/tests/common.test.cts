import assert from "node:assert/strict";
import { test } from "node:test";

import * as algal from "algal";

import * as check from "./clients/common.cjs";

test("CommonJS has the same classes as ESM", async () => {
  assert.equal(typeof require, "function");
  assert.equal((await import("algal")).RunFailed, algal.RunFailed);
});

test("a client that is compiled to CommonJS finds its program", () => {
  assert.equal(check.load().describe().name, "check");
  assert.match(new Error().stack ?? "", /common\.test/);
});
