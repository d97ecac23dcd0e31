// Trying a program from the form of its signature.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, hasFocus, link, sees, serve, until } from "./support.js";

const group = (page, name) => page.getByRole("group", { name });

/** Runs the program, and gives the arguments that were sent. */
async function run(page) {
  const [request] = await Promise.all([page.waitForRequest("**/runs"), button(page, "Run").click()]);
  await link(page, "Step through it").waitFor();
  return request.postDataJSON();
}

async function fillOrder(page) {
  await page.getByLabel("customer").fill("Mill\nand Sons");
  await page.getByLabel("speed").selectOption("express");
  await page.getByLabel("name").fill("Flour");
  await page.getByLabel(/^count/).fill("2");
  await page.getByLabel("kind").selectOption("cash");
  await page.getByLabel("is_gift").selectOption("false");
  await page.getByLabel("extra").fill("null");
}

test("every kind of parameter is sent as its type", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/order");
  await sees(page, "Whom to bill.");
  await sees(page, "How many to send.");
  await fillOrder(page);
  const least = {
    customer: "Mill\nand Sons",
    speed: "express",
    lines: [{ name: "Flour", count: 2 }],
    payment: { kind: "cash" },
    is_gift: false,
    extra: null,
    discount: 0.5,
    coupon: "WELCOME",
  };
  const { address = null, ...sent } = await run(page);
  assert.deepEqual([sent, address], [least, null]);

  await button(page, "Add to lines").click();
  await button(page, "Add to lines").click();
  assert.equal(await button(page, "Add to lines").count(), 0);
  await group(page, "lines 3").getByLabel("name").fill("Yeast");
  await group(page, "lines 3")
    .getByLabel(/^count/)
    .fill("9");
  await group(page, "lines 3").getByLabel("colour").fill("buff");
  await button(page, "Remove lines 2").click();
  await page.getByLabel("kind").selectOption("invoice");
  await page.getByLabel("due").fill("2026-03-31");
  await page.getByLabel("extra").fill('{"__proto__": [1, true]}');
  await page.getByRole("checkbox", { name: "address" }).check();
  await page.getByLabel("street").fill("Quay 1");
  await page.getByLabel("discount").fill("0");
  await page.getByLabel("coupon").fill("");
  const most = {
    ...least,
    lines: [...least.lines, { name: "Yeast", count: 9, colour: "buff" }],
    payment: { kind: "invoice", due: "2026-03-31" },
    extra: JSON.parse('{"__proto__": [1, true]}'),
    address: { street: "Quay 1" },
    discount: 0,
    coupon: null,
  };
  assert.deepEqual(await run(page), most);

  await link(page, "Step through it").click();
  await sees(page, "Run of order");
  await page.goBack();
  assert.deepEqual(await run(page), most);
});

test("a value that does not fit is pointed out, and nothing is run", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/order");
  await fillOrder(page);
  for (const [label, wrong, why] of [
    [/^count/, "100", /99/],
    [/^count/, "1.5", /valid value/],
    ["discount", "9007199254740993", /too large/],
    ["extra", "{a: 1}", /not JSON/],
    ["extra", "[9007199254740993]", /too large/],
    ["extra", "1e999", /too large/],
  ]) {
    const input = page.getByLabel(label);
    const right = await input.inputValue();
    await input.fill(wrong);
    await button(page, "Run").click();
    assert.ok(await hasFocus(input));
    assert.match(await input.evaluate((element) => element.validationMessage), why);
    await input.fill(right);
  }
  assert.deepEqual((await site.api("runs")).runs, []);
});

test("a model's text is shown as it comes, and a run can be cancelled", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/story");
  await page.getByLabel("topic").fill("tides");
  await button(page, "Run").click();
  await sees(page, /^Once upon $/);
  await button(page, "Run").click();
  site.model.finish();
  await page
    .locator("section", { hasText: /^Result/ })
    .getByText("Once upon a time.")
    .waitFor();
  assert.equal(site.model.asked.length, 1);

  await button(page, "Run").click();
  await sees(page, /^Once upon $/);
  await button(page, "Cancel").click();
  await sees(page, /^cancelled$/);
  assert.ok(await hasFocus(button(page, "Run")));
  await until(() => site.model.dropped === 1);
  await until(async () => (await site.api("runs")).runs.length === 2);
  assert.notEqual((await site.api("runs")).runs[0].outcome, "complete");
});

test("a failure is shown with its place", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/share");
  await page.getByLabel("cents").fill("600");
  await page.getByLabel("people").fill("0");
  await run(page);
  await sees(page, /EXPR_FAILED at .*share\.algal:5/);
});

test("an image is stored and reaches the model, and another kind of file is refused", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/scan");
  await page.getByLabel("photo").setInputFiles(site.file("algal.toml"));
  await sees(page, "not a PNG, JPEG, WebP or PDF");
  await page.getByLabel("photo").setInputFiles(site.file("scan/scan.png"));
  await sees(page, "Stored: image/png");
  await run(page);
  await sees(page, "Mill");
  assert.match(site.model.asked[0], /data:image\/png;base64/);
});

test("a program that waits starts one process, even if the first answer is lost", async (t) => {
  const site = await serve(t);
  const page = await site.open("programs/release");
  await page.getByLabel("version").fill("3.0");
  await button(page, "Add to changes").click();
  await page.keyboard.type("Faster sync");
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await page.route("**/release/processes", loseAnswer, { times: 1 });
  await button(page, "Start process").click();
  await sees(page, "The server does not answer");
  await button(page, "Start process").click();
  await link(page, "Review the proposal").click();
  await sees(page, "3.0");
  assert.equal((await site.api("processes")).processes.length, 1);
  assert.match(site.model.asked[0], /Faster sync/);
});
