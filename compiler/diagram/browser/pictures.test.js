// SVG as a browser measures it, and Mermaid as Mermaid reads it.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { AWKWARD, algal, open, quoting, quotingManifest, repository, screenshot, WIDE } from "./support.js";

const examples = fs
  .readdirSync(path.join(repository, "examples"))
  .filter((name) => !/README|designer|misspelt|inventory|workspace|platonik/.test(name));
const sources = [
  ...examples.map((name) => [name, `examples/${name}/main.algal`]),
  ["helpdesk", "examples/helpdesk/main.algal"],
  ["64-cells", path.join(repository, "spec/conformance/source/limit-64-cells/main.algal")],
  ["awkward", `${quoting("awkward", AWKWARD)}.algal --receipt awkward.json`],
  ["wide", `${quoting("wide", WIDE)}.algal --receipt wide.json`],
];
const subjects = [
  ...sources.flatMap(([name, file]) =>
    ["exact", "source"].map((view) => [`${name}-${view}`, `${file} --view ${view}`]),
  ),
  ["awkward-manifest", quotingManifest("awkward", AWKWARD)],
  ["wide-manifest", quotingManifest("wide", WIDE)],
];

function faultsOfPicture() {
  const faults = [];
  const frame = (element) => element.getBoundingClientRect();
  const holds = (a, b) =>
    a.left <= b.left + 1 && a.top <= b.top + 1 && a.right >= b.right - 1 && a.bottom >= b.bottom - 1;
  const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const surround = (element) => element.querySelector(":scope > :is(.box, .panel, .tag, .page)");
  for (const text of document.querySelectorAll("text")) {
    if (!holds(frame(surround(text.parentNode)), frame(text))) faults.push(`clipped: ${text.textContent}`);
  }
  for (const graph of document.querySelectorAll("svg, .group")) {
    const boxes = [...graph.querySelectorAll(":scope > g > :is(.box, .tag)")].map(frame);
    if (!boxes.every((box) => holds(frame(surround(graph)), box))) faults.push("a box leaves its frame");
    if (boxes.some((box, n) => boxes.slice(n + 1).some((other) => meets(box, other))))
      faults.push("boxes overlap");
  }
  return window.hit || document.querySelector("svg script, img") ? ["text became markup"] : faults;
}

test("no text is clipped, and no boxes overlap", async () => {
  const page = await open("<!doctype html><meta charset=utf-8>");
  for (const [name, flags] of subjects) {
    await page.evaluate((svg) => (document.body.innerHTML = svg), algal(`diagram ${flags} --format svg`));
    assert.deepEqual(await page.evaluate(faultsOfPicture), [], name);
    await screenshot(page.locator("svg"), name);
  }
  assert.deepEqual(page.faults, []);
});

test("Mermaid accepts every chart, and shows awkward text as it was written", async () => {
  const page = await open("<!doctype html><meta charset=utf-8>");
  await page.addScriptTag({
    path: path.join(import.meta.dirname, "node_modules/mermaid/dist/mermaid.min.js"),
  });
  for (const [name, flags] of subjects) {
    const chart = algal(`diagram ${flags}`);
    assert.ok(await page.evaluate((text) => window.mermaid.parse(text), chart), name);
    if (!/awkward-manifest|research-source/.test(name)) continue;
    const shown = await page.evaluate(async (text) => {
      document.body.innerHTML = (await window.mermaid.render(`m${text.length}`, text)).svg;
      return [...document.querySelectorAll(".node")].map((node) => node.textContent);
    }, chart);
    await screenshot(page.locator("svg"), `${name}-mermaid`);
    if (name !== "awkward-manifest") continue;
    const squeezed = (text) => text.replace(/[\s\u2060]/g, "");
    assert.equal(shown.length, AWKWARD.length);
    for (const [n, text] of AWKWARD.entries())
      assert.ok(squeezed(shown[n]).includes(squeezed(text)), shown[n]);
  }
  assert.deepEqual(page.faults, []);
});
