// A visit to real VS Code with the habits of a day's work: typing, half a window, other tabs, reloads.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { write } from "./folder";
import { clickLens, lens, marked, output, preview, quickFix } from "./parts";
import { receiptOf } from "./receipts";
import { ALGALC, EXTENSION } from "./repository";
import { screenshot, type Steps, visit } from "./visit";
import { ATTEMPT, eventually, link, type Workbench } from "./workbench";

const copyOf = (file: string) => fs.readFileSync(path.join(EXTENSION, "test/project", file), "utf8");
const FILES = {
  "new.algal": "",
  "bare.algal": `program bare(items: [json], items_left: number) -> text {
  let groups = call group_by using { items, field: "kind" }
  let title = generate "Name these." using groups ensure len(it) < 20 else "Too long." max_attempts 3
  return title
}
`,
  "reach.dl": "reach(Node) :- edge(Node, Neighbor).\n?- reach(Node).\n",
  "drawn/triage.algal": copyOf("triage.algal"),
  "my mail/in box.algal": copyOf("main.algal"),
  "my mail/draft.algal": copyOf("draft.algal"),
  "tip.algal": `program tip(bill: number, guests: number) -> json {
  budget { max_agent_calls: 0 }

  let coins = repeat n from 1 as integer until n > bill max_rounds 8 {
    n * 3
  }
  let half = try {
    bill / guests
  } catch {
    0
  }
  let share_of_each_guest_with_the_tip = (bill * 1.1 + coins.value + half + bill * 0.25 + len("service")) / guests
  return share_of_each_guest_with_the_tip
}
`,
  "twice.algal": "program twice(n: number) -> number { budget { max_agent_calls: 0 } return n * 2 }\n",
  "desk.algal": `import twice from "./twice.algal"

program desk(ticket: text) -> json {
  budget { max_agent_calls: 5 }

  let reply = agent "Help." using ticket tools [twice] max_turns 3
  let sent = approve "Send this?" using reply
  return if sent {
    let title = generate "Give it a title." using reply
      ensure it != "" else "No $(zap) title. It is shown in the list of tickets, so it may not be empty, nor only blanks, and it should say what the customer wants."
    yield { title }
  } else {
    repeat n from 1 as integer until n > 3 max_rounds 2 { n + 1 }
  }
}
`,
  "broken.receipt.json": '{ "contract": "algal.run.v1" }',
};
const TIP_MARKS = ["10 ran", "12 failed", "4 ran", "5 ran", "7 ran", "8 handled"];

/** Holds back the work that VS Code leaves for an idle moment, as a busy start does. Only for the next load. */
const NEVER_IDLE = `if (self === top && sessionStorage.busy) {
  delete sessionStorage.busy;
  requestIdleCallback = (run) => setTimeout(() => run({ didTimeout: true, timeRemaining: () => 50 }), 10000);
  cancelIdleCallback = (id) => clearTimeout(id);
}`;

