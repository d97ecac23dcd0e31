// A reader keeps their place: on a phone, by keyboard alone, and through the address.
import assert from "node:assert/strict";
import { test } from "node:test";
import { algal, click, open, press, report, screenshot, text, visit, write } from "./support.js";

const RUNS = ["failing-division", "retried", "helpdesk"];
const selected = (page) => page.locator(".node.selected").getAttribute("data-node");
const focused = (page) =>
  page.evaluate(() => {
    const { id, dataset, textContent } = document.activeElement;
    return id || dataset.node || textContent;
  });
const seen = (page) =>
  page.evaluate(() =>
    ["#event", "#trail", "[aria-pressed=true]", "#details"].map(
      (it) => document.querySelector(it).textContent,
    ),
  );
const isLast = async (page) => /^(\d+) of \1:/.test(await text(page, "#event"));

/** In the page: whether a finger would reach the start and the end of the element's first line. */
function isInSight(element) {
  const { left, right, top } = element.getBoundingClientRect();
  return [left + 6, right - 6].every((x) => element.contains(document.elementFromPoint(x, top + 6)));
}

async function tabTo(page, wanted, key = "Tab") {
  for (let presses = 0; presses < 60; presses++) {
    if (wanted.test(await focused(page))) return;
    await page.keyboard.press(key);
  }
  assert.fail(`${key} never reaches ${wanted}`);
}

async function comesTo(page, expected) {
  await page.waitForFunction((event) => document.querySelector("#event").textContent === event, expected[0]);
  assert.deepEqual(await seen(page), expected);
}

for (const [name, width, height] of [...RUNS.map((name) => [name, 390, 700]), ["retried", 900, 700]]) {
  test(`at ${width} px the stepper of ${name} stays put, with each step's details in sight`, async () => {
    const page = await report(name, { viewport: { width, height } });
    await screenshot(page, `narrow-${width}-${name}`);
    await page.click("#first");
    const box = await page.locator("#next").boundingBox();
    for (let taps = 1; !(await isLast(page)); taps++) {
      await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
      assert.deepEqual(await page.locator("#next").boundingBox(), box);
      const current = page.locator("#details [aria-current]");
      const subject = (await current.count()) ? current : page.locator("#details > :first-child");
      assert.ok(await subject.evaluate(isInSight), await text(page, "#event"));
      if (/(turn 4|attempt 2): asks/.test(await text(page, "#event")))
        await screenshot(page, `narrow-${width}-${name}-${taps}`);
    }
    const overflow = ({ scrollWidth, scrollHeight }) => [
      scrollWidth - innerWidth,
      scrollHeight - innerHeight,
    ];
    assert.deepEqual(await page.locator("html").evaluate(overflow), [0, 0]);
    assert.deepEqual(page.faults, []);
  });
}

test("at 390 px a failed run opens on its cause, which wraps", async () => {
  const page = await report("failing-division", {
    viewport: { width: 390, height: 700 },
    colorScheme: "dark",
  });
  for (const selector of ["#sentence", "#details h2", "#details pre >> nth=0"]) {
    assert.ok(await page.locator(selector).evaluate(isInSight), selector);
  }
  await screenshot(page, "narrow-dark");
  await page.click("summary");
  const headline = page.locator("#explanation span").first();
  assert.ok(await headline.evaluate((it) => it.getBoundingClientRect().right <= innerWidth));
  await page.click("summary");
  await click(page, "input.table");
  assert.ok(await page.locator("#details h2").evaluate(isInSight));
  await press(page, "Show");
  assert.equal(await selected(page), "b2-per-guest");
});

test("the source view stops at what the author wrote, and the exact view at every event", async () => {
  const page = await report("helpdesk");
  await page.keyboard.press("Home");
  const stops = [];
  while (!(await isLast(page))) {
    await page.keyboard.press("ArrowRight");
    stops.push((await text(page, "#event")).replace(/^\d+ of \d+: /, ""));
  }
  const turn = (n) => stops.filter((stop) => stop.includes(`turn ${n}:`));
  assert.deepEqual(turn(7), [
    "reply, turn 7: asks scripted",
    "approve refund, turn 7: asks scripted",
    "approve refund, turn 7: committed",
    "write tool refund, turn 7: asks tool:shop.refund.v1",
    "write tool refund, turn 7: committed",
  ]);
  assert.deepEqual(turn(8), ["reply, turn 8: asks scripted", "reply, turn 8: refused"]);
  await press(page, "exact view");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  assert.match(await text(page, "#event"), /^4 of/);
});

test("a failed run is read by keyboard alone", async () => {
  const page = await report("failing-division");
  await tabTo(page, /^split_bills$/);
  await page.keyboard.press("Enter");
  assert.deepEqual([await focused(page), await selected(page)], ["split_bills", "result-each"]);
  await tabTo(page, /^input\.tables$/);
  await page.keyboard.press("Space");
  assert.deepEqual([await focused(page), await selected(page)], ["input.tables", "input.tables"]);
  assert.match(await text(page, "#event"), /^2 of/);
  await tabTo(page, /^result-each$/);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  assert.equal(await focused(page), "details");
  await tabTo(page, /^return, item 2/);
  await screenshot(page, "keyboard-inside");
  await page.keyboard.press("Enter");
  assert.deepEqual([await focused(page), await selected(page)], ["details", "b2-per-guest"]);
  // The picture that has the focus is replaced when a step leaves its item.
  await tabTo(page, /^b2-per-guest$/);
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(page), "result-each");
  assert.deepEqual(page.faults, []);
});

