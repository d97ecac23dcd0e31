// The page of `algal demo`.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { algal, screenshot, text, texts, visit, write } from "./support.js";

function decided(verb) {
  const { proposal } = JSON.parse(algal(`demo start ${verb}`));
  algal(`demo ${verb} ${verb} --proposal ${proposal.digest} --action publish-local-report`);
  return visit(`${verb}/report.html`, { viewport: { width: 390, height: 1500 } });
}

const history = (page) => texts(page, "td:nth-child(2)");

test("the history has the decision, and links it and the publication", async () => {
  const page = await decided("approve");
  assert.deepEqual((await history(page)).slice(2), [
    "Stopped to wait",
    "Approved by a person",
    "Began to run",
    "Finished",
    "Published",
  ]);
  const links = await page.locator("a").evaluateAll((all) => all.map((it) => it.href));
  const contracts = links.map((link) => JSON.parse(fs.readFileSync(new URL(link), "utf8")).contract);
  assert.deepEqual(contracts, ["algal.demo-proposal.v1", "algal.demo-approval.v1", "algal.demo-proposal.v1"]);
  await screenshot(page, "demo-approved");
});

test("a denial has its row, and nothing to link but itself", async () => {
  const page = await decided("deny");
  assert.ok((await history(page)).includes("Denied by a person"));
  assert.deepEqual(await texts(page, "a"), ["decision.json"]);
});

test("an unusable brief is explained as a diagnosis would", async () => {
  write("brief.json", '{"b1-brief": {"title": "A", "summary": "B"}}');
  algal("demo start failed --responses brief.json", 1);
  const page = await visit("failed/report.html");
  assert.equal(
    await text(page, "pre >> nth=0"),
    "the model's answer lacks the required field `recommendation`",
  );
});