const STEPS: Steps = {
  async "finds the server that the user's settings name, after a busy start too"(code) {
    await code.openFile("tip.algal");
    await lens(code, "model calls").waitFor();
    await code.page.addInitScript(NEVER_IDLE);
    for (const before of ["sessionStorage.busy = 1", ""]) {
      await code.page.evaluate(before);
      await code.reload();
      await code.openFile("tip.algal");
      await code.goTo(1, 1);
      await code.command("ALGAL: Show Bounds");
      await code.shows(output(code), /declared/);
      await code.command("View: Close All Editors");
    }
  },

  async "names a snippet's parameter and its use together"(code) {
    await code.openFile("new.algal");
    await code.goTo(1, 1);
    await suggest(code, "program", /^program$/);
    await code.page.keyboard.press("Enter");
    await code.shows(code.editor, /return input/);
    await code.page.keyboard.press("Tab");
    await code.page.keyboard.type("topic");
    await code.shows(code.editor, /program main\(topic: text\)[^]*return topic/);
    await code.command("File: Revert File");
  },

  async "adds a missing budget, and an import from the library"(code) {
    await code.openFile("bare.algal");
    await quickFix(code, [2, 4], "budget { max_agent_calls: 3 }");
    await code.shows(code.editor, /budget \{ max_agent_calls: 3 \}/);
    await quickFix(code, [3, 23], "std/data/group_by.algal", () => screenshot(code, "import"));
    await code.shows(code.editor, /import group_by from "std\/data\/group_by\.algal"/);
    await code.editor.locator(".squiggly-error").first().waitFor({ state: "detached" });
  },

  async "starts a line at Enter after a whole name, and completes half of one"(code) {
    await code.goTo(7, 15);
    await code.page.keyboard.type(" + ");
    await suggest(code, "items_l", /^items_left$/);
    await code.page.keyboard.press("Enter");
    await code.isAt(7, 28);
    await code.page.keyboard.type(" + ");
    await suggest(code, "items", /^items$/);
    await code.page.keyboard.press("Enter");
    await code.isAt(8, 3);
    await code.command("File: Revert File");
    await code.openFile("reach.dl");
    await code.goTo(1, 36);
    await code.page.keyboard.type(", ");
    await suggest(code, "reach", /^reach$/);
    await code.page.keyboard.press("Enter");
    await code.page.locator(".statusbar").getByText("Ln 2,").waitFor();
    await code.command("File: Revert File");
    await code.command("View: Close All Editors");
  },

  async "draws a wide program at a size that can be read, in the editor's theme"(code) {
    await code.expand("drawn");
    await code.openFile("triage.algal");
    await code.goTo(1, 1);
    await code.command("ALGAL: Show Diagram");
    for (const [theme, isDark] of [
      ["Light Modern", false],
      ["Dark Modern", true],
    ] as const) {
      // The system says the opposite.
      await code.page.emulateMedia({ colorScheme: isDark ? "light" : "dark" });
      await code.chooseTheme(theme);
      await eventually(async () => {
        const { scale, red } = await viewOf(code);
        assert.ok(scale * 12 >= 10, `the text is ${String(scale * 12)} pixels high`);
        assert.equal(red < 128, isDark);
      });
      await screenshot(code, isDark ? "diagram-dark" : "diagram-light");
    }
    await preview(code).getByLabel("Fit").check();
    await eventually(async () => {
      assert.equal((await viewOf(code)).overflows, false);
    });
  },

  async "keeps a diagram's view while it is hidden, renamed and reloaded"(code) {
    await preview(code).getByLabel("Fit").uncheck();
    await preview(code).getByLabel("Every cell").check();
    await preview(code).locator('[data-node="branch-1-select"]').waitFor();
    await preview(code).getByLabel("Zoom in").click();
    await preview(code).locator("#picture").evaluate(scrollAndWait);
    const before = await viewOf(code);
    assert.deepEqual([before.exact, before.left, before.top], [true, 120, 200]);
    const isAsBefore = () =>
      eventually(async () => {
        assert.deepEqual(await viewOf(code), before);
      });

    await code.rename("triage.algal", "sort.algal");
    await tab(code, "Diagram: sort.algal").click();
    await eventually(async () => {
      await code.entry("tip.algal").click(ATTEMPT);
      await tab(code, "tip.algal").waitFor(ATTEMPT);
    });
    await code.page.locator("iframe.webview").waitFor({ state: "hidden" });
    await code.rename("drawn", "moved on");
    await tab(code, "Diagram: sort.algal").click();
    await isAsBefore();
    await code.reload();
    await isAsBefore();

    await tab(code, "sort.algal").click();
    await code.goTo(2, 1);
    await code.page.keyboard.press("Enter");
    await preview(code).locator('#picture:not(.stale) [data-node="input"][data-span^="4:"]').press("Enter");
    await code.page
      .locator(".statusbar")
      .getByText(/Ln 4, .* selected/)
      .waitFor();
    await code.command("File: Revert File");
    await code.command("View: Close All Editors");
  },

  async "ticks a loop, and tells of a failure on a long line in half a window"(code) {
    await code.page.setViewportSize({ width: 900, height: 800 });
    await openReceipt(code, "monday.receipt.json");
    await marked(code, TIP_MARKS);
    await code.shows(code.page.locator(".statusbar"), /monday\.receipt\.json: failed after/);
    await explained(code, /cannot divide by `guests`/);
    await screenshot(code, "long-line");
  },

  async "marks an agent's run, and wraps a long message"(code) {
    await code.chooseTheme("Light Modern");
    await openReceipt(code, "desk.receipt.json");
    await marked(code, ["10 failed", "6 ran", "7 ran", "8 ran", "9 ran"]);
    await explained(code, /No \$\(zap\) title/);
    await screenshot(code, "long-message");
    await eventually(async () => {
      await code.goTo(10, 8);
      await code.command("Show or Focus Hover");
      await code.editor
        .locator(".monaco-hover", { hasText: /may not be empty[^]*At worst/ })
        .waitFor(ATTEMPT);
    });
    await code.page.setViewportSize({ width: 1400, height: 800 });
  },

  async "follows a receipt and its program through a rename"(code) {
    await openReceipt(code, "monday.receipt.json");
    await marked(code, TIP_MARKS);
    await code.rename("tip.algal", "tips.algal");
    await code.rename("monday.receipt.json", "tuesday.receipt.json");
    await code.shows(code.page.locator(".statusbar"), /tuesday\.receipt\.json: failed after/);
    await code.openFile("tips.algal");
    await marked(code, TIP_MARKS);
  },

  async "shows no receipt after one that could not be opened"(code) {
    await openReceipt(code, "broken.receipt.json");
    await code.notification("Could not open broken.receipt.json");
    await code.command("Notifications: Clear All Notifications");
    await code.openFile("tips.algal");
    await marked(code, []);
    await code.page.locator(".statusbar").getByText("receipt.json").waitFor({ state: "hidden" });
  },

  async "links a failed test to a file with spaces in its path"(code) {
    await code.command("View: Close All Editors");
    await code.expand("my mail");
    await code.openFile("in box.algal");
    await code.goTo(1, 1);
    await clickLens(code, "Run test", /1\spassed/);
    await code.command("ALGAL: Run Test");
    await code.page.locator(".quick-input-list").getByText("signs as Bo").click();
    await eventually(async () => {
      await link(output(code), "my mail/in box.algal:21:10").click({ modifiers: ["Control"], ...ATTEMPT });
      await code.isAt(21, 10, ATTEMPT);
    });
  },
};

