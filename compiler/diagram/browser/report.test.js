// The report, used as a person would.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  AWKWARD,
  algal,
  click,
  open,
  press,
  quoting,
  report,
  screenshot,
  text,
  texts,
  write,
} from "./support.js";

const RAW = /EXPR_DIV_ZERO|missing required field|expected integer|tip-percent|value-\d|guest-email/;

test("steps through the events, into a child and back", async () => {
  const page = await report("inbox");
  assert.match(await text(page, "#verdict"), /^✓ verified/);
  assert.match(await text(page, "#budgets"), /3 of 4 model calls/);
  await page.click("#first");
  assert.match(await text(page, "#event"), /^1 of \d+: the run starts/);
  assert.equal(await page.locator(".node:not(.ahead)").count(), 0);
  while (!(await text(page, "#event")).includes("asks scripted")) await page.keyboard.press("ArrowRight");
  assert.match(await text(page, "#trail"), /inbox\s*first/);
  assert.equal(await text(page, "#file"), "draft.algal");
  assert.match(await text(page, "#source mark >> nth=0"), /^generate/);
  assert.match(await text(page, "#details"), /attempt 1: answered\s+scripted\s+answer\s+We are sorry/);
  await screenshot(page, "report-step");
  await page.click("#last");
  assert.equal(await text(page, "#file"), "main.algal");
  assert.equal(await page.locator(".node.ahead").count(), 0);
  assert.deepEqual(page.faults, []);
});

test("a click shows a cell's line and values, and leads into its items", async () => {
  const page = await report("inbox");
  await click(page, "b2-rest-each");
  assert.match(await text(page, "#source mark"), /^each draft over email/);
  assert.match(
    await text(page, "#details"),
    /main\.algal:\d+[\s\S]*2 items[\s\S]*INPUTS[\s\S]*friendly[\s\S]*OUTPUTS/,
  );
  await page.getByRole("button", { name: "rest, item 2" }).click();
  await page.getByRole("button", { name: "exact view" }).click();
  await page.locator(".node.model").click();
  assert.match(await text(page, "#details"), /ATTEMPTS[\s\S]*INPUTS[\s\S]*context/);
  assert.deepEqual(page.faults, []);
});

test("a step inside a loop offers each round", async () => {
  const page = await report("polish", { colorScheme: "dark" });
  await page.locator(".node.model").last().click();
  await page.getByRole("button", { name: "loop, round 2" }).click();
  assert.match(await text(page, "#details"), /ATTEMPTS[\s\S]*"accepted"/);
  await screenshot(page, "report-round");
  assert.deepEqual(page.faults, []);
});

test("an agent lists its turns, and a tool those that chose it", async () => {
  const page = await report("helpdesk");
  const titles = () => page.locator("#details .turn > b").allTextContents();
  await click(page, "b1-reply-turns");
  assert.deepEqual(await titles(), [
    "turn 1: calls get_order, failed",
    "turn 2: calls get_order, done",
    "turn 3: no such tool",
    "turn 4: calls share, failed",
    "turn 5: calls refund, bad arguments",
    "turn 6: calls refund, denied by a person",
    "turn 7: calls refund, approved, done",
    "turn 8: refused",
    "turn 9: accepted",
  ]);
  assert.match(await text(page, ".turn >> nth=3"), /cannot divide by `people`, which is zero/);
  assert.match(await text(page, ".turn >> nth=4"), /`cents` in the call is "all", but must be/);
  assert.match(await text(page, ".turn >> nth=1"), /arguments[\s\S]*A-1[\s\S]*result[\s\S]*2500/);
  await page.locator(".turn >> nth=4").scrollIntoViewIfNeeded();
  await screenshot(page, "report-agent");
  assert.equal(await page.evaluate(() => window.hit ?? document.querySelector("img")), null);
  await click(page, "b1-reply-turns/b1-reply-call-3");
  assert.equal((await titles()).length, 3);
  assert.equal(await text(page, "#source mark"), "refund");
  await click(page, "b1-reply-turns/b1-reply-call-2");
  await page.getByRole("button", { name: "reply › share" }).click();
  assert.equal(await text(page, "#file"), "share.algal");
  assert.deepEqual(page.faults, []);
});

test("an ensure lists each refused answer with its message", async () => {
  const page = await report("helpdesk");
  await click(page, "b3-title-turns");
  assert.match(
    await text(page, "#details"),
    /attempt 1: refused\s+scripted\s+answer\s+<b>An order[\s\S]*31 characters are too many[\s\S]*attempt 2: accepted/,
  );
  await screenshot(page, "report-ensure");
  await page.getByRole("button", { name: "exact view" }).click();
  await click(page, "b3-title-turns");
  await page.getByRole("button", { name: "title, attempt 2" }).click();
  assert.deepEqual(page.faults, []);
});

