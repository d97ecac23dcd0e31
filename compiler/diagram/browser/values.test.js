// Every value and count on the page, against the receipt, at each event of each example.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { algal, folder, open, report, screenshot, write } from "./support.js";

const record = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const ANSWER = record({
  choice: { type: "string" },
  confidence: { type: "number" },
  probabilities: { type: "object" },
});
ANSWER.properties.type = { type: "string" };
/** What a request asks of the answer to `decide … as choice`. */
const CHOICE = { kind: "json", schema: record({ answers: record({ answer: ANSWER }) }) };
const read = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
const parentOf = (at) => at.slice(0, Math.max(0, at.lastIndexOf("/")));
const isWithin = (at, outer) => at === outer || at.startsWith(`${outer}/`);

async function recorded(name) {
  return { page: await report(name), receipt: read("receipt.json"), bundle: read("bundle.json") };
}

/** In the page: what the details pane holds. */
function readDetails() {
  const pane = { summary: document.querySelector("#details .status")?.textContent };
  const entry = ({ title, children: [name, { textContent: text, className }] }) => [
    title.replace("port ", "") || name.textContent,
    className === "text" ? text : JSON.parse(text),
  ];
  let section;
  for (const element of document.querySelector("#details").children) {
    if (element.matches("h3")) section = pane[element.textContent] = [];
    if (element.matches(".value")) section.push(entry(element));
    if (element.matches(".turn"))
      section.push(Object.fromEntries([...element.querySelectorAll(".value")].map(entry)));
  }
  const step = document.querySelector(".node.selected")?.dataset.node;
  return { ...pane, step, place: `${document.querySelector("#trail").textContent} ${step}` };
}

/** The pane at each event. */
async function panes(page, view, events) {
  await page.getByRole("button", { name: `${view} view` }).click();
  await page.addScriptTag({ content: readDetails.toString() });
  return page.evaluate((length) => {
    const slider = document.querySelector("#slider");
    return Array.from({ length }, (_, index) => {
      slider.value = index;
      slider.dispatchEvent(new Event("input"));
      return readDetails();
    });
  }, events.length);
}

function cellAt({ root, manifests }, at) {
  let [manifest, cell] = [manifests[root]];
  for (const id of at.split("/").filter((id) => !/^[ir]\d+$/.test(id))) {
    cell = manifest.cells.find((cell) => cell.id === id);
    manifest = manifests[cell.manifest];
  }
  return { cell, child: manifest };
}

function digest(value) {
  const sorted = (_, it) =>
    it?.constructor === Object
      ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1)))
      : it;
  return `sha256:${createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex")}`;
}

/** A receipt keeps only the digest of a request. These are those that the cell could have made of `inputs`. */
function requestDigests(bundle, at, inputs) {
  const { id, kind, tool, prompt = "", output, route, questions } = cellAt(bundle, at).cell;
  if (tool) {
    const request = { contract: "algal.tool-effect.v1", inputs, path: at, tool };
    return ["read", "write"].map((effect) => digest({ ...request, effect }));
  }
  const { maxContextBytes, maxOutputBytes } = bundle.manifests[bundle.root].budgets;
  const budget = { maxContextBytes, maxOutputBytes };
  const request = { contract: "algal.effect.v1", budget, cellId: id, kind, prompt, route, questions };
  // Computed labels are an input that the model sees only in the contract of its answer.
  const { labels, ...shown } = inputs;
  if (output?.labelsExpr)
    return [digest({ ...request, context: { inputs: shown, turn: 0 }, output: { kind: "choice", labels } })];
  return [digest({ ...request, context: { inputs, turn: 0 }, output: output ?? CHOICE })];
}

function figure(summary, pattern) {
  return Number(summary.match(pattern)?.[1] ?? 0);
}