test("a retried run is read by keyboard alone", async () => {
  const page = await report("retried");
  await tabTo(page, /^b1-stay$/);
  await page.keyboard.press("Space");
  for (const attempt of [3, 2, 1]) {
    await page.keyboard.press("ArrowLeft");
    assert.match(await text(page, "#event"), new RegExp(`stay, attempt ${attempt}: asks scripted$`));
    assert.deepEqual([await focused(page), await selected(page)], ["b1-stay", "b1-stay"]);
  }
  assert.match(await text(page, ".turn >> nth=0"), /attempt 1: refused.*`guest_name`/s);
  await screenshot(page, "keyboard-retried");
  assert.deepEqual(page.faults, []);
});

test("an agent's run is read by keyboard alone", async () => {
  const page = await report("helpdesk");
  await tabTo(page, /call-2$/);
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#event"), /call share, turn 4: failed$/);
  await page.keyboard.press("Enter");
  await tabTo(page, /^reply › share ✕ failed$/);
  await screenshot(page, "keyboard-agent");
  await page.keyboard.press("Space");
  assert.deepEqual([await focused(page), await text(page, "#file")], ["details", "share.algal"]);
  await tabTo(page, /^exact-view$/);
  await page.keyboard.press("Space");
  assert.deepEqual([await focused(page), await selected(page)], ["exact-view", "result"]);
  assert.deepEqual(page.faults, []);
});

test("each step of each run stays selected through a change of view, and moves the stepper", async () => {
  for (const name of ["helpdesk", "constructs"]) {
    const page = await report(name);
    await page.click("#last");
    const faults = await page.evaluate(() => {
      const one = (selector) => document.querySelector(selector);
      const chosen = () => one(".node.selected")?.dataset.node;
      return [...document.querySelectorAll(".node")]
        .map((node) => node.dataset.node)
        .filter((id) => {
          one(`[data-node="${id}"]`).dispatchEvent(new MouseEvent("click", { bubbles: true }));
          const [event, isAhead] = [one("#slider").value, one(".selected.ahead.committed")];
          one("#exact-view").click();
          const exact = chosen();
          one("#source-view").click();
          return isAhead || !exact || chosen() !== id || one("#slider").value !== event;
        });
    });
    assert.deepEqual(faults, []);
  }
  const plain = await open(algal("diagram examples/retried/main.algal --view source --format html"));
  await click(plain, "input.guest-email");
  await press(plain, "exact view");
  assert.equal(await selected(plain), "input");
  await click(plain, "b2-intent");
  await press(plain, "source view");
  await plain.reload();
  assert.equal(await selected(plain), "b2-intent-decide");
});

test("the address keeps the place, for a reload, Back and a link", async () => {
  const page = await report("tables");
  const opened = await seen(page);
  await press(page, /^tables$/);
  const outer = await seen(page);
  await press(page, "return, item 3");
  await click(page, "l1-bill-repeat");
  await press(page, "exact view");
  const chosen = await seen(page);
  const { hash } = new URL(page.url());
  assert.match(hash, /^#event=\d+&view=exact&in=result-each\/i2&step=l1-bill-repeat$/);
  for (let steps = 0; steps < 3; steps++) await page.click("#next");
  const stepped = await seen(page);
  await page.reload();
  assert.deepEqual(await seen(page), stepped);
  await page.evaluate(() => history.back());
  await comesTo(page, chosen);
  await page.evaluate(() => history.go(-3));
  await comesTo(page, outer);
  await page.evaluate(() => history.back());
  await comesTo(page, opened);
  assert.deepEqual(await seen(await visit("page.html", { fragment: hash })), chosen);
  assert.deepEqual(page.faults, []);

  for (const fragment of [
    "#event=1e9&view=x",
    "#event=-1&in=constructor&step=__proto__",
    "#event=1.5&step=%",
    "#length",
  ]) {
    const lost = await visit("page.html", { fragment });
    assert.deepEqual([await seen(lost), lost.faults], [opened, []], fragment);
  }
});

test("a held key reaches the address when it is let go", async () => {
  const page = await report("tables", { fragment: "#event=1&view=exact" });
  for (let repeats = 0; repeats < 5; repeats++) await page.keyboard.down("ArrowRight");
  await page.keyboard.up("ArrowRight");
  assert.equal(await page.evaluate(() => location.hash), "#event=6&view=exact");
});

test("in a sandboxed frame with no address of its own, it steps and tells the page around it", async () => {
  const html = algal("report recorded/agent.json --source recorded/agent.algal");
  const quoted = html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const listener = "<script>onmessage = ({ data }) => (document.title = data.algalReport)</script>";
  const frame = `<iframe sandbox="allow-scripts" width="700" height="700" srcdoc="${quoted}"></iframe>`;
  const page = await visit(write("host.html", `<!doctype html><meta charset=utf-8>${listener}${frame}`));
  const entries = await page.evaluate(() => history.length);
  await press(page.frameLocator("iframe"), "First");
  await page.waitForFunction(() => document.title === "event=1&view=source");
  assert.equal(await page.evaluate(() => history.length), entries);
  assert.deepEqual(page.faults, []);
});
