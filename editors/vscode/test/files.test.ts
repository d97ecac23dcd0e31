// A visit to real VS Code in which files move, go and change on disk, mostly while they are closed.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { home, read, write } from "./folder";
import { clickLens, lens, marked, output, preview } from "./parts";
import { receiptOf } from "./receipts";
import { ALGALC, EXTENSION } from "./repository";
import { screenshot, type Steps, visit } from "./visit";
import { ATTEMPT, eventually, link, type Workbench } from "./workbench";

const ASK = `program ask(topic: text) -> text {
  budget { max_agent_calls: 1 }

  return generate "Explain." using topic
}
`;
const ASK_TWICE = `program ask(topic: text) -> text {
  budget { max_agent_calls: 2 }

  let draft = generate "Explain." using topic
  return generate "Shorten." using draft
}
`;
const SHARE = fs.readFileSync(path.join(EXTENSION, "test/project/share.algal"), "utf8");
const PARTY = `import share from "./bill.algal"

program party(guests: number) -> json {
  budget { max_agent_calls: 1 }

  return call share using { bill: 30, guests }
}
`;

const caller = (imported: string, calls = 1) => `import ask from "${imported}"

program main(topic: text) -> text {
  budget { max_agent_calls: ${String(calls)} }

  let reply = call ask using { topic }
  return reply
}

test "asks" using { topic: "tides" } {
  answer ask.ask with "The moon."
  expect result == "The moon."
}
`;

/** Only `shop` has an `algal.toml`. */
const FILES = {
  "my app/main.algal": caller("./parts/ask.algal"),
  "my app/parts/ask.algal": ASK,
  "lib/vote.algal": 'import vote from "std/judge/majority_vote.algal"\n',
  "shop/algal.toml": "",
  "shop/order.algal": caller("./price.algal"),
  "shop/price.algal": ASK,
  "bill.algal": SHARE,
  "party.algal": PARTY,
  "share.algal": SHARE,
};

