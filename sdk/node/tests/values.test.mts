import assert from "node:assert/strict";
import { test } from "node:test";

import * as algal from "algal";

import { ECHO, rejection, saved } from "./support.mjs";

const echo = algal.load(saved(ECHO), { store: ":memory:" });
const echoed = async (value: unknown) => (await echo.run({ value })).result;

test("JSON comes back as it went", async () => {
  const value = {
    a: [0.1, 1e21, 5e-324, 2 ** 53, 2 ** 60, null, true],
    "": "é😀\0\n",
    toJSON: 1,
    constructor: {},
  };
  assert.deepEqual(await echoed(value), value);
});

test("what has one plain form takes it", async () => {
  const shared = [1];
  const value = { big: 2n ** 53n, when: new Date(0), gone: undefined, a: shared, b: shared };
  assert.deepEqual(await echoed(value), { big: 2 ** 53, when: "1970-01-01T00:00:00.000Z", a: [1], b: [1] });
});

test("what JSON would lose is refused, with its place", async () => {
  const cycle: unknown[] = [];
  cycle.push({ self: cycle });
  const nested = (levels: number, wrap: (inner: unknown) => unknown) =>
    Array.from({ length: levels }).reduce(wrap, 1);
  const cases: [unknown, RegExp][] = [
    [{ id: 2n ** 53n + 1n }, /^arguments\.value\.id is an integer that a double cannot hold/],
    [10n ** 400n, /double cannot hold/],
    [[1, NaN], /^arguments\.value\[1\] is NaN/],
    [{ "a b": -Infinity }, /^arguments\.value\["a b"\] is -Infinity/],
    [cycle, /^arguments\.value\[0\]\.self holds itself/],
    [[undefined], /is undefined/],
    [new Array(1), /is undefined/],
    [() => 1, /is a function/],
    [Symbol(), /is a symbol/],
    [new Map([[1, 2]]), /class Map/],
    [Promise.resolve(1), /class Promise/],
    [new Date(NaN), /invalid date/],
    [Buffer.from("a"), /project\.image/],
    ["\ud800", /the arguments/],
    [nested(100_000, (inner) => [inner]), /levels deep/],
    [nested(300, (inner) => [inner]), /deep|nest/],
  ];
  for (const [value, said] of cases)
    assert.match((await rejection(echoed(value), algal.ArgumentError)).message, said);
});

test("a key called __proto__ stays data, in a result, a receipt and a tool's inputs", async () => {
  const text = '{"__proto__":{"polluted":true}}';
  const source = `record Box { value: json }
read tool same(value: json) -> Box from "same.v1"
program through(value: json) -> json {
  budget { max_agent_calls: 0 }
  let box = call same using { value }
  return box.value
}`;
  const through = algal.load(saved(source), { tools: { "same.v1": (inputs: object) => inputs } });
  const { result, receipt } = await through.run({ value: JSON.parse(text) });
  assert.equal(JSON.stringify(result), text);
  assert.equal(Object.getPrototypeOf(result), Object.prototype);
  assert.ok(!("polluted" in {}));
  await through.verify(receipt);
});

test("an image reaches an executor, and its bytes come back", async () => {
  const source = `program read(scan: image) -> text {
  budget { max_agent_calls: 1 }
  return generate "Read this." using scan
}`;
  const local: algal.Executor = async ({ images }) => new TextDecoder().decode(await images[0]?.bytes());
  const read = algal.load(saved(source), { executors: { local }, store: ":memory:" });
  const scan = await read.project.image(Buffer.from("..%PDF-1.7").subarray(2));
  assert.equal(scan.media_type, "application/pdf");
  assert.equal((await read.run({ scan })).result, "%PDF-1.7");
  assert.deepEqual(await read.project.imageBytes(scan), Buffer.from("%PDF-1.7"));
  assert.equal(await echo.project.imageBytes(scan), undefined);
  await rejection(read.project.image(new Uint8Array()), algal.AlgalError);
  await rejection(read.project.image("scan.png" as never), algal.ArgumentError);
});
