// Processes, runs, evaluations and applications.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { button, link, sees, serve, TOKENS, until } from "./support.js";

const names = (page) => page.locator("tbody th").allTextContents();
const hasRows = (page, length) => until(async () => (await names(page)).length === length);

test("processes are paged, searched and filtered, and the address keeps the place", async (t) => {
  const site = await serve(t);
  for (let n = 10; n < 37; n++)
    await site.api(`programs/share/processes?name=job-${n}`, { cents: 1, people: n - 10 });
  await until(async () => (await site.api("processes?status=complete")).processes.length === 26);
  const page = await site.open("processes");
  await hasRows(page, 25);
  const first = await names(page);
  await link(page, "Next page").click();
  await hasRows(page, 2);
  assert.equal(new Set([...first, ...(await names(page))]).size, 27);
  await page.reload();
  await hasRows(page, 2);

  await page.getByLabel("Search").pressSequentially("job-1");
  await hasRows(page, 10);
  await page.getByLabel("Status").selectOption("Failed");
  await hasRows(page, 1);
  await link(page, "job-10").click();
  await sees(page, /share\.algal:5/);
  await page.goBack();
  await hasRows(page, 1);
  assert.equal(await page.getByLabel("Search").inputValue(), "job-1");
  await page.getByLabel("Search").fill("zebra");
  await sees(page, "Nothing matches");
  for (const status of await page.getByRole("option").evaluateAll((all) => all.map((it) => it.value))) {
    assert.deepEqual((await site.api(`processes?q=zebra&status=${status}`)).processes, []);
  }
});

test("a table changes under the pointer without moving, and takes new rows once it has left", async (t) => {
  const site = await serve(t);
  const question = await site.ask("older");
  const page = await site.open("processes");
  await link(page, "older").hover();
  await site.ask("newer");
  await site.decide(question, "deny");
  await page.getByRole("row", { name: /older.*complete/ }).waitFor();
  assert.deepEqual(await names(page), ["older"]);
  await page.mouse.move(0, 0);
  await hasRows(page, 2);
});

test("a process has its history, its evidence, and a report that cannot reach the page", async (t) => {
  const site = await serve(t);
  const question = await site.ask("notes");
  const page = await site.open("processes/notes");
  await link(page, "Review the proposal").waitFor();
  const report = page.frameLocator("iframe");
  await report.locator("#outcome").getByText("suspended").waitFor();
  const isInPane = (mark) => {
    const [inner, outer] = [mark, mark.closest("#source")].map((it) => it.getBoundingClientRect());
    return inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  };
  assert.ok(await report.locator("#source mark").first().evaluate(isInPane));
  await site.decide(question, "approve", "Fine");
  await sees(page, "Approved by finance");
  await report.locator("#outcome").getByText("complete").waitFor();
  await button(report, "First").click();
  await button(report, "Next →").click();
  await sees(report, /^2 of \d+/);
  assert.equal(await report.locator("body").evaluate(() => origin), "null");
  await page.waitForURL(/#\/processes\/notes\?event=2&view=source$/);
  await page.reload();
  await sees(report, /^2 of \d+/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download evidence").click(),
  ]);
  assert.equal(JSON.parse(await site.algal("process", "verify-evidence", await download.path())).ok, true);
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    button(page, "Open in a new tab").click(),
  ]);
  await button(tab, "First").waitFor();
  assert.ok(!tab.url().includes(TOKENS.all));
});

test("uncertain processes stand out, and are settled in each of the three ways", async (t) => {
  const site = await serve(t);
  await site.ask("calm");
  const page = await site.open("processes", TOKENS.desk);
  for (const name of ["done", "undone", "broken"]) await site.strand(name);
  await page.getByRole("link", { name: "3 uncertain", exact: true }).click();
  await hasRows(page, 3);

  await page.getByRole("link", { name: "done", exact: true }).click();
  await sees(page, "site.publish.v1 may or may not have taken effect");
  await sees(page, site.published()[0].idempotencyKey);
  await page.getByLabel("It took effect").check();
  await page.getByLabel("Its answer").fill('{"url": 7}');
  await page.getByLabel("Note").fill("It is on the site");
  await button(page, "Settle").click();
  await page.locator("form [role=alert] .notice").waitFor();
  await page.getByLabel("Its answer").fill('{"url": "https://example.test/found"}');
  await button(page, "Settle").click();
  await sees(page, "Published at https://example.test/found");
  await sees(page, "as done by desk");
  await sees(page, "It is on the site");
  assert.equal(site.published().length, 3);

  await page.goto(`${site.origin}/#/processes/undone`);
  fs.writeFileSync(site.file("crash"), "");
  const undone = page.getByLabel("It did not take effect");
  await undone.check();
  await button(page, "Settle").click();
  await until(async () => !(await undone.isChecked()));
  fs.rmSync(site.file("crash"));
  await undone.check();
  await button(page, "Settle").click();
  await sees(page, "Published at https://example.test/notes");
  assert.deepEqual(site.published().slice(3), [site.published()[1], site.published()[1]]);

  await page.goto(`${site.origin}/#/processes/broken`);
  await page.getByLabel("It failed").check();
  await button(page, "Settle").click();
  await page.getByRole("heading", { name: "Failure" }).waitFor();
  await link(page, /uncertain/).waitFor({ state: "detached" });
});

test("runs are paged and filtered, and each opens its report", async (t) => {
  const site = await serve(t);
  for (let people = 0; people < 27; people++) await site.api("programs/share/runs", { cents: 600, people });
  const page = await site.open("runs");
  await hasRows(page, 25);
  await link(page, "Next page").click();
  await hasRows(page, 2);
  await page.getByLabel("Search").fill("share");
  await hasRows(page, 25);
  await page.getByLabel("Outcome").selectOption("Failed");
  await hasRows(page, 1);
  await page.locator("tbody a").click();
  await sees(page, /EXPR_FAILED at .*share\.algal:5/);
  await sees(page.frameLocator("iframe"), "verified");
});

test("evaluations and applications open their pages", async (t) => {
  const site = await serve(t);
  const page = await site.open("evaluations");
  await sees(page, "No evaluations yet");
  site.copyExample("classify");
  await site.algal(
    "eval",
    "classify/main.algal",
    "--responses",
    "classify/responses.json",
    "--cases",
    "classify/cases.csv",
    "--out",
    "classify/report.json",
  );
  await site.algal("app", "init", "tasks");
  await site.algal("app", "start", "tasks");
  await page.reload();
  await link(page, "report.json").click();
  await sees(page.frameLocator("iframe"), "33.3%");
  await link(page, "Applications").click();
  await link(page, "tasks").click();
  await sees(page.frameLocator("iframe"), "remind");
});