const STEPS: Steps = {
  async "rewrites imports before any source has been open"(code) {
    await code.command("Developer: Show Running Extensions");
    await code.page.locator(".runtime-extensions-editor").getByText("ALGAL", { exact: true }).waitFor();
    await code.command("View: Close All Editors");
    for (const folder of ["shop", "my app", "lib"]) await code.expand(folder);
    await code.rename("parts", "pieces");
    await acceptEdits(code, "my app/main.algal", caller("./pieces/ask.algal"));
  },

  async "runs the lenses from the source root of its problems"(code) {
    await code.expand("pieces");
    await code.entry("ask.algal").dragTo(code.entry("lib"));
    await acceptEdits(code, "my app/main.algal", caller("../lib/ask.algal"));
    await code.openFile("main.algal");
    await code.goTo(1, 1);
    await clickLens(code, "Run test", /1\spassed/);
    await clickLens(code, "calls", /declared/);
    await screenshot(code, "sibling-folder");
  },

  async "links a report to a file with a space in its path"(code) {
    await eventually(async () => {
      await link(output(code), "main.algal:6")
        .first()
        .click({ modifiers: ["Control"], ...ATTEMPT });
      await code.isAt(6, 1, ATTEMPT);
    });
    await code.command("View: Close All Editors");
  },

  async "shows the bounds of a library program that imports another"(code) {
    await code.openFile("vote.algal");
    await eventually(async () => {
      await code.goTo(1, 25);
      await code.command("Go to Definition");
      await code.editor.and(code.page.locator('[data-uri$="/majority_vote.algal"]')).waitFor(ATTEMPT);
    });
    await code.command("ALGAL: Show Bounds");
    await code.shows(output(code), /majority_vote[^]*declared/);
    await code.command("View: Close All Editors");
  },

  async "tells of an import that a move takes out of its project"(code) {
    await code.entry("price.algal").dragTo(code.entry("lib"));
    await acceptEdits(code, "shop/order.algal", caller("../lib/price.algal"));
    await code.command("View: Focus Problems (Errors, Warnings, Infos)");
    await code.shows(problems(code), /order\.algal[^]*leads outside the source root/);
    await screenshot(code, "moved-out");
    await code.entry("price.algal").dragTo(code.entry("shop"));
    await acceptEdits(code, "shop/order.algal", caller("./price.algal"));
    await code.shows(problems(code), /No problems/);
  },

  async "tells of a closed file whose import is deleted"(code) {
    await code.select("price.algal");
    await code.page.keyboard.press("Delete");
    await code.shows(problems(code), /order\.algal[^]*price\.algal/);
    await screenshot(code, "deleted");
    write("shop/price.algal", ASK);
    await code.shows(problems(code), /No problems/);
    await code.command("View: Toggle Panel Visibility");
  },

  async "redraws a diagram when a closed file changes"(code) {
    const main = caller("../lib/ask.algal", 2);
    write("my app/main.algal", main);
    await code.openFile("main.algal");
    await code.goTo(1, 1);
    await code.command("ALGAL: Show Diagram");
    await code.shows(preview(code).locator("#picture"), /≤ 1 call/);
    await code.command("View: Close Editor");
    write("lib/ask.algal", ASK_TWICE);
    await code.shows(preview(code).locator("#picture"), /≤ 2 calls/);
    write("my app/main.algal", `// One.\n// Two.\n${main}`);
    await preview(code).locator('[data-node="b1-reply"][data-span^="8:"]').click();
    await code.page
      .locator(".statusbar")
      .getByText(/Ln 8, Col \d+ \(\d+ selected\)/)
      .waitFor();
    await screenshot(code, "diagram-followed");
  },

  async "keeps the costs of a lens true while the editor has no focus"(code) {
    await lens(code, "at most 2 of 2 model calls").waitFor();
    await code.command("File: Focus on Files Explorer");
    write("lib/ask.algal", ASK);
    await lens(code, "at most 1 of 2 model calls").waitFor();
    write("my app/main.algal", caller("../lib/ask.algal"));
    await lens(code, "at most 1 of 1 model calls").waitFor();
    await code.command("View: Close All Editors");
  },

  async "selects nothing from a diagram that is out of date"(code) {
    await code.openFile("share.algal");
    await code.goTo(1, 1);
    await code.command("ALGAL: Show Diagram");
    const node = preview(code).locator('[data-node="b3-per-guest"]');
    await node.waitFor();
    await code.goTo(3, 1);
    await code.page.keyboard.type("?\n");
    await preview(code).getByText("Not up to date").waitFor();
    await node.click();
    await screenshot(code, "diagram-stale");
    // These keys mend the mistake only if the click has left the cursor where it was.
    await code.page.locator(".tab", { hasText: /^share\.algal/ }).click();
    await code.editor.and(code.page.locator(".focused")).waitFor();
    await code.page.keyboard.press("ArrowUp");
    await code.page.keyboard.press("End");
    await code.page.keyboard.press("Backspace");
    await preview(code).locator('#picture:not(.stale) [data-node="branch-1-arm-1"]').click();
    await code.page.locator(".statusbar").getByText("Ln 6, Col 65 (34 selected)").waitFor();
    await code.command("File: Revert File");
    await code.command("View: Close All Editors");
  },

  async "keeps a receipt's marks on their lines when a closed file changes"(code) {
    await code.openFile("run.receipt.json");
    await code.command("ALGAL: Open Receipt");
    await marked(code, ["6 ran"]);
    write("bill.algal", `// One.\n// Two.\n${SHARE}`);
    await code.openFile("bill.algal");
    await marked(code, ["6 ran", "7 ran", "8 ran", "9 ran"]);
    await screenshot(code, "receipt-followed");
  },

  async "says that a receipt is out of date, for as long as it is"(code) {
    write("bill.algal", SHARE.replace("1.1", "1.2"));
    await code.shows(code.page.locator(".statusbar"), /Receipt out of date/);
    await marked(code, []);
    await screenshot(code, "receipt-stale");
    write("bill.algal", SHARE);
    await marked(code, ["4 ran", "5 ran", "6 ran", "7 ran"]);
  },

  async "follows a receipt that a new run replaces, until an edit closes it"(code) {
    write("run.receipt.json", receipt(0));
    await marked(code, ["4 ran", "5 ran", "6 failed"]);
    await code.goTo(3, 1);
    await code.page.keyboard.type(" ");
    await marked(code, []);
    await code.page.locator(".statusbar").getByText("failed after").waitFor({ state: "hidden" });
  },
};

test("VS Code, as files change", () =>
  visit(writeProject, STEPS, { "security.workspace.trust.enabled": false }));

function writeProject(): void {
  fs.mkdirSync(path.join(home, "bin"));
  fs.copyFileSync(ALGALC, path.join(home, "bin/algalc"));
  for (const [name, text] of Object.entries(FILES)) write(name, text);
  write("run.receipt.json", receipt(3));
}

function receipt(guests: number): string {
  return receiptOf("party.algal", [`guests=${String(guests)}`]);
}

/** Lets a move edit the file `name`, which then holds `text`, and leaves no file open. */
async function acceptEdits(code: Workbench, name: string, text: string): Promise<void> {
  await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
  await eventually(async () => {
    await code.command("File: Save All Files");
    assert.equal(read(name), text);
  });
  await code.command("View: Close All Editors");
}

function problems(code: Workbench) {
  return code.page.locator(".markers-panel");
}
