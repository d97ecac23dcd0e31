// Tokens, addresses, and a server that goes away.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, link, sees, serve, TOKENS, until } from "./support.js";

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

test("the printed address signs in, and its token leaves the address and ends with the server", async (t) => {
  const site = await serve(t, {});
  const printed = () => until(() => /http:\S+#token=\S+(?=\s)/.exec(site.printed)?.[0]);
  const page = await site.browse();
  await page.goto(await printed());
  await sees(page, "Nothing waits");
  assert.equal(page.url(), `${site.origin}/`);
  await page.reload();
  await sees(page, "Nothing waits");

  await site.stop();
  await site.start({});
  await sees(page, "The server refused this token");
  await page.goto(await printed());
  await sees(page, "Nothing waits");
  assert.equal(page.url(), `${site.origin}/`);
});

test("a link leads through signing in to its place, and another tab shares the token until it signs out", async (t) => {
  const site = await serve(t);
  const page = await site.browse();
  await page.goto(`${site.origin}/#/programs/share`);
  await signIn(page, "not-the-right-token");
  await sees(page, "The server refused this token");
  await signIn(page, "鍵");
  await sees(page, "That is not a token");
  await signIn(page, TOKENS.shop);
  await sees(page, "Splits a sum evenly.");

  const tab = await page.context().newPage();
  await tab.goto(`${site.origin}/#/runs`);
  await sees(tab, "No runs yet");
  await Promise.all([page.waitForEvent("load"), tab.waitForEvent("load"), button(tab, "Sign out").click()]);
  for (const each of [page, tab]) {
    await button(each, "Sign in").waitFor();
    assert.equal(await each.evaluate(() => sessionStorage.length + localStorage.length), 0);
  }
});

test("what a token may not do is not offered", async (t) => {
  const site = await serve(t);
  await site.strand("lost");
  await site.ask("notes");
  const runner = await site.open("", TOKENS.shop);
  await sees(runner, "may not decide it");
  assert.equal(await runner.getByRole("button", { name: /Approve|Deny/ }).count(), 0);
  await runner.goto(`${site.origin}/#/processes/lost`);
  await sees(runner, "may not settle it");
  assert.equal(await button(runner, "Settle").count(), 0);
  const reviewer = await site.open("programs/share", TOKENS.desk);
  await sees(reviewer, "may not run programs");
  assert.equal(await button(reviewer, "Run").count(), 0);
});

test("a lost server is said to be lost, and what happened meanwhile is shown when it is back", async (t) => {
  const site = await serve(t);
  const { proposal } = await site.ask("notes");
  const page = await site.open();
  await button(page, "Approve").waitFor();
  await site.stop();
  const warning = page.getByRole("alert").getByText("What you see may be out of date");
  await warning.waitFor();
  await site.algal("process", "deny", "notes", "--proposal", proposal, "--by", "night-shift");
  await site.start();
  await sees(page, "Denied by night-shift");
  assert.equal(await warning.count(), 0);

  await site.stop();
  await link(page, "Programs").click();
  await sees(page, "This cannot be shown");
  await site.start();
  await button(page, "Try again").click();
  await link(page, "share(").waitFor();
});

test("an inbox that cannot be read is said to be out of date", async (t) => {
  const site = await serve(t);
  const page = await site.open();
  await page.route("**/v1/approvals?*", (route) => route.fulfill({ status: 503 }));
  await site.ask("notes");
  await sees(page, "The server answered 503. What you see may be out of date");
  await page.unrouteAll();
  await button(page, "Approve").waitFor();
  await page.getByText("out of date").waitFor({ state: "detached" });
});

test("an address that names nothing says so", async (t) => {
  const site = await serve(t);
  const page = await site.open();
  for (const [place, message] of [
    ["nowhere", "no such page"],
    ["processes/absent", /no process `absent`/],
    ["approvals/gone", /no process `gone`/],
    ["runs/%E0", /no run `%E0`/],
    ["programs/absent", "No program is called absent"],
  ]) {
    await page.goto(`${site.origin}/#/${place}`);
    await sees(page, message);
  }
});
