// Real VS Code, seen through headless Chromium and used as a person would.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import which from "which";
import { startCodeServer, stop } from "./code-server";

/** Only a failing test waits this long. */
const PATIENCE = 180_000;
/** How long one attempt inside `eventually` waits before it starts over. */
export const ATTEMPT = { timeout: 10_000 };

/** Repeats `attempt` until it does not throw. An editor drops input that comes before it is ready. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

/** A click that the editor drops leaves the link active, under another class. */
export function link(within: Locator, hasText: string): Locator {
  return within.locator(".detected-link, .detected-link-active", { hasText });
}

export class Workbench {
  private constructor(
    readonly page: Page,
    private readonly browser: Browser,
    private readonly server: ChildProcess,
  ) {}

  /** All state goes under `home`, whose `bin` folder is on the editor's PATH. */
  static async open(home: string, project: string, settings: object): Promise<Workbench> {
    const log = path.join(home, "code-server.log");
    const server = startCodeServer(home, log, settings);
    let browser;
    try {
      const address = await eventually(() => {
        const printed = readFileSync(log, "utf8");
        const found = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(printed)?.[1];
        if (!found) throw new Error(`code-server did not start:\n${printed}`);
        return found;
      });
      browser = await chromium.launch({
        executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
        args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        ignoreDefaultArgs: ["--hide-scrollbars"],
        timeout: PATIENCE,
      });
      const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
      page.setDefaultTimeout(PATIENCE);
      await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
      await page.locator(".explorer-item").first().waitFor();
      return new Workbench(page, browser, server);
    } catch (error) {
      await browser?.close();
      await stop(server);
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.browser.close();
    await stop(this.server);
  }

  /** The leftmost editor. */
  get editor(): Locator {
    return this.page.locator(".editor-instance > .monaco-editor").first();
  }

  /** Waits until the element's text matches. Monaco draws spaces as no-break spaces. */
  async shows(element: Locator, pattern: RegExp): Promise<void> {
    await eventually(async () => {
      const text = (await element.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
      if (!pattern.test(text)) throw new Error(`expected ${String(pattern)} in:\n${text}`);
    });
  }

  /** The explorer's row for a file or a folder. */
  entry(name: string): Locator {
    return this.page
      .locator(".explorer-folders-view .monaco-list-row")
      .filter({ has: this.page.getByText(name, { exact: true }) });
  }

  async openFile(name: string): Promise<void> {
    await eventually(async () => {
      await this.entry(name).click(ATTEMPT);
      await this.editor.and(this.page.locator(`[data-uri$="/${encodeURIComponent(name)}"]`)).waitFor(ATTEMPT);
    });
  }

  async expand(folder: string): Promise<void> {
    await eventually(async () => {
      if ((await this.entry(folder).getAttribute("aria-expanded")) !== "true")
        await this.entry(folder).click();
      await this.entry(folder).and(this.page.locator("[aria-expanded=true]")).waitFor(ATTEMPT);
    });
  }

  /** Focuses an entry of the explorer, which a plain click would open. */
  async select(name: string): Promise<void> {
    await eventually(async () => {
      await this.command("File: Focus on Files Explorer");
      await this.page.keyboard.press("Escape");
      await this.entry(name).click({ modifiers: ["Control"], ...ATTEMPT });
      await this.entry(name).and(this.page.locator(".focused.selected")).waitFor(ATTEMPT);
      // If Escape was dropped, the click added to a selection, and the next key would act on all of it.
      assert.equal(await this.page.locator(".explorer-folders-view .monaco-list-row.selected").count(), 1);
    });
  }

  async rename(name: string, to: string): Promise<void> {
    const input = this.page.locator(".explorer-folders-view input");
    await eventually(async () => {
      await this.select(name);
      await this.page.keyboard.press("F2");
      await input.fill(to, ATTEMPT);
      await input.press("Enter", ATTEMPT);
    });
    // A move that edits imports waits for a yes.
    await this.entry(to).or(this.page.locator(".monaco-dialog-box")).first().waitFor();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  async chooseTheme(name: string): Promise<void> {
    await eventually(async () => {
      await this.command("Preferences: Color Theme");
      await this.page
        .locator(".quick-input-list .label-name")
        .getByText(name, { exact: true })
        .click(ATTEMPT);
    });
  }

  async isAt(line: number, column: number, patience?: typeof ATTEMPT): Promise<void> {
    const place = new RegExp(`Ln ${String(line)}, Col ${String(column)}\\b`);
    await this.page.locator(".statusbar").getByText(place).waitFor(patience);
  }

  async command(title: string): Promise<void> {
    const row = this.page.locator(".quick-input-list .label-name").getByText(title, { exact: true });
    await this.pick(`>${title}`, row);
  }

  async goTo(line: number, column: number): Promise<void> {
    const [ln, col] = [String(line), String(column)];
    await eventually(async () => {
      await this.pick(`:${ln}:${col}`, this.page.locator(".quick-input-list .label-name", { hasText: ln }));
      await this.isAt(line, column, ATTEMPT);
      await this.editor.and(this.page.locator(".focused")).waitFor(ATTEMPT);
    });
  }

  /** Notifications hide after a while, so this looks in the list that keeps them. */
  async notification(text: string): Promise<Locator> {
    const item = this.page
      .locator(".notifications-center .notification-list-item", { hasText: text })
      .first();
    await eventually(async () => {
      await this.command("Notifications: Show Notifications");
      await item.waitFor(ATTEMPT);
    });
    return item;
  }

  private async pick(query: string, row: Locator): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, ATTEMPT);
      await row.first().waitFor(ATTEMPT);
      await row.first().click(ATTEMPT);
    });
  }
}