test("VS Code, in daily use", () =>
  visit(writeProject, STEPS, { "security.workspace.trust.enabled": false, "algal.server.path": ALGALC }));

function writeProject(): void {
  for (const [name, text] of Object.entries(FILES)) write(name, text);
  write("monday.receipt.json", receiptOf("tip.algal", ["bill=30", "guests=0"]));
  const answers = {
    reply: [{ tool: "twice", inputs: { n: 1 } }, "Two."],
    sent: "approve",
    title: "",
  };
  write("desk.receipt.json", receiptOf("desk.algal", ["ticket=Help"], answers));
}

function tab(code: Workbench, title: string) {
  return code.page.locator(".tab").getByText(title, { exact: true });
}

/** Types a word until the list that this opens by itself has `focused` first. A busy editor may open none. */
async function suggest(code: Workbench, word: string, focused: RegExp): Promise<void> {
  const row = code.editor.locator(".suggest-widget.visible .focused .label-name", { hasText: focused });
  await eventually(async () => {
    await code.page.keyboard.type(word);
    await row.waitFor(ATTEMPT).catch(async (error: unknown) => {
      for (let left = word.length; left > 0; left--) await code.page.keyboard.press("Backspace");
      throw error;
    });
  });
}

/** Clicks the lens of a failure. It starts inside the window, and its hover lies wholly there. */
async function explained(code: Workbench, hasText: RegExp): Promise<void> {
  const notice = lens(code, hasText).filter({ has: code.page.locator(".codicon-error") });
  const width = code.page.viewportSize()?.width ?? 0;
  await eventually(async () => {
    await notice.click({ position: { x: 30, y: 5 }, ...ATTEMPT });
    const hover = await code.editor.locator(".monaco-hover", { hasText }).boundingBox(ATTEMPT);
    const [start, editor] = [await notice.boundingBox(ATTEMPT), await code.editor.boundingBox(ATTEMPT)];
    assert.ok(start && editor && start.x > editor.x && start.x < editor.x + 200);
    assert.ok(hover && hover.x >= 0 && hover.x + hover.width <= width, JSON.stringify(hover));
  });
}

async function openReceipt(code: Workbench, name: string): Promise<void> {
  await code.openFile(name);
  await code.goTo(1, 1);
  await code.command("ALGAL: Open Receipt");
}

function scrollAndWait(picture: Element): Promise<unknown> {
  picture.scrollTo(120, 200);
  return new Promise((resolve) => {
    picture.addEventListener("scroll", resolve);
  });
}

function viewOf(code: Workbench) {
  return preview(code)
    .locator("#picture:not(.stale) svg")
    .evaluate(
      (svg: SVGSVGElement) => ({
        scale: svg.getBoundingClientRect().width / svg.viewBox.baseVal.width,
        red: Number(/\d+/.exec(getComputedStyle(svg.querySelector(".input > .box") ?? svg).fill)),
        exact: document.querySelector<HTMLInputElement>("#exact")?.checked,
        left: svg.parentElement?.scrollLeft,
        top: svg.parentElement?.scrollTop,
        overflows: svg.getBoundingClientRect().width > (svg.parentElement?.clientWidth ?? 0) + 1,
      }),
      undefined,
      ATTEMPT,
    );
}
