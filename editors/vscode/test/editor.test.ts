// One visit to real VS Code, from the first start to a receipt. Each step builds on the one before.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { home, inProject, project, read, write } from "./folder";
import { clickLens, gutterIcons, lens, marked, output, preview, quickFix } from "./parts";
import { receiptOf } from "./receipts";
import { ALGALC, EXTENSION } from "./repository";
import { screenshot, type Steps, visit } from "./visit";
import { ATTEMPT, eventually, link, type Workbench } from "./workbench";

const original = fs.readFileSync(path.join(EXTENSION, "test/project/main.algal"), "utf8");
const RULES = `% What does a change reach?
affected(S):-changed(T).
affected(S) :- depends_on(S, T, "hard"), affected(T).
?- affected(S).
`;

const STEPS: Steps = {
  async "says how to install a missing server"(code) {
    await code.openFile("main.algal");
    const notice = await code.notification('"algalc" is not on PATH');
    await screenshot(code, "missing-server");
    fs.copyFileSync(ALGALC, path.join(home, "bin/algalc"));
    await notice.getByRole("button", { name: "Try Again" }).click();
    await lens(code, "Run test").first().waitFor();
  },

  async "runs nothing of an untrusted workspace"(code) {
    await code.command("ALGAL: Run Test");
    const notice = await code.notification("only in a trusted workspace");
    assert.ok(!fs.existsSync(inProject("own-algalc.log")));
    await notice.getByRole("button", { name: "Manage Workspace Trust" }).click();
    await code.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await eventually(() => {
      assert.match(read("own-algalc.log"), /^lsp$/m);
    });
    await code.page.locator(".monaco-modal-editor-block .modal-editor-header .codicon-close").click();
    await code.openFile("main.algal");
    // That click left the editor, and VS Code then drops a refresh of its lenses until it has the focus again.
    await code.goTo(1, 1);
    await lens(code, "Run test").first().waitFor();
  },

  async "shows a mistake as it is typed"(code) {
    await code.goTo(8, 33);
    await code.page.keyboard.type("t");
    await code.editor.locator(".squiggly-error").waitFor();
    await code.shows(code.editor, /≤ 3 calls/);
    await hover(code, [8, 30], /unknown name `?signatture/);
  },

  async "shows what an effect costs"(code) {
    await hover(code, [10, 18], /model call/);
    await screenshot(code, "hover");
  },

  async "applies the fix"(code) {
    await quickFix(code, [8, 30], "signature");
    await code.shows(code.editor, /"Yours, " \+ signature\b/);
    await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });
  },

  async "renames across files"(code) {
    const input = code.page.locator(".rename-box input");
    await eventually(async () => {
      await code.goTo(9, 58);
      await code.page.keyboard.press("F2");
      await input.waitFor(ATTEMPT);
    });
    await input.fill("mood");
    await input.press("Enter");
    await saved("main.algal", original.replace("tone", "mood"));
    await eventually(() => {
      assert.match(read("draft.algal"), /mood: text[^]*\\\(mood\)/);
    });
  },

  async "formats on save"(code) {
    await code.goTo(6, 29);
    await code.page.keyboard.press("Shift+ArrowRight");
    await code.page.keyboard.type("    5");
    await code.shows(code.editor, /max_agent_calls: {5}5/);
    await code.page.keyboard.press("Control+s");
    await saved("main.algal", original.replace("tone", "mood").replace("calls: 4", "calls: 5"));
  },

  async "runs a test from its lens, whatever its title"(code) {
    await clickLens(code, "Run test", /1\spassed/);
    await code.shows(output(code), /ok +-- "no" mail; \$\{HOME\} \$\(date\)/);
  },

  async "runs a test from the palette"(code) {
    await code.goTo(1, 1);
    await code.command("ALGAL: Run Test");
    await code.page.locator(".quick-input-list").getByText("signs as Bo").click();
    await code.shows(output(code), /1 test: 0 passed, 1 failed/);
    await screenshot(code, "test");
  },

  async "follows a link from the report"(code) {
    await eventually(async () => {
      await link(output(code), ":21:10").click({ modifiers: ["Control"], ...ATTEMPT });
      await code.isAt(21, 10, ATTEMPT);
    });
  },

  async "shows the bounds from their lens"(code) {
    await code.command("View: Close All Editors");
    await code.openFile("main.algal");
    await code.goTo(1, 1);
    await clickLens(code, "calls", /declared/);
    await screenshot(code, "bounds");
    await code.command("View: Close All Editors");
  },

  async "shows a diagram that follows edits and leads to the source"(code) {
    await code.openFile("share.algal");
    await code.goTo(4, 1);
    await code.command("ALGAL: Show Diagram");
    await preview(code).locator('[data-node="b3-per-guest"]').waitFor();
    await code.goTo(4, 25);
    await code.page.keyboard.type(" +");
    await preview(code).getByText("Not up to date").waitFor();
    await code.page.keyboard.type(" 777 ");
    await preview(code).locator("#picture:not(.stale) text", { hasText: "+ 777" }).waitFor();
    await preview(code).locator('[data-node="branch-1-arm-1"]').click();
    await code.page.locator(".statusbar").getByText("Ln 5, Col 65 (34 selected)").waitFor();
    await screenshot(code, "diagram");
    await code.command("File: Revert File");
    await code.command("View: Close All Editors");
  },

  async "marks the source with a receipt"(code) {
    await code.openFile("failed.receipt.json");
    await code.command("ALGAL: Open Receipt");
    await code.shows(code.page.locator(".statusbar"), /failed/);
    await code.shows(code.editor, /program share/);
    await eventually(async () => {
      assert.deepEqual(await gutterIcons(code), ["4 ran", "5 ran", "6 failed"]);
      const skipped = code.editor.locator("span[class^=mtk]").getByText("generate", { exact: true }).first();
      assert.equal(await skipped.evaluate((word) => getComputedStyle(word).opacity), "0.45");
    });
    await screenshot(code, "receipt");
    await code.command("ALGAL: Close Receipt");
    await marked(code, []);
  },

  async "checks manifests, bundles and receipts against their schemas"(code) {
    for (const name of ["bad.algal.json", "bad.bundle.json", "bad.receipt.json"]) {
      await code.openFile(name);
      await hover(code, [1, 4], /Property oops is not allowed/);
    }
  },

  async "checks, explains and formats Datalog rules"(code) {
    await code.openFile("impact.dl");
    await code.page.locator(".statusbar").getByText("ALGAL Datalog").waitFor();
    await code.editor.locator(".squiggly-error").waitFor();
    await hover(code, [2, 10], /`?S`? is in this rule's head/);
    await screenshot(code, "rules");
    await code.goTo(2, 22);
    await code.page.keyboard.press("Shift+ArrowRight");
    await code.page.keyboard.type("S");
    await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });
    await code.page.keyboard.press("Control+s");
    await saved("impact.dl", RULES.replace(":-changed(T)", " :- changed(S)"));
  },

  async "checks an application's definition as it is typed"(code) {
    await code.openFile("application.toml");
    await code.editor.locator(".squiggly-error").waitFor();
    await hover(code, [2, 22], /may only compute/);
    await screenshot(code, "application");
    await code.goTo(2, 1);
    await code.page.keyboard.type("# ");
    await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });
    await code.page.keyboard.press("Control+s");
  },

  async "highlights Markdown fences"(code) {
    await code.openFile("notes.md");
    await code.editor.locator("span[class^=mtk]").getByText("generate", { exact: true }).waitFor();
  },
};

test("VS Code", () => visit(writeProject, STEPS));

function writeProject(): void {
  fs.mkdirSync(path.join(home, "bin"));
  fs.cpSync(path.join(EXTENSION, "test/project"), project, { recursive: true });
  const files = {
    ".vscode/settings.json": JSON.stringify({ "algal.server.path": "./own-algalc" }),
    "failed.receipt.json": receiptOf("share.algal", ["bill=30", "guests=0"]),
    "bad.algal.json": '{"oops": 1, "contract": "algal.organism.v1"}',
    "bad.bundle.json": '{"oops": 1, "contract": "algal.bundle.v1"}',
    "bad.receipt.json": '{"oops": 1, "contract": "algal.run.v1"}',
    "application.toml": 'name = "post"\nviews.draft = "draft.algal"\n[memory.relations]\n',
    "impact.dl": RULES,
    "notes.md": '```algal\nlet a = generate "Hello" using b\n```\n',
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const wrapper = '#!/bin/sh\necho "$@" >> "$0.log"\nexec algalc "$@"\n';
  fs.writeFileSync(inProject("own-algalc"), wrapper, { mode: 0o755 });
}

async function saved(name: string, text: string): Promise<void> {
  await eventually(() => {
    assert.equal(read(name), text);
  });
}

async function hover(code: Workbench, [line, column]: [number, number], pattern: RegExp): Promise<void> {
  await eventually(async () => {
    await code.goTo(line, column);
    await code.command("Show or Focus Hover");
    await code.editor.locator(".monaco-hover", { hasText: pattern }).waitFor(ATTEMPT);
  });
}
