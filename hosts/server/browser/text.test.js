// What people and models write stays text, and nothing in it is hidden.
import assert from "node:assert/strict";
import { test } from "node:test";
import { spell } from "../workbench/unseen.js";
import { button, link, screenshot, sees, serve, until } from "./support.js";

const MARKUP = '</script><img src=x onerror="window.hit=1"><a href="https://example.test">b</a> &amp;';

test("markup in a proposal, a note, a search or a model's text is shown as it was written", async (t) => {
  const site = await serve(t);
  await site.ask("odd", "offer", { terms: { [MARKUP]: MARKUP } });
  const page = await site.open();
  const staysText = async (selector) => {
    await until(async () =>
      (await page.locator(selector).allTextContents()).some((it) => it.includes(MARKUP)),
    );
    assert.equal(await page.locator('main img, main a[href*="example"]').count(), 0);
  };
  await staysText(".laid-out dt");
  await staysText(".laid-out dd");
  await page.getByLabel("Note").fill(MARKUP);
  await button(page, "Deny").click();
  await staysText("blockquote");
  await page.goto(`${site.origin}/#/processes/odd`);
  await staysText(".history");
  await page.goto(`${site.origin}/#/programs/${encodeURIComponent(MARKUP)}`);
  await staysText(".notice");
  await page.goto(`${site.origin}/#/processes?q=${encodeURIComponent(MARKUP)}`);
  assert.equal(await page.getByLabel("Search").inputValue(), MARKUP);
  site.model.beginning = MARKUP;
  await link(page, "Programs").click();
  await link(page, "story(").click();
  await button(page, "Run").click();
  await staysText(".calls");
  assert.equal(await page.evaluate(() => window.hit), undefined);
});

test("a proposal is whole, with its unseen characters spelled and its types told apart", async (t) => {
  const site = await serve(t);
  const long = `${"word ".repeat(4000)}the end`;
  const terms = {
    blank: " ",
    deep: [[[[[{ a: "bottom" }]]]]],
    long,
    number: 1,
    "pay\u200bee": "Mill\u202e001$",
    text: "1",
    wide: "W".repeat(300),
  };
  await site.ask("odd", "offer", { terms });
  const page = await site.open("", undefined, { viewport: { width: 390, height: 800 } });
  await link(page, "odd").click();
  await sees(page, "This holds 2 characters that you could miss");
  const shown = page.locator(".laid-out");
  assert.deepEqual(await shown.locator(".unseen").allTextContents(), ["<U+200B>", "<U+202E>"]);
  assert.doesNotMatch(await page.locator("body").textContent(), /[\u200b\u202e]/);
  const texts = [long, "Mill<U+202E>001$", "1", terms.wide];
  assert.deepEqual(await shown.locator(".text").allTextContents(), texts);
  assert.deepEqual(await shown.locator(".literal").allTextContents(), [
    '" "',
    JSON.stringify([[{ a: "bottom" }]], null, 2),
    "1",
  ]);
  const clipped = (all) =>
    all.filter((it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight);
  assert.deepEqual(await page.locator(".laid-out, .laid-out .text").evaluateAll(clipped), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await screenshot(page, "awkward");
});

test("characters are spelled as the toolchain spells them", async (t) => {
  const site = await serve(t);
  const unseen =
    "\0\b\v\r\x1b\x7f\x85\u2028\u061c\u200e\u202a\u2066\xad\u034f\u180e\u200c\u200d\u2060\ufeff\ufff9" +
    "\ufe0f\u{e0100}\u{e0041}\u115f\u3164\u2800\ufffc\u{1d159}\u2003\ue000\uffff\u{10ffff}";
  const samples = [
    ...[...unseen].map((character) => `a${character}b`),
    "e\u0301 Việt ไทย 한국어 שלום \u0600١٢ \u3000日本語 Oui\u202f! 10\xa0km",
    "می\u200cخواهم ی\u200c\u200cخ ا\u200cب ශ්\u200dරී क्\u200cष क्\u200d\u200d",
    "❤\ufe0f ❤\ufe0f\ufe0f 1\ufe0f\u20e3 1\ufe0f0 👩🏽\u200d💻 🏳\ufe0f\u200d🌈 😀\ufe0f\u200d",
    "a \xa0b\xa0\xa0c <U+200B> <u>",
  ];
  await site.ask("odd", "offer", { terms: samples.join("\n") });
  const printed = await site.algal("process", "pending", "--format", "text");
  const lines = printed.slice(printed.indexOf("proposal:")).match(/(?<=^ {2}│ ).*/gm);
  assert.deepEqual(
    samples.map((sample) => spell(sample).join("")),
    lines,
  );
});
