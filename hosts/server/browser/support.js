// A project of its own for each test, `algal serve` on it, and a browser that can reach nothing else.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import which from "which";
import { startModel } from "./model.js";

export const examples = path.resolve(import.meta.dirname, "../../../examples");
export const TOKENS = {
  all: "all-0123456789abcdef",
  desk: "desk-0123456789abcdef",
  finance: "finance-0123456789abcdef",
  shop: "shop-0123456789abcdef",
};
const NAMED = {
  ALGAL_TOKEN: TOKENS.all,
  ALGAL_TOKEN_APPROVE_DESK: TOKENS.desk,
  ALGAL_TOKEN_APPROVE_FINANCE: TOKENS.finance,
  ALGAL_TOKEN_RUN_SHOP: TOKENS.shop,
};
const PATIENCE_MS = 60_000;

const browser = await chromium.launch({
  executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
  args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  timeout: 180_000,
});
after(() => browser.close());

/** Waits until `look` gives something true, and gives that. */
export async function until(look) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`it never came true: ${look}`);
}

/** The test fails if a page throws, breaks the content security policy or asks another host for anything. */
export async function serve(t, tokens = NAMED) {
  const site = new Site(await startModel());
  t.after(() => site.close());
  await site.start(tokens);
  return site;
}

class Site {
  root = fs.mkdtempSync(path.join(tmpdir(), "algal-"));
  folder = path.join(this.root, "harbour");
  origin = "http://127.0.0.1:0";
  contexts = [];
  faults = [];

  constructor(model) {
    this.model = model;
    fs.cpSync(path.join(import.meta.dirname, "project"), this.folder, { recursive: true });
    for (const name of ["release", "expenses", "scan"]) this.copyExample(name);
    fs.appendFileSync(
      this.file("algal.toml"),
      `[executors.mock]\nbase_url = "${model.url}"\nmodel = "mock"\n`,
    );
  }

  file(name) {
    return path.join(this.folder, name);
  }

  copyExample(name) {
    fs.cpSync(path.join(examples, name), this.file(name), { recursive: true });
  }

  /** The calls that the tool `site.publish.v1` has had. */
  published() {
    const log = fs.existsSync(this.file("published.log"))
      ? fs.readFileSync(this.file("published.log"), "utf8")
      : "";
    return log
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  /** A second start takes the port of the first. */
  async start(tokens = NAMED) {
    this.server = spawn(process.env.ALGAL, ["serve", "--listen", new URL(this.origin).host], {
      cwd: this.folder,
      env: { PATH: process.env.PATH, ...tokens },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.printed = "";
    this.server.stderr.on("data", (text) => (this.printed += text));
    this.origin = await until(() => {
      assert.equal(this.server.exitCode, null, this.printed);
      return /at (http:\/\/127\.0\.0\.1:\d+)/.exec(this.printed)?.[1];
    });
  }

  async stop() {
    if (this.server.kill("SIGKILL")) await once(this.server, "exit");
  }

  async close() {
    for (const context of this.contexts) await context.close();
    await this.stop();
    this.model.stop();
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 });
    assert.deepEqual(this.faults, []);
  }

  async algal(...words) {
    return (await promisify(execFile)(process.env.ALGAL, words, { cwd: this.folder })).stdout;
  }

  /** Posts if there is a body. */
  async api(route, body, token = TOKENS.all) {
    const response = await fetch(`${this.origin}/v1/${route}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    });
    const answer = await response.json();
    assert.ok(response.ok, JSON.stringify(answer));
    return answer;
  }

  /** Starts a process, and gives its question. */
  async ask(name, program = "release", values = { version: "2.1", changes: ["Faster sync"] }) {
    await this.api(`programs/${program}/processes?name=${name}`, values);
    return until(async () => (await this.api(`processes/${name}`)).question);
  }

  decide({ name, proposal }, decision, note) {
    return this.api(`processes/${name}/decisions`, { proposal, decision, note }, TOKENS.finance);
  }

  /** A process whose write was sent and never answered. */
  async strand(name) {
    const question = await this.ask(name);
    fs.writeFileSync(this.file("crash"), "");
    await this.decide(question, "approve");
    fs.rmSync(this.file("crash"));
  }

  async events(name, kind) {
    return (await this.api(`events?process=${name}&after=0`)).events.filter(({ event }) => event === kind);
  }

  /** A browser of its own, which has loaded nothing yet. */
  async browse(options = {}) {
    const viewport = { width: 1280, height: 860 };
    const context = await browser.newContext({ viewport, locale: "en-GB", timezoneId: "UTC", ...options });
    this.contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (error) => this.faults.push(error.error().stack));
    context.on("console", (message) => {
      const isFault = message.type() === "error" && !message.text().startsWith("Failed to load resource");
      if (isFault) this.faults.push(message.text());
    });
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== this.origin) this.faults.push(request.url());
    });
    return context.newPage();
  }

  /** Signs in, and goes to a place. */
  async open(place = "", token = TOKENS.all, options = {}) {
    const page = await this.browse(options);
    await page.goto(`${this.origin}/#token=${token}`);
    await page.locator("main h1").waitFor({ state: "attached" });
    if (place) await page.goto(`${this.origin}/#/${place}`);
    return page;
  }
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name });
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

export async function screenshot(page, name, options) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`), ...options });
}
