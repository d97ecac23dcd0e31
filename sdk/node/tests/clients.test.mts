// What `algalc types` wrote. `tsc` has checked each `@ts-expect-error` below, and every example's client.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { test } from "node:test";

import * as algal from "algal";

import * as bare from "./clients/bare.mjs";
import * as names from "./clients/names.mjs";
import * as owners from "./clients/owners.mjs";
import * as shapes from "./clients/shapes.mjs";
import * as twins from "./clients/twins.mjs";
import { rejection, saved } from "./support.mjs";

const order: shapes.Order = {
  id: "order-1",
  to: { city: "Bergen", floor: 2 },
  due: "2027-01-31",
  marks: ["cold"],
  weights: [0.5, null],
  grid: [[1], []],
  stars: 2,
  actions: [{ kind: "refund", cents: 5 }, { kind: "escalate" }],
  extra: null,
};

test("every example's client loads its program, and those that have answers run", async () => {
  const clients = readdirSync("every").filter((name) => name.endsWith(".js"));
  let ran = 0;
  for (const name of clients) {
    const { load } = createRequire(import.meta.url)(`./every/${name}`) as algal.Client<
      object,
      unknown,
      object
    >;
    assert.match(load().describe().signature, /^sha256:/);
    const folder = `examples/${/^examples-(.*)-main\./.exec(name)?.[1] ?? ""}`;
    const [args, responses] = [`${folder}/args.json`, `${folder}/responses.json`];
    // The arguments of `scan` name a file, as only the command's can.
    if (!existsSync(args) || !existsSync(responses) || folder.endsWith("scan")) continue;
    const given = JSON.parse(readFileSync(args, "utf8")) as { input?: object };
    assert.ok((await load({ responses }).run(given.input ?? given)).result);
    ran += 1;
  }
  assert.ok(clients.length > 20 && ran > 10);
});

test("records, unions, defaults and images go through, from any working directory", async (t) => {
  const folder = resolve(".");
  process.chdir(tmpdir());
  t.after(() => process.chdir(folder));
  const { result } = await shapes.run({ order });
  assert.deepEqual(result, {
    order,
    rush: false,
    home: { city: "Oslo" },
    tags: ["new"],
    title: [null],
    since: "2028-02-29",
  });
  assert.deepEqual(
    result.order.actions.map((it) => (it.kind === "refund" ? it.cents : 0)),
    [5, 0],
  );

  const check = shapes.load({ store: ":memory:" });
  const scan = await check.project.image(Buffer.from("%PDF-1.7"));
  assert.deepEqual((await check.run({ order: { ...order, scan } })).result.order.scan, scan);
  assert.equal((await check.start("first", { order, rush: true })).result?.rush, true);
  const [row] = (await check.batch([{ order }], { arguments: { title: "Dr" } })).results ?? [];
  assert.deepEqual(row?.outcome === "complete" && row.result.title, ["Dr"]);
});

test("what the types refuse, a run refuses too", async () => {
  const runs = [
    // @ts-expect-error An argument is missing.
    shapes.run(),
    // @ts-expect-error There is no such parameter.
    shapes.run({ order, rushed: true }),
    // @ts-expect-error There is no such label.
    shapes.run({ order: { ...order, marks: ["hot"] } }),
    // @ts-expect-error The variant lacks a field.
    shapes.run({ order: { ...order, last: { kind: "refund" } } }),
    // @ts-expect-error An optional field is absent, and not null.
    shapes.run({ order: { ...order, last: null } }),
    // @ts-expect-error It takes nothing.
    bare.run({ a: 1 }),
  ];
  await Promise.all(runs.map((run) => rejection(run, algal.ArgumentError)));
});

test("awkward names are kept", async () => {
  const promise: names.Promise = { then: "later" };
  const steps: names.Step[] = [{ kind: "None" }, { kind: "go_on", class: "c" }];
  const odd: names.Odd = {
    class: "a",
    from: "b",
    from_: "c",
    Promise: promise,
    typing: "é\n😀\u2028",
    steps,
  };
  const result: names.Result_ = (await names.run({ class: odd })).result;
  assert.deepEqual(result, odd);
  assert.equal((await bare.run()).result, null);
  assert.deepEqual((await owners.run({ facts: { contract: "algal.memory.v1", facts: [] } })).result.rows, []);
});

test("tools are typed, and types of one name stay apart", async () => {
  const program = twins.load({
    tools: { "scales.weigh.v1": ({ gross }) => ({ items: [{ grams: gross ? 9 : 8 }] }) },
  });
  const { result } = await program.run({ bill: { items: [{ cents: 1 }] } });
  assert.deepEqual([result.bill.items[0]?.cents, result.parcel.items[0]?.grams], [1, 9]);
  // @ts-expect-error That is the other `Item`.
  twins.load({ tools: { "scales.weigh.v1": () => ({ items: [{ cents: 1 }] }) } });
});

test("a client refuses a program whose signature has changed, and no other change", async () => {
  const source = readFileSync("awkward/shapes.algal", "utf8");
  const reworded = saved(source.replace("Checks an order", "Looks").replace('["new"]', '["old"]'));
  assert.deepEqual((await shapes.load({ path: reworded }).run({ order })).result.tags, ["old"]);
  assert.throws(
    () => shapes.load({ path: saved(source.replace("cents:", "pence:")) }),
    (error) =>
      error instanceof algal.SignatureChanged &&
      error.message.includes("algalc types") &&
      error.found !== error.expected,
  );
  assert.equal((await bare.load(new algal.Project()).run()).result, null);
});
