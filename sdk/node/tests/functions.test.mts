import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import * as algal from "algal";

import { GREET, REFUND, gate, rejection, saved } from "./support.mjs";

const find = ({ order_id }: { order_id: string }) => ({ item_name: `kettle ${order_id}` });
const refund = (tools: Record<string, algal.Tool>) =>
  algal.load(saved(REFUND), { tools: { "find.v1": find, "pay.v1": () => ({ payment_id: "p1" }), ...tools } });

test("plain and async tools go by the names in the source, and a replay calls neither", async () => {
  const calls: algal.ToolCall[] = [];
  const program = refund({
    "pay.v1": async ({ item_name }: { item_name: string }, call) => {
      calls.push(call);
      return { payment_id: await setImmediate(`for ${item_name}`) };
    },
  });
  const run = await program.run({ order_id: "7" });
  assert.equal(run.result, "for kettle 7");
  await program.verify(run.receipt);
  assert.deepEqual(
    calls.map((it) => [it.name, it.effect]),
    [["pay.v1", "write"]],
  );
  assert.match(calls[0]?.idempotencyKey ?? "", /^sha256:/);
});

test("what a tool throws is the cause, and only its class is in the receipt", async () => {
  const thrown = new RangeError("the password is hunter2");
  const error = await rejection(
    refund({ "find.v1": () => Promise.reject(thrown) }).run({ order_id: "7" }),
    algal.RunFailed,
  );
  assert.equal(error.cause, thrown);
  assert.match(error.message, /main\.algal:9:15: .*RangeError/);
  assert.doesNotMatch(JSON.stringify(error.receipt), /hunter2/);
});

test("a write that throws is uncertain, unless it says that it failed", async () => {
  const throwing = (error: Error) => refund({ "pay.v1": () => Promise.reject(error) }).run({ order_id: "7" });
  await rejection(throwing(new Error("timed out")), algal.UncertainWrite);
  assert.match(
    (await rejection(throwing(new algal.Failed("card expired")), algal.RunFailed)).message,
    /card expired/,
  );
});

test("a result that JSON or the declaration cannot take fails the run", async () => {
  for (const result of [undefined, { item_name: NaN }, { item_name: 2n ** 64n }, { item_name: "\ud800" }]) {
    const { cause } = await rejection(
      refund({ "find.v1": () => result }).run({ order_id: "7" }),
      algal.RunFailed,
    );
    assert.ok(cause instanceof algal.ArgumentError);
  }
  await rejection(refund({ "find.v1": () => ({ item_name: 1 }) }).run({ order_id: "7" }), algal.RunFailed);
});

test("a program cannot pass off a write as a read", async () => {
  const program = refund({ "find.v1": { effect: "write", execute: () => assert.fail("it was called") } });
  assert.match(
    (await rejection(program.run({ order_id: "7" }), algal.AlgalError)).message,
    /find\.v1.*write/s,
  );
});

test("a failure that the program catches is listed, and heard", async () => {
  const source = `program careful(name: text) -> text {
  budget { max_agent_calls: 1 }
  return try { generate "Greet." using name } catch { "Hi" }
}`;
  const [thrown, heard] = [new Error("down"), [] as unknown[]];
  const executors = { local: () => Promise.reject(thrown) };
  const run = await algal
    .load(saved(source), { executors, onNotice: (_, error) => heard.push(error) })
    .run({ name: "Ada" });
  assert.deepEqual([run.result, run.handled.length, heard], ["Hi", 1, [thrown]]);
});

