// Processes and batches.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import * as algal from "algal";

import { GREET, REFUND, child, rejection, saved } from "./support.mjs";

const RELEASE = `program release(version: text) -> text {
  budget { max_agent_calls: 1 }
  let approved = approve "Ship it?" using version
  return if approved { "shipped" } else { "held" }
}`;

const find = () => ({ item_name: "kettle" });

test("a process waits for a person, whose decision is for one proposal", async () => {
  const path = saved(RELEASE);
  const release = algal.load(path);
  for (const name of ["a", "b", "c"]) {
    assert.equal((await release.start(name, { version: name })).waitsFor, "person");
  }
  assert.match(execFileSync("algal", ["process", "pending"], { cwd: dirname(path) }).toString(), /Ship it\?/);

  const { processes } = new algal.Project(dirname(path));
  const [a, b] = await processes.pending({ limit: 2 });
  assert.ok(a && b);
  assert.deepEqual([a.name, a.question, a.subject], ["a", "Ship it?", "a"]);
  await rejection(processes.approve({ name: "a", proposal: b.proposal }), algal.AlgalError);
  assert.equal((await processes.approve(a, { by: "reviewer", note: "looks right" })).result, "shipped");
  assert.equal((await processes.deny(b)).result, "held");
  await rejection(processes.approve(b), algal.AlgalError);
  await processes.abandon("c");
  assert.deepEqual(await processes.pending(), []);
  assert.deepEqual(
    (await processes.list({ after: "a", all: true })).map((it) => it.name),
    ["b", "c"],
  );

  await release.verify((await processes.receipt("a")) ?? {});
  const evidence = await processes.evidence("a");
  assert.equal((await algal.verifyEvidence(evidence)).status, "complete");
  const altered = JSON.parse(JSON.stringify(evidence).replaceAll("shipped", "dropped")) as algal.Evidence;
  await rejection(algal.verifyEvidence(altered), algal.AlgalError);
  await rejection(processes.inspect("nobody"), algal.AlgalError);
});

test("a write that a kill cut off is settled, and never repeated", async (t) => {
  const path = saved(REFUND);
  const code = `const tools = { "find.v1": () => ({ item_name: "kettle" }), "pay.v1": () => process.kill(process.pid, "SIGKILL") };
    await algal.load(path, { tools }).start("first", { order_id: "7" });`;
  await once(child(t, path, code), "exit");

  const tools = { "find.v1": find, "pay.v1": () => assert.fail("it was repeated") };
  const { processes } = algal.load(path, { tools }).project;
  const { status, uncertain } = await processes.inspect("first");
  assert.deepEqual([status, uncertain?.needsSettling], ["uncertain", true]);
  const settlement = { outcome: "done", result: { payment_id: "p9" }, key: uncertain?.call?.key } as const;
  assert.equal((await processes.settle("first", settlement)).result, "p9");
});

test("a write that throws leaves its process uncertain, until it is known not to be done", async () => {
  let calls = 0;
  const pay = () => (++calls === 1 ? Promise.reject(new Error("timed out")) : { payment_id: "p2" });
  const refund = algal.load(saved(REFUND), { tools: { "find.v1": find, "pay.v1": pay }, store: ":memory:" });
  const error = await rejection(refund.start("first", { order_id: "7" }), algal.UncertainWrite);
  assert.deepEqual([error.process?.status, (error.cause as Error).message], ["uncertain", "timed out"]);
  assert.equal((await refund.project.processes.settle("first", { outcome: "not-done" })).result, "p2");
});

test("a worker takes a process through an outage", async () => {
  let calls = 0;
  const local = () => (++calls === 1 ? Promise.reject(new algal.Unavailable("busy")) : "Hello");
  const greet = algal.load(saved(GREET), { executors: { local } });
  assert.equal((await greet.start("first", { name: "Ada" })).waitsFor, "retry");
  const [stop, { processes }] = [new AbortController(), greet.project];
  await processes.serve({
    signal: stop.signal,
    onEvent: ({ process }) => {
      if (process.status === "complete") stop.abort();
    },
  });
  assert.equal((await processes.advance("first")).result, "Hello");
});

const local = ({ document }: algal.ModelRequest) =>
  JSON.stringify(document).includes("bad") ? Promise.reject(new algal.Failed("no")) : "Hello";

test("a batch gives its rows in order, and one that fails stops no other", async () => {
  const greet = algal.load(saved(GREET), { executors: { local }, store: ":memory:" });
  let done = 0;
  const rows = ["a", "bad", "c"].map((name) => ({ name }));
  const batch = await greet.batch(rows, { onEvent: (progress) => (done = progress.done) });
  assert.deepEqual([batch.complete, batch.failed, done], [2, 1, 3]);
  assert.deepEqual(
    batch.results?.map((it) => (it.outcome === "complete" ? it.result : it.outcome)),
    ["Hello", "failed", "Hello"],
  );
  await rejection(greet.batch(rows, { signal: AbortSignal.abort() }), algal.AbortError);
});

test("a batch of a file goes on where a limit stopped it", async () => {
  const path = saved(GREET, { "rows.csv": "name\na\nb\nc\n" });
  const [rows, out] = [join(dirname(path), "rows.csv"), join(dirname(path), "out.csv")];
  const greet = algal.load(path, { executors: { local } });
  const { batch } = await rejection(greet.batch(rows, { out, jobs: 1, maxCalls: 2 }), algal.BatchStopped);
  assert.deepEqual([batch.stopped?.reason, batch.left], ["budget", 1]);
  const rest = await greet.batch(rows, { out });
  assert.deepEqual([rest.reused, rest.cost.calls], [2, 1]);
  assert.equal(readFileSync(out, "utf8").match(/Hello/g)?.length, 3);
});

test("a batch that is cancelled says what it had done", async () => {
  const stop = new AbortController();
  const hang = () => {
    stop.abort();
    return new Promise(() => undefined);
  };
  const greet = algal.load(saved(GREET), { executors: { hang }, store: ":memory:" });
  const { batch } = await rejection(greet.batch([{ name: "a" }], { signal: stop.signal }), algal.AbortError);
  assert.equal(batch?.left, 1);
});