function checkValues({ receipt, bundle }, event, pane, isLastOfStep) {
  const portOf = (name) => name.toLowerCase().replaceAll("_", "-");
  const inputs = Object.fromEntries((pane.Inputs ?? []).map(([name, value]) => [portOf(name), value]));
  const { cell, child } = cellAt(bundle, event.path);
  if (event.kind === "effect") {
    assert.ok(requestDigests(bundle, event.path, inputs).includes(event.digest), "inputs");
    const asked = receipt.events.filter(({ kind }) => kind === "effect");
    const own = receipt.effects.filter((_, index) => asked[index].path === event.path);
    assert.deepEqual(
      pane.Attempts.map(({ answer }) => answer),
      own.map(({ output }) => output),
    );
    assert.equal(figure(pane.summary, /(\d+) attempt/), own.length);
    return;
  }
  const { status, outputs = {} } = receipt.cells[event.path];
  if (cell.kind === "organism" && status === "committed" && !child.key.startsWith("organism:source-")) {
    assert.deepEqual(inputs, receipt.cells[`${event.path}/input`]?.outputs ?? {});
  }
  if (cell.kind === "each" || cell.kind === "repeat") {
    const turns = Object.keys(receipt.cells).filter(
      (at) => parentOf(parentOf(at)) === event.path && at.endsWith("/input"),
    );
    assert.equal(figure(pane.summary, /(\d+) (item|round)/), turns.length);
  }
  if (pane.step.includes("input.")) {
    const port = pane.step.split(".").pop();
    const beside = (id) => receipt.cells[event.path.replace(/[^/]+$/, id)]?.outputs;
    const defaulted = beside(`default-${port}`);
    assert.deepEqual(pane.Outputs[0][1], defaulted ? defaulted.out : beside("input")[port]);
  } else if (isLastOfStep && !cell.id.endsWith("-failure")) {
    assert.match(pane.summary, new RegExp(status));
    // These only hold a child back.
    const { "source-control-1": arm, "source-after": turn, ...given } = outputs;
    assert.deepEqual(Object.fromEntries(pane.Outputs ?? []), cell.kind === "input" ? given : outputs);
  }
}

/** In the source view, an agent or an `ensure` lists each response of its model, in order. */
function checkTurns({ receipt }, { step, Turns, Attempts }) {
  if (!step.endsWith("-turns")) return;
  const asker = step.replace(/turns$/, "ask");
  const asked = receipt.events.filter(({ kind }) => kind === "effect");
  const said = receipt.effects.filter((_, index) => asked[index].path.split("/").pop() === asker);
  assert.deepEqual(
    (Turns ?? Attempts).map((turn) => turn.arguments ?? turn.call?.inputs ?? turn.answer),
    said.map(({ output }) => output.inputs ?? output),
  );
}

/** A step stands for the cells at which it is selected, and those count what ran inside them. */
function checkTotals({ receipt }, paths, { summary }) {
  const outermost = paths.filter((at) => !paths.some((other) => other !== at && isWithin(at, other)));
  const work = outermost.reduce((sum, at) => sum + receipt.cells[at].work, 0);
  const isOwn = ({ kind, path: at }) => kind === "effect" && outermost.some((outer) => isWithin(at, outer));
  assert.equal(figure(summary, /work (\d+)/), work);
  assert.equal(figure(summary, /(\d+) attempt/), receipt.events.filter(isOwn).length);
}

const examples = fs
  .readdirSync(path.join(folder, "examples"))
  .filter((name) => !/README|designer|misspelt|full-log|inventory|workspace|platonik/.test(name));
for (const name of examples) {
  test(`the report of ${name} agrees with its receipt`, async () => {
    const run = await recorded(name);
    const { events, work } = run.receipt;
    const used = await run.page.locator("#budgets b").allTextContents();
    const figures = used.map((text) => Number(text.split(" ")[0].replaceAll(",", "")));
    const depths = Object.keys(run.receipt.cells).map((at) =>
      at.split("/").filter((id) => !/^[ir]\d+$/.test(id)),
    );
    assert.deepEqual(figures, [
      work.agentCalls,
      work.steps,
      work.units,
      Math.max(...depths.map((ids) => ids.length - 1)),
    ]);
    for (const view of ["source", "exact"]) {
      const shown = await panes(run.page, view, events);
      for (const [index, pane] of shown.entries()) {
        if (!pane.step) continue;
        const own = events.filter((_, other) => shown[other].place === pane.place);
        const paths = [...new Set(own.map((event) => event.path))];
        try {
          if (view === "source" && pane.step.includes("-turns")) checkTurns(run, pane);
          else checkValues(run, events[index], pane, own.at(-1) === events[index]);
          // Parameters share cells, and a branch or a `try` adds that of its arms.
          if (view === "exact" || !/input\.|^(.*\/)?(branch-\d+-select|try-\d+)$/.test(pane.step))
            checkTotals(run, paths, pane);
        } catch (cause) {
          throw new Error(`${view} view, ${events[index].path}: ${JSON.stringify(pane)}`, { cause });
        }
      }
    }
    assert.deepEqual(run.page.faults, []);
  });
}

