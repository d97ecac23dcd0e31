// Cancelling, many runs at once, and the life of the process.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Worker } from "node:worker_threads";

import * as algal from "algal";

import { type Asked, GREET, REFUND, child, endpoint, gate, rejection, saved } from "./support.mjs";

test("a signal ends a request under way, and the run is resumed", async (t) => {
  const [stop, reason] = [new AbortController(), new Error("the user left")];
  let closed: Promise<unknown> | undefined;
  const toml = await endpoint(t, ({ response, finish }) => {
    if (closed) finish("Hello");
    closed ??= once(response, "close");
    stop.abort(reason);
  });
  const greet = algal.load(saved(GREET, toml));
  const error = await rejection(greet.run({ name: "Ada" }, { signal: stop.signal }), algal.AbortError);
  assert.deepEqual([error.name, error.cause], ["AbortError", reason]);
  await closed;
  assert.equal((await greet.resume(error.receipt ?? {})).result, "Hello");
});

test("a signal that has already aborted starts nothing", async () => {
  const greet = algal.load(saved(GREET), { executors: { local: () => assert.fail("it was called") } });
  await rejection(greet.run({ name: "Ada" }, { signal: AbortSignal.abort() }), algal.AbortError);
  await rejection(greet.stream({ name: "Ada" }, { signal: AbortSignal.abort() }).next(), algal.AbortError);
});

test("a read is told to stop, and a write is waited for", async () => {
  let stop = new AbortController();
  let told: Promise<unknown> | undefined;
  const find: algal.Tool = (_, { signal }) => {
    if (told) return { item_name: "kettle" };
    told = once(signal, "abort");
    stop.abort();
    return new Promise(() => undefined);
  };
  const pay: algal.Tool = async (_, { signal }) => {
    stop.abort();
    await readFile("package.json");
    return { payment_id: signal.aborted ? "cut off" : "paid" };
  };
  const refund = algal.load(saved(REFUND), { tools: { "find.v1": find, "pay.v1": pay } });
  const { receipt = {} } = await rejection(
    refund.run({ order_id: "7" }, { signal: stop.signal }),
    algal.AbortError,
  );
  await told;
  stop = new AbortController();
  assert.equal((await refund.resume(receipt, { signal: stop.signal })).result, "paid");
});

test("leaving a stream, or a listener that throws, cancels the run", async (t) => {
  const closed: Promise<unknown>[] = [];
  const toml = await endpoint(t, ({ response, send }) => {
    closed.push(once(response, "close"));
    send("Hel");
  });
  const greet = algal.load(saved(GREET, toml));
  for await (const { event } of greet.stream({ name: "Ada" })) if (event === "text") break;
  const onEvent = ({ event }: algal.RunEvent) => {
    if (event === "text") throw new SyntaxError("mine");
  };
  await rejection(greet.run({ name: "Ada" }, { onEvent }), SyntaxError);
  assert.equal((await Promise.all(closed)).length, 2);
});

test("300 runs wait at once on one signal, while the loop and libuv's pool go on", async (t) => {
  const [waiting, [allWait, open]] = [[] as Asked[], gate()];
  const toml = await endpoint(t, (asked) => {
    if (waiting.push(asked) === 300) open();
  });
  const [greet, { signal }] = [algal.load(saved(GREET, toml)), new AbortController()];
  const runs = Promise.all(Array.from({ length: 300 }, (_, n) => greet.run({ name: `${n}` }, { signal })));
  await Promise.race([allWait, runs]);
  await readFile("package.json");
  assert.equal(getEventListeners(signal, "abort").length, 1);
  for (const { finish } of waiting) finish("Hello");
  assert.ok((await runs).every(({ result }) => result === "Hello"));
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("the process stays for a run that nobody awaits, and then exits", async (t) => {
  const path = saved(GREET, await endpoint(t, ({ finish }) => finish("Hello")));
  const code = `globalThis.kept = algal.load(path);
    await kept.run({}).catch(() => {});
    await kept.verify({}).catch(() => {});
    await kept.batch(1).catch(() => {});
    kept.run({ name: "Ada" }).then((run) => console.log(run.result));`;
  const node = child(t, path, code);
  assert.deepEqual(await Promise.all([text(node.stdout), once(node, "exit")]), ["Hello\n", [0, null]]);
});

test("Ctrl-C ends the process, or cancels the run if the application asks for that", async (t) => {
  const path = saved(GREET, await endpoint(t, () => node.kill("SIGINT")));
  let node = child(t, path, `await algal.load(path).run({ name: "Ada" });`);
  assert.deepEqual(await once(node, "exit"), [null, "SIGINT"]);

  const code = `const stop = new AbortController();
    process.once("SIGINT", () => stop.abort());
    await algal.load(path).run({ name: "Ada" }, { signal: stop.signal }).catch((error) => console.log(error.name));`;
  node = child(t, path, code);
  assert.deepEqual(await Promise.all([text(node.stdout), once(node, "exit")]), ["AbortError\n", [0, null]]);
});

test("process.exit does not wait for a run", async (t) => {
  const code = `await algal.load(path, { executors: { local: () => process.exit(3) } }).run({ name: "Ada" });`;
  assert.deepEqual(await once(child(t, saved(GREET), code), "exit"), [3, null]);
});

test("ending a worker thread cancels its run", async (t) => {
  const [closed, close] = gate();
  const toml = await endpoint(t, ({ response }) => {
    response.on("close", close);
    return worker.terminate();
  });
  const code = `require("algal").load(${JSON.stringify(saved(GREET, toml))}).run({ name: "Ada" })`;
  const worker: Worker = new Worker(code, { eval: true });
  assert.deepEqual(await Promise.all([once(worker, "exit"), closed]), [[1], undefined]);
});
