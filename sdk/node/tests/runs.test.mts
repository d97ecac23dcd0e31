import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

import * as algal from "algal";

import { ECHO, GREET, endpoint, gate, rejection, saved } from "./support.mjs";

test("a run gives its result, its cost and a receipt that the command verifies too", async (t) => {
  const path = saved(GREET, await endpoint(t, ({ finish }) => finish("Hello")));
  const greet = algal.load(pathToFileURL(path));
  const { result, cost, receipt } = await greet.run({ name: "Ada" });
  assert.equal(result, "Hello");
  assert.deepEqual(cost, { calls: 1, tokensIn: 1000, tokensOut: 100, usd: 0.002 });
  assert.equal((await algal.verify(receipt, greet)).outcome, "complete");

  writeFileSync(`${path}.json`, JSON.stringify(receipt));
  execFileSync("algal", ["verify", `${path}.json`, path]);
  assert.ok(!existsSync(join(dirname(path), ".algal")));
});

test("a receipt that was altered, or is another program's, is refused", async () => {
  const greet = algal.load(saved(GREET), { executors: { local: () => "Hello" } });
  const { receipt } = await greet.run({ name: "Ada" });
  const altered = JSON.parse(JSON.stringify(receipt).replace("Hello", "Howdy")) as algal.Receipt;
  assert.notEqual((await rejection(greet.verify(altered), algal.ReceiptMismatch)).mismatches.length, 0);
  await rejection(algal.verify(receipt, algal.load(saved(ECHO))), algal.AlgalError);
  await rejection(greet.verify({}), algal.ArgumentError);
});

test("source that does not compile throws its diagnostics", () => {
  assert.throws(
    () => algal.load("examples/misspelt-name/main.algal"),
    (error) => {
      assert.ok(error instanceof algal.SourceError);
      assert.match(error.message, /greeting\.algal:5:22.*unknown name `recipeint`/);
      assert.match(error.place ?? "", /greeting\.algal:5:22$/);
      assert.deepEqual(
        error.diagnostics.map((it) => [it.code, it.span.start.line]),
        [["unknown-name", 5]],
      );
      return true;
    },
  );
  assert.throws(() => algal.load("missing.algal"), /missing\.algal/);
  assert.throws(() => algal.load(saved(ECHO, { "algal.toml": "nonsense = 1" })), /algal\.toml.*nonsense/s);
});

test("a failure has its place and its diagnosis, and logging it shows no data", async () => {
  const source = `program share(cents: number, people: number, note: text) -> number {
  budget { max_agent_calls: 0 }
  return cents / people
}`;
  const share = algal.load(saved(source));
  const error = await rejection(share.run({ cents: 1, people: 0, note: "private" }), algal.RunFailed);
  assert.equal(error.code, "EXPR_FAILED");
  assert.match(error.message, /main\.algal:3:10: .*zero/);
  assert.match(error.place ?? "", /main\.algal:3:10$/);
  assert.equal((await share.verify(error.receipt)).outcome, "failed");
  assert.doesNotMatch(inspect(error, { depth: null }), /private/);
});

test("a provider's reason for refusing goes with the error", async (t) => {
  const toml = await endpoint(t, ({ response }) =>
    response.writeHead(400).end('{"error":{"message":"no such model"}}'),
  );
  const heard: string[] = [];
  const greet = algal.load(saved(GREET, toml), { onNotice: (message) => heard.push(message) });
  const error = await rejection(greet.run({ name: "Ada" }), algal.RunFailed);
  assert.match(error.notices?.join() ?? "", /no such model/);
  assert.deepEqual(heard, error.notices);
});

test("wrong arguments and options are refused before any call", async () => {
  const path = saved(GREET);
  const greet = algal.load(path, { executors: { local: () => assert.fail("it was called") } });
  const cases: [unknown, unknown, RegExp][] = [
    [{}, {}, /no value for the parameter `name`/],
    [{ nmae: "Ada" }, {}, /`nmae`/],
    [{ name: 1 }, {}, /`name`/],
    ["Ada", {}, /object/],
    [{ name: "Ada" }, { maxCots: 1 }, /maxCots/],
    [{ name: "Ada" }, { jobs: 0 }, /jobs/],
    [{ name: "Ada" }, { signal: new AbortController() }, /AbortSignal/],
    [{ name: "Ada" }, { onEvent: "log" }, /onEvent/],
  ];
  for (const [args, options, said] of cases) {
    assert.match(
      (await rejection(greet.run(args as never, options as never), algal.ArgumentError)).message,
      said,
    );
  }
  for (const options of [
    { tool: {} },
    { tools: { a: 1 } },
    { tools: new Map() },
    { store: 1 },
    { model: {} },
  ]) {
    assert.throws(() => algal.load(path, options as never), algal.ArgumentError);
  }
  assert.throws(() => algal.load(undefined as never), algal.ArgumentError);
  await assert.rejects(algal.load(path).run({ name: "Ada" }), /`executors`/);
});

test("text comes before the answer has ended", async (t) => {
  const [heard, hear] = gate();
  const toml = await endpoint(t, async ({ send, finish }) => {
    send("Hel");
    await heard;
    finish("lo");
  });
  const seen: unknown[] = [];
  for await (const it of algal.load(saved(GREET, toml)).stream({ name: "Ada" })) {
    if (it.event === "text") hear();
    seen.push(it.event === "text" ? it.text : it.event === "result" ? it.run.result : it.event);
  }
  assert.deepEqual(seen, ["began", "call", "Hel", "lo", "answered", "ended", "Hello"]);
});

test("a stream throws as a run does", async () => {
  const greet = algal.load(saved(GREET), { executors: { local: () => Promise.reject(new Error("down")) } });
  const drain = async (args: Record<string, unknown>) => {
    for await (const it of greet.stream(args)) assert.notEqual(it.event, "result");
  };
  await rejection(drain({ name: "Ada" }), algal.RunFailed);
  await rejection(drain({}), algal.ArgumentError);
});

test("a limit suspends a run, which is then resumed", async (t) => {
  const greet = algal.load(saved(GREET, await endpoint(t, ({ finish }) => finish("Hello"))));
  const { receipt, cost } = await rejection(
    greet.run({ name: "Ada" }, { maxCost: 0.0001 }),
    algal.RunSuspended,
  );
  assert.equal(cost.calls, 0);
  assert.equal((await greet.resume(receipt)).result, "Hello");
});

test("a program describes itself, and can run on scripted answers", async () => {
  const project = new algal.Project("examples/reply", { responses: "examples/reply/responses.json" });
  const reply = project.load("main.algal");
  const { name, signature, bounds, inputSchema } = reply.describe();
  assert.deepEqual([name, inputSchema.required, bounds?.bounds.maxAgentCalls], ["reply", ["message"], 2]);
  assert.ok((await project.load("main.algal", { signature }).run({ message: "Later?" })).result);
});
