// Real VS Code with the packed extension: code-server on loopback, seen through headless Chromium.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import which from "which";
import { EXTENSION, TOOLS } from "./repository";

/** Only a failing test waits this long. */
const PATIENCE = 180_000;
/** How long one attempt inside `eventually` waits before it starts over. */
export const ATTEMPT = { timeout: 10_000 };

const SETTINGS = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "explorer.compactFolders": false,
  "explorer.confirmDelete": false,
  "explorer.confirmDragAndDrop": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.enableTrash": false,
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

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
      await this.editor.and(this.page.locator(`[data-uri$="/${name}"]`)).waitFor(ATTEMPT);
    });
  }

  async command(title: string): Promise<void> {
    const row = this.page.locator(".quick-input-list .label-name").getByText(title, { exact: true });
    await this.pick(`>${title}`, row);
  }

  async goTo(line: number, column: number): Promise<void> {
    const [ln, col] = [String(line), String(column)];
    await eventually(async () => {
      await this.pick(`:${ln}:${col}`, this.page.locator(".quick-input-list .label-name", { hasText: ln }));
      await this.page.locator(".statusbar").getByText(`Ln ${ln}, Col ${col}`).waitFor(ATTEMPT);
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

function startCodeServer(home: string, log: string, settings: object): ChildProcess {
  const bin = path.join(TOOLS, "code-server/bin");
  const data = path.join(home, "data");
  mkdirSync(path.join(data, "User"), { recursive: true });
  writeFileSync(path.join(data, "User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: [path.join(home, "bin"), bin, "/usr/bin", "/bin"].join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    // Keeps this PATH, instead of asking a login shell for one.
    VSCODE_CLI: "1",
  };
  const program = path.join(bin, "code-server");
  const folders = ["--user-data-dir", data, "--extensions-dir", path.join(home, "extensions")];
  const packed = process.env.ALGAL_VSIX ?? path.join(EXTENSION, "algal.vsix");
  execFileSync(program, [...folders, "--install-extension", packed], { env });
  const flags = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  const output = openSync(log, "w");
  // In a process group of its own, so that its children can be ended with it.
  const server = spawn(program, [...folders, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  // It asks for no password, so it must not outlive an interrupted test.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => void stop(server).finally(() => process.exit(1)));
  }
  return server;
}

async function stop(server: ChildProcess): Promise<void> {
  if (server.pid === undefined || server.exitCode !== null || server.signalCode !== null) return;
  process.kill(-server.pid, "SIGKILL");
  await once(server, "exit");
}