test("an executor gets messages and a schema, and reports what it used", async () => {
  const source = `record Verdict { urgent: boolean }
program triage(message: text) -> Verdict {
  budget { max_agent_calls: 1 }
  return generate "Is this urgent?" using message as Verdict
}`;
  for (const answer of ['{"urgent": true}', { urgent: true }]) {
    const execute = ({ messages, schema, report }: algal.ModelRequest) => {
      assert.match(JSON.stringify(messages), /Is this urgent\?.*Charged twice/s);
      assert.match(JSON.stringify(schema), /urgent/);
      report({ tokensIn: 1000, tokensOut: 100 });
      return answer;
    };
    const triage = algal.load(saved(source), {
      executors: { local: { execute, price: { input: 1, output: 10 } } },
    });
    const { result, cost } = await triage.run({ message: "Charged twice" });
    assert.deepEqual([result, cost.usd], [{ urgent: true }, 0.002]);
  }
});

test("usage that is no count, and anything that is thrown, fail the run and not the process", async () => {
  const executors: algal.Executor[] = [
    ({ report }: algal.ModelRequest) => (report({ tokensIn: "1" } as never), "Hello"),
    () => Promise.reject(JSON.parse("null") as Error),
    () => Promise.reject(Object.assign(new algal.Failed(), { message: 5 })),
  ];
  for (const local of executors) {
    await rejection(algal.load(saved(GREET), { executors: { local } }).run({ name: "Ada" }), algal.RunFailed);
  }
});

test("an executor that yields is streamed", async () => {
  async function* local() {
    yield "Hel";
    yield await setImmediate("lo");
  }
  const pieces: string[] = [];
  const onEvent = (it: algal.RunEvent) => it.event === "text" && pieces.push(it.text);
  const run = await algal.load(saved(GREET), { executors: { local } }).run({ name: "Ada" }, { onEvent });
  assert.deepEqual([pieces, run.result], [["Hel", "lo"], "Hello"]);
});

test("a function runs in its caller's async context, and can run a program itself", async () => {
  const user = new AsyncLocalStorage<string>();
  const inner = algal.load(saved(GREET), { executors: { local: () => user.getStore() } });
  const outer = algal.load(saved(GREET), {
    executors: { local: async () => (await inner.run({ name: "x" })).result },
  });
  const runs = await Promise.all(["a", "b"].map((name) => user.run(name, () => outer.run({ name }))));
  assert.deepEqual(
    runs.map((it) => it.result),
    ["a", "b"],
  );
});

test("a character that two pieces split is heard whole", async () => {
  async function* local() {
    for (const piece of "a😀".split("")) yield await setImmediate(piece);
  }
  const pieces: string[] = [];
  const onEvent = (it: algal.RunEvent) => it.event === "text" && pieces.push(it.text);
  await algal.load(saved(GREET), { executors: { local } }).run({ name: "Ada" }, { onEvent });
  assert.deepEqual(pieces, ["a", "😀"]);
});

test("`execute` is called on its object", async () => {
  class Payments {
    readonly #id = "p7";
    execute() {
      return { payment_id: this.#id };
    }
  }
  assert.equal((await refund({ "pay.v1": new Payments() }).run({ order_id: "7" })).result, "p7");
});

test("an error with no class leaves no run waiting", async () => {
  const odd = () => Promise.reject(Object.assign(new Error(), { constructor: undefined }));
  await rejection(refund({ "find.v1": odd }).run({ order_id: "7" }), algal.RunFailed);
});

test("a listener that rejects stops the run with its error", async () => {
  const program = refund({ "find.v1": () => new Promise(() => undefined) });
  const onEvent = () => Promise.reject(new RangeError());
  await rejection(program.run({ order_id: "7" }, { onEvent }), RangeError);
});

test("neither a listener's error nor leaving a stream hides an uncertain write", async () => {
  const broken = refund({ "pay.v1": () => Promise.reject(new Error()) });
  const onEvent = (it: algal.RunEvent) => {
    if (it.event === "ended") throw new RangeError();
  };
  await rejection(broken.run({ order_id: "7" }, { onEvent }), algal.UncertainWrite);

  const [begun, begin] = gate();
  const pay = () => {
    begin();
    throw new Error();
  };
  const events = refund({ "pay.v1": pay }).stream({ order_id: "7" });
  await Promise.all([events.next(), begun]);
  await rejection(events.return(), algal.UncertainWrite);
});
