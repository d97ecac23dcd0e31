// The inbox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, hasFocus, link, screenshot, sees, serve, TOKENS, until } from "./support.js";

const rows = (page) => page.locator(".questions li");

test("a question shows its proposal and what follows, and an approval is signed and used once", async (t) => {
  const site = await serve(t);
  const { proposal, subject } = await site.ask("notes");
  const page = await site.open("", TOKENS.desk);
  await page.getByRole("heading", { name: "Publish this release?" }).waitFor();
  assert.deepEqual(await page.locator(".laid-out dd").allTextContents(), [subject.notes, "2.1"]);
  assert.deepEqual(JSON.parse(await page.locator(".value details pre").textContent()), subject);
  await sees(page, proposal);
  const [approved, denied] = await page.locator(".outlook > div").allTextContents();
  assert.match(approved, /Write with site\.publish\.v1 .*main\.algal:16/);
  assert.match(denied, /no further call/);
  assert.equal(await page.title(), "(1) Approvals · ALGAL");

  await page.getByLabel("Note").fill("Read it twice");
  await button(page, "Approve").dblclick();
  await sees(page, "Approved by desk");
  await sees(page, "Published at https://example.test/notes");
  const events = await site.events("notes", "approved");
  assert.deepEqual(
    events.map(({ by, note }) => [by, note]),
    [["desk", "Read it twice"]],
  );
  assert.equal(site.published().length, 1);
  assert.equal(await page.title(), "Approvals · ALGAL");

  await page.reload();
  await sees(page, "Read it twice");
  assert.equal(await button(page, "Approve").count(), 0);
});

test("the list tells one question from another by what it proposes", async (t) => {
  const site = await serve(t);
  await site.ask("row-1", "offer", {
    terms: { customer: "Quay Stores", days: [10, 30], note: "", off: 0.1 },
  });
  await site.ask("row-2", "offer", { terms: `Slip Works,\n${"😀".repeat(4000)}` });
  const page = await site.open();
  await rows(page).nth(1).waitFor();
  const gists = ["Quay Stores · 10 · 30 · off 0.1", `Slip Works,\n${"😀".repeat(188)}`];
  assert.deepEqual(await rows(page).locator(".gist").allTextContents(), gists);
  const [short, long] = await Promise.all([0, 1].map((at) => rows(page).nth(at).locator("a").boundingBox()));
  assert.deepEqual([long.width, long.height], [short.width, short.height]);
  await screenshot(page, "like-questions");
});

test("the keyboard alone denies one question and goes on to the next", async (t) => {
  const site = await serve(t);
  await site.ask("first");
  await site.ask("second", "offer", { terms: "Ten days" });
  const page = await site.open("", TOKENS.desk);
  const tabTo = (locator) => until(() => page.keyboard.press("Tab").then(() => hasFocus(locator)));
  await tabTo(rows(page).first().getByRole("link"));
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(page.getByRole("heading", { name: "Publish this release?" })));
  await tabTo(page.getByLabel("Note"));
  await page.keyboard.type("Too soon\nAsk again");
  await tabTo(button(page, "Deny"));
  await page.keyboard.press("Enter");
  await sees(page, "Declined");
  assert.ok(await hasFocus(page.getByRole("status").filter({ hasText: "Denied by desk" })));
  await tabTo(link(page, "Next question"));
  await page.keyboard.press("Enter");
  await until(() => hasFocus(page.getByRole("heading", { name: "Send this offer?" })));
  assert.equal((await site.events("first", "denied"))[0].note, "Too soon\nAsk again");
  assert.deepEqual(site.published(), []);
});

test("updates keep the focus, the note and every position", async (t) => {
  const site = await serve(t);
  const other = await site.ask("other");
  await site.ask("mine");
  const page = await site.open();
  await link(page, "mine").click();
  await page.getByRole("link", { name: "mine", exact: true }).waitFor();
  const note = page.getByLabel("Note");
  await note.pressSequentially("Half a");
  const fixed = [button(page, "Approve"), rows(page).nth(1), link(page, "Runs")];
  const positions = () => Promise.all(fixed.map((locator) => locator.boundingBox()));
  const before = await positions();

  await site.ask("aardvark");
  await site.decide(other, "deny");
  await rows(page).nth(2).getByText("aardvark").waitFor();
  await rows(page).first().getByText("denied").waitFor();
  assert.deepEqual(await positions(), before);
  await page.keyboard.type(" thought");
  assert.equal(await note.inputValue(), "Half a thought");

  await link(page, "Runs").click();
  await sees(page, "No runs yet");
  await page.goBack();
  assert.equal(await note.inputValue(), "Half a thought");
  assert.equal(await rows(page).count(), 2);
});