test("a failed run opens at its cause", async () => {
  const page = await report("failing-division");
  assert.match(await page.textContent("#explanation"), /cannot divide by/);
  assert.equal(await text(page, "#sentence"), "cannot divide by `table.guests`, which is zero");
  assert.match(await text(page, "#event"), /item 2 › per_guest failed$/);
  assert.match(await page.textContent("#explanation"), /`each share` at item 2/);
  assert.match(await text(page, "#trail"), /item 2/);
  assert.equal(await page.locator(".node.selected.failed").count(), 1);
  await screenshot(page, "report-failure");
  assert.deepEqual(page.faults, []);
});

test("prompts and answers stay text, with or without a run", async () => {
  quoting("awkward", AWKWARD);
  const page = await open(algal("report awkward.json --source awkward.algal"));
  for (const [n, answer] of AWKWARD.entries()) {
    await click(page, `b${n + 1}-a${n}`);
    assert.equal(await page.locator("#details pre").last().textContent(), answer);
  }
  const plain = await open(algal("diagram awkward.algal --format html"));
  await click(plain, "b1-a0");
  assert.match(await text(plain, "#source mark"), /<script>window.hit/);
  for (const one of [page, plain]) {
    assert.equal(await one.evaluate(() => window.hit ?? document.querySelector("img")), null);
    assert.deepEqual(one.faults, []);
  }
});

/** In the page: all that is drawn and detailed at each event, less the values that were recorded. */
function wordsAtEachEvent() {
  const slider = document.querySelector("#slider");
  return Array.from({ length: Number(slider.max) + 1 }, (_, index) => {
    slider.value = index;
    slider.dispatchEvent(new Event("input"));
    const said = [...document.querySelectorAll("h4")].filter((it) => /^(why|[A-Z_]+)$/.test(it.textContent));
    const shown = document.querySelectorAll("#event, #trail, #diagram, #details :is(h2, h4, p, b, button)");
    return [...shown, ...said.map((it) => it.nextSibling)].map((it) => it.textContent).join("\n");
  });
}

test("failures are in the diagnosis's words, and values have the author's names, in both views", async () => {
  for (const name of ["failing-division", "tables", "retried", "helpdesk", "constructs"]) {
    const page = await report(name);
    for (const view of ["exact", "source"]) {
      await press(page, `${view} view`);
      for (const words of await page.evaluate(wordsAtEachEvent)) assert.doesNotMatch(words, RAW);
    }
  }
});

test("the exact view gives parameters their written names and types", async () => {
  const page = await report("failing-division");
  await press(page, "exact view");
  assert.deepEqual(await texts(page, '[data-node="input"] > .detail'), ["table: Table", "tip_percent: json"]);
  await click(page, "input");
  assert.deepEqual(await texts(page, "#details h4"), ["table", "tip_percent"]);
});

test("without source, a failed expression is still put in words", async () => {
  const page = await report("failing-division", { source: "bundle.json" });
  assert.equal(await text(page, "#sentence"), "`div` failed: the divisor is zero");
  assert.match(await text(page, "#details"), /item 2: `div` failed: the divisor is zero/);
});

test("attempts are numbered, and say why they were refused", async () => {
  const reasons = [
    [
      "examples/retried/main.algal",
      /lacks the required field `guest_name`/,
      /`nights` in the model's answer is 0/,
    ],
    ["bundle.json", /`answer\.guest_name` is missing/, /`answer\.nights` must be an integer/],
  ];
  for (const [source, first, second] of reasons) {
    const page = await report("retried", { source });
    await click(page, "b1-stay");
    assert.deepEqual(await texts(page, ".turn > b"), [
      "attempt 1: refused",
      "attempt 2: refused",
      "attempt 3: answered",
    ]);
    assert.match(await text(page, ".turn >> nth=0"), first);
    assert.match(await text(page, ".turn >> nth=1"), second);
    await press(page, "Back");
    await press(page, "Back");
    assert.match(await text(page, "#event"), /stay, attempt 2: asks scripted$/);
    assert.equal(await text(page, ".turn[aria-current] > b"), "attempt 2: refused");
  }
});

