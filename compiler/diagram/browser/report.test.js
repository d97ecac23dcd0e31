// The report, used as a person would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, algal, open, quoting, screenshot, write } from "./support.js";

function report(example, { status = 0, hasAnswers = true, ...options } = {}) {
  const at = `examples/${example}`;
  const answers = hasAnswers ? ` --responses ${at}/responses.json` : "";
  write("receipt.json", algal(`run ${at}/main.algal --args ${at}/args.json${answers}`, status));
  return open(algal(`report receipt.json --source ${at}/main.algal`), options);
}

const text = (page, selector) => page.locator(selector).innerText();
const click = (page, id) => page.locator(`[data-node="${id}"] > text`).first().click();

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
  assert.match(await text(page, "#details"), /ANSWER\s+scripted\s+We are sorry/);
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
  assert.match(await text(page, "#details"), /INPUTS[\s\S]*context[\s\S]*ANSWER/);
  assert.deepEqual(page.faults, []);
});

test("a step inside a loop offers each round", async () => {
  const page = await report("polish", { colorScheme: "dark" });
  await page.locator(".node.model").last().click();
  await page.getByRole("button", { name: "loop, round 2" }).click();
  assert.match(await text(page, "#details"), /ANSWER[\s\S]*"accepted"/);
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
    /attempt 1: refused\s+answer\s+<b>An order[\s\S]*31 characters are too many[\s\S]*attempt 2: accepted/,
  );
  await screenshot(page, "report-ensure");
  await page.getByRole("button", { name: "exact view" }).click();
  await click(page, "b3-title-turns");
  await page.getByRole("button", { name: "title, attempt 2" }).click();
  assert.deepEqual(page.faults, []);
});

test("a failed run opens at its cause", async () => {
  const page = await report("failing-division", { status: 1, hasAnswers: false });
  assert.match(await text(page, "#explanation"), /cannot divide by/);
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