test("a decision made elsewhere is shown, and the next question does not take its place", async (t) => {
  const site = await serve(t);
  const { proposal } = await site.ask("lease", "twice", { topic: "A lease" });
  const page = await site.open();
  await sees(page, "Ask a person again");
  await page.getByLabel("Note").fill("Not sure");
  await site.algal("process", "approve", "lease", "--proposal", proposal, "--by", "legal", "--note", "Fine");
  await sees(page, "Approved by legal");
  await sees(page, "Your note was not sent");
  assert.equal(await page.locator("blockquote").textContent(), "Fine");
  assert.ok(await hasFocus(page.getByLabel("Note")));
  await link(page, "Sign the final copy?").waitFor();
  assert.equal(await button(page, "Approve").count(), 0);
  await link(page, "Next question").click();
  await button(page, "Approve").click();
  await sees(page, /^Signed$/);
});

for (const decision of ["approve", "deny"]) {
  test(`approving just after another's "${decision}" says whose decision stands`, async (t) => {
    const site = await serve(t);
    const question = await site.ask("notes");
    const page = await site.open("", TOKENS.desk);
    await page.route("**/decisions", async (route) => {
      await site.decide(question, decision, "First");
      await route.continue();
    });
    await button(page, "Approve").click();
    await sees(page, "yours was not recorded");
    await sees(page, `${decision === "approve" ? "Approved" : "Denied"} by finance`);
    assert.equal(site.published().length, decision === "approve" ? 1 : 0);
  });
}

test("a refused or lost decision keeps its note, and can be sent again", async (t) => {
  const site = await serve(t);
  await site.ask("notes");
  const page = await site.open();
  await page.getByLabel("Note").fill("x".repeat(5000));
  await button(page, "Approve").click();
  await sees(page, "more than 4000 characters");
  await page.getByLabel("Note").fill("Short");
  await page.route("**/decisions", (route) => route.abort(), { times: 1 });
  await button(page, "Approve").click();
  await sees(page, "safe to send it again");
  await button(page, "Approve").click();
  await sees(page, "Published at");
  assert.equal((await site.events("notes", "approved"))[0].note, "Short");
});

test("a deadline is shown, and a question that has expired or was abandoned offers no decision", async (t) => {
  const site = await serve(t);
  const { deadline } = await site.ask("slow", "offer", { terms: "Ten days" });
  const page = await site.open();
  await page.locator(`.approval time[datetime="${deadline}"]`).getByText("in 47 hours").waitFor();
  await sees(page, "If you deny, or time runs out");
  await site.algal("process", "abandon", "slow");
  await sees(page, /^Abandoned$/);
  assert.equal(await button(page, "Approve").count(), 0);

  await site.api("programs/offer/processes?name=quick", { terms: "Now", limit: "1s" });
  const { proposal } = await until(async () => (await site.events("quick", "expired"))[0]);
  await page.goto(`${site.origin}/#/approvals/quick?proposal=${proposal}`);
  await sees(page, /^Expired$/);
  await sees(page, "Not sent");
  assert.equal(await button(page, "Approve").count(), 0);
});

test("an empty inbox fills by itself, and a long one is shown in parts", async (t) => {
  const site = await serve(t);
  const page = await site.open();
  await sees(page, "Nothing waits for a decision");
  for (let n = 10; n < 62; n++) await site.api(`programs/offer/processes?name=offer-${n}`, { terms: n });
  await button(page, "Approve").waitFor();
  await until(async () => (await site.api("approvals?limit=99")).pending.length === 52);
  await button(page, "Show more").click();
  await until(async () => (await page.title()).startsWith("(52) "));
  assert.equal(await rows(page).count(), 52);
});