test("a decision and an approval show their question and choices, with or without source", async () => {
  for (const source of ["examples/retried/main.algal", "bundle.json"]) {
    const page = await report("retried", { source });
    await click(page, "b2-intent-decide");
    assert.deepEqual(await texts(page, ".question :is(pre, li)"), [
      "What does the guest want?",
      "booking: To make a booking",
      "complaint: To report a problem",
    ]);
    assert.match(await page.locator(".node.selected").textContent(), /choices: booking, complaint/);
    // The approval is in the child run of a `try`.
    await page.locator(source === "bundle.json" ? ".node.composition" : ".node.effect").click();
    assert.deepEqual(await texts(page, ".question :is(pre, li)"), ["Book this stay?", "approve", "deny"]);
  }
  const page = await report("helpdesk");
  await click(page, "b1-reply-turns/b1-reply-approve-3");
  assert.match(await text(page, ".question"), /refund[\s\S]*approve\s+deny/);
  await click(page, "b4-sent-approve");
  assert.deepEqual(await texts(page, ".question li"), ["approve", "deny", "expired"]);
});

test("a run that waits opens at its question", async () => {
  write(
    "ask.algal",
    'program ask(plan: text) -> json {\n  budget { max_agent_calls: 1 }\n  return approve "Go?" using plan\n}\n',
  );
  algal("process start waiting ask.algal --arg plan=north");
  const page = await open(algal("report waiting"));
  assert.equal(await text(page, "#sentence"), 'the run is waiting for approval: "Go?"');
  assert.match(await text(page, "#details"), /Go\?\s+approve\s+deny[\s\S]*attempt 1: waiting[\s\S]*north/);
});

test("a run that sleeps says until when", async () => {
  const body = "budget { max_agent_calls: 0 }\n  return call sleep using { duration: wait_for }";
  write(
    "nap.algal",
    `import sleep from "std/time/sleep.algal"\nprogram nap(wait_for: text) -> json {\n  ${body}\n}\n`,
  );
  algal("process start nap nap.algal --arg wait_for=2h");
  const page = await open(algal("report nap"));
  assert.match(await text(page, "#details"), /attempt 1: waiting[\s\S]*sleeping until \d{4}/);
  await press(page, /^nap$/);
  assert.deepEqual(await texts(page, "#details button"), ["return ‖ waiting"]);
});

test("items are in order, the one that failed is marked, and rounds say whose they are", async () => {
  const page = await report("tables");
  await press(page, /^tables$/);
  const marks = { 3: " ! handled a failure", 12: " ✕ failed" };
  const numbers = Array.from({ length: 12 }, (_, index) => index + 1);
  assert.deepEqual(
    await texts(page, "#details button"),
    numbers.map((n) => `return, item ${n}${marks[n] ?? ""}`),
  );
  assert.match(
    await page.locator(".node.selected > title").textContent(),
    /item 12: cannot divide by `count`/,
  );
  await screenshot(page, "report-items");
  assert.equal(await page.textContent('[data-node="input.guests"] > .head'), "[integer]");
  await click(page, "result-each/l1-bill-repeat/repeat-2-body");
  assert.deepEqual(
    await texts(page, "#details button"),
    numbers.flatMap((n) => [1, 2].map((round) => `return, item ${n} › bill, round ${round}`)),
  );
  await page.locator('[data-node="result-each/try-1-catch"]').focus();
  await page.keyboard.press("Tab");
  const isInPane = (box) =>
    box.getBoundingClientRect().bottom <= box.closest("#diagram").getBoundingClientRect().bottom;
  assert.ok(await page.locator(".node:focus > .box").evaluate(isInPane));
  await page.keyboard.press("Space");
  assert.deepEqual((await texts(page, "#details button")).slice(-2), [
    "return, item 11",
    "return, item 12 ✕ failed",
  ]);
  assert.deepEqual(page.faults, []);
});

test("a real model's name, tokens and cost stand with each of its turns and answers", async () => {
  const agent = await open(
    algal("report recorded/agent.json --source recorded/agent.algal --price input=1,output=2"),
  );
  assert.match(await text(agent, "#verdict"), /^✓ verified/);
  assert.match(await text(agent, "#spent"), /431/);
  await click(agent, "result-value-turns");
  assert.deepEqual(await texts(agent, ".turn > b"), [
    "turn 1: no such tool",
    "turn 2: refused",
    "turn 3: accepted",
  ]);
  const authors = await texts(agent, ".author");
  assert.equal(authors.length, 3);
  assert.match(authors[1], /^default · smollm2 · 133 tokens in, 12 out · \$0\.000/);
  assert.match(await text(agent, ".turn >> nth=1"), /`number` in the model's answer is 100/);
  await screenshot(agent, "report-real-model");
  const decision = await open(algal("report recorded/decide.json --source recorded/decide.algal"));
  await decision.locator(".node.model").click();
  assert.match(await text(decision, ".turn"), /smollm2 · \d+ tokens in, \d+ out[\s\S]*0\.966305/);
  assert.deepEqual([...agent.faults, ...decision.faults], []);
});
