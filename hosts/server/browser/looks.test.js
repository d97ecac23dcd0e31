// Every view, wide and narrow, light and dark. `workbench.png` is the picture in the manual.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { button, link, screenshot, sees, serve, TOKENS } from "./support.js";

const SIZES = { wide: { width: 1280, height: 800 }, narrow: { width: 390, height: 800 } };

async function inspect(page, name) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [size, viewport] of Object.entries(SIZES).reverse()) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      const label = `${name}-${size}-${colorScheme}`;
      await page.emulateMedia({ colorScheme });
      await screenshot(page, label, { fullPage: true });
      const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, preload: false }));
      const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      assert.deepEqual(faults, [], label);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), label);
    }
  }
}

test("each view fits the window, and axe finds nothing wrong with it", async (t) => {
  const site = await serve(t);
  const page = await site.browse();
  await page.goto(site.origin);
  await page.getByLabel("Token").fill(TOKENS.all);
  await inspect(page, "sign-in");
  await button(page, "Sign in").click();
  await sees(page, "Nothing waits");
  await inspect(page, "empty");

  await site.strand("release-2-0");
  await page.reload();
  const receipts = ["Flight 420.00", "Dinner 64.00"];
  await site.ask("claim-1042", "expenses", { employee: "E-17", receipts, limit_cents: 10000 });
  const release = await site.ask("release-2-1");
  await site.ask("offer-mill", "offer", {
    terms: { to: "Mill & Sons", discount: 0.1, when: "Within thirty working\u200b days" },
  });
  const { id } = await site.api("programs/share/runs", { cents: 600, people: 0 });
  await site.api("programs/share/runs", { cents: 600, people: 4 });
  await link(page, "offer-mill").waitFor();
  await site.decide(release, "approve", "Checked against the list of changes.");
  await link(page, /release-2-1.*approved/).waitFor();
  await link(page, "claim-1042 ·").click();
  await sees(page, "payroll.reimburse.v1");
  await page.getByLabel("Note").fill("The flight was agreed in advance.");
  await screenshot(page, "workbench", { fullPage: true });
  await inspect(page, "approval");
  await link(page, "offer-mill").click();
  await sees(page, "could miss");
  await inspect(page, "deadline");
  await link(page, "release-2-1").click();
  await sees(page, "Approved by finance");
  await inspect(page, "decided");
  await page.setViewportSize(SIZES.narrow);
  await page.locator(".back").click();
  await link(page, "offer-mill").waitFor();
  await screenshot(page, "inbox-narrow");

  for (const [name, place, text] of [
    ["processes", "processes", "1 uncertain"],
    ["uncertain", "processes/release-2-0", "Needs settling"],
    ["process", "processes/release-2-1", "Published at"],
    ["runs", "runs", "share"],
    ["run", `runs/${id}`, "EXPR_FAILED"],
    ["programs", "programs", "Splits a sum"],
    ["form", "programs/order", "Whom to bill"],
    ["start", "programs/expenses", "Start process"],
  ]) {
    await page.goto(`${site.origin}/#/${place}`);
    await sees(page.locator("main"), text);
    if (await page.locator(".report").count()) await button(page.frameLocator("iframe"), "First").waitFor();
    assert.equal(await page.evaluate(() => scrollY), 0, name);
    await inspect(page, name);
  }
  await page.goto(`${site.origin}/#/programs/story`);
  await button(page, "Run").click();
  await sees(page, "Once upon");
  site.model.finish();
  await link(page, "Step through it").waitFor();
  await inspect(page, "trial");
});