async function clicked(page, id) {
  await page.locator(`[data-node="${id}"] > text`).first().click();
  return page.evaluate(readDetails);
}

test("inputs are what a step was given, under the author's names", async () => {
  const page = await report("constructs");
  await page.click("#last");
  const inputs = async (id) => Object.fromEntries((await clicked(page, id)).Inputs ?? []);
  assert.deepEqual(await inputs("b1-paid"), { cents: 1000, note: "twice" });
  await screenshot(page, "report-tool");
  assert.deepEqual(await inputs("b2-part"), { cents: 600, value_1: 3 });
  assert.deepEqual(await inputs("branch-1-arm-1"), {});
  assert.deepEqual(await inputs("b5-once-repeat"), { "n from": 501, cents: 500 });
  assert.deepEqual(await inputs("b5-once-repeat/repeat-1-body"), { n: 501 });
  assert.deepEqual(await inputs("b5-once-repeat/repeat-1-until"), { n: 502, cents: 500 });
  assert.deepEqual(await inputs("b7-tips-each"), { "n in": [1, 2], cents: 500, part: 200 });
  assert.deepEqual(await inputs("try-1/try-1-body"), { part: 200, lucky: 7 });
  assert.deepEqual(Object.keys(await inputs("try-1-catch")), ["error"]);
});

test("an edge whose guard did not hold gives no input", async () => {
  const guards = [
    { field: "f", equals: "a" },
    { field: "f", equals: "b" },
    { expr: { contract: "algal.expr.v1", program: false } },
  ];
  const inputs = Object.fromEntries(guards.map((_, n) => [`p${n}`, { type: "json", optional: true }]));
  const expr = { contract: "algal.expr.v1", program: "done" };
  const cells = [
    { id: "input", kind: "input", outputs: { x: "json" } },
    { id: "last", kind: "expr", inputs, expr, output: { kind: "text" } },
  ];
  const edges = guards.map((guard, n) => ({
    from: { cell: "input", port: "x" },
    to: { cell: "last", port: `p${n}` },
    guard,
  }));
  write(
    "m.json",
    JSON.stringify({ contract: "algal.organism.v1", key: "organism:x", name: "x", cells, edges }),
  );
  write("args.json", '{"input": {"x": {"f": "a"}}}');
  write("receipt.json", algal("run m.json --args args.json"));
  const page = await open(algal("report receipt.json --source m.json"));
  assert.deepEqual((await clicked(page, "last")).Inputs, [["p0", { f: "a" }]]);
});

test("answers are shown although the log of events was full", async () => {
  const page = await report("full-log");
  assert.match(await page.locator("#event").textContent(), /^4096 of 4096: .* no later events/);
  assert.deepEqual(
    (await clicked(page, "b2-late")).Attempts.map(({ answer }) => answer),
    ["many", 14],
  );
});

test("an approval shows its whole question, and what cannot be seen", async () => {
  const question = `Pay\u200b? ${"Read all of this. ".repeat(12)}End\u202e`;
  const budget = "budget { max_agent_calls: 1 }";
  write(
    "ask.algal",
    `program ask(plan: json) -> json {\n  ${budget} // \u{e0041}\n  return approve "${question}" using plan\n}\n`,
  );
  write("args.json", JSON.stringify({ input: { plan: { "to\u00ad": "שלום\u{e0070}\r", to: "<U+200B>" } } }));
  write("answers.json", '{"result-approve": "approve"}');
  write("receipt.json", algal("run ask.algal --args args.json --responses answers.json"));
  const page = await open(algal("report receipt.json --source ask.algal"));
  const { Inputs } = await clicked(page, "result-approve");
  assert.deepEqual(Inputs, [["context", { "to<U+00AD>": "שלום<U+E0070><U+000D>", to: "<U+003C>U+200B>" }]]);
  const spelled = question.replace("\u200b", "<U+200B>").replace("\u202e", "<U+202E>");
  assert.equal(await page.locator(".question pre").textContent(), spelled);
  assert.equal(await page.locator("#source mark").textContent(), `approve "${spelled}" using plan`);
  assert.doesNotMatch(await page.locator("main").textContent(), /\p{Default_Ignorable_Code_Point}/u);
  await screenshot(page, "report-approval");
});
