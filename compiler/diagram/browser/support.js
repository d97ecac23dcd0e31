// The command, a folder to run it in, and a browser that can reach nothing.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, afterEach } from "node:test";
import { chromium, firefox } from "playwright-core";
import which from "which";

export const repository = path.resolve(import.meta.dirname, "../../..");
export const folder = fs.mkdtempSync(path.join(tmpdir(), "algal-"));
for (const from of ["examples", "compiler/diagram/tests/runs"]) {
  fs.cpSync(path.join(repository, from), path.join(folder, "examples"), { recursive: true });
}
fs.cpSync(path.join(repository, "compiler/diagram/tests/recorded"), path.join(folder, "recorded"), {
  recursive: true,
});

/** Each would do something, if it were taken as markup or as Mermaid. */
export const AWKWARD = [
  '</script><script>window.hit=1</script> <img src=x onerror="window.hit=1">',
  '"] --> x["y"]; `a` **b** _c_ #35; &amp; $$x$$',
  "%%{init: {}}%% end click n0 direction LR fa:fa-car <!--",
  "1. www.example.test [a](b) \\n a@b.test",
];
export const WIDE = [
  "長い日本語の指示".repeat(12),
  "👩‍👩‍👧‍👦🎉❤️ ".repeat(14),
  "W".repeat(200),
  "﷽ مرحبا नमस्ते ".repeat(6),
];

export function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return name;
}

export function algal(line, status = 0) {
  const ran = spawnSync(process.env.ALGAL, line.split(" "), {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1e8,
  });
  assert.equal(ran.status, status, `${line}\n${ran.stderr}`);
  return ran.stdout;
}

/** A program that sends each text as a prompt, and a run in which each is also the answer. */
export function quoting(name, texts) {
  const lets = texts.map((text, n) => `  let a${n} = generate ${JSON.stringify(text)} using note\n`).join("");
  const result = texts.map((_, n) => `a${n}`).join(", ");
  const budget = `budget { max_agent_calls: ${texts.length} }`;
  write(
    `${name}.algal`,
    `program ${name}(note: text) -> json {\n  ${budget}\n${lets}  return [${result}]\n}\n`,
  );
  write(
    "answers.json",
    JSON.stringify(Object.fromEntries(texts.map((text, n) => [`b${n + 1}-a${n}`, text]))),
  );
  write(`${name}.json`, algal(`run ${name}.algal --arg note=hi --responses answers.json`));
  return name;
}

/** A hand-written manifest with each text as a prompt, in a guard and in its name. */
export function quotingManifest(name, texts) {
  const output = { kind: "json", schema: { type: "object" } };
  const cells = texts.map((prompt, n) => ({
    id: `c${n}`,
    kind: "agent",
    prompt,
    output,
    inputs: { x: "json" },
  }));
  const edges = texts.slice(1).map((text, n) => ({
    from: { cell: `c${n}`, port: "out" },
    to: { cell: `c${n + 1}`, port: "x" },
    ...(n === 0 ? { on: "fail" } : { guard: { field: "f", equals: [...text].slice(0, 20).join("") } }),
  }));
  const manifest = { contract: "algal.organism.v1", key: "organism:x", name: texts[0], cells, edges };
  return write(`${name}.algal.json`, JSON.stringify(manifest));
}

const engine = process.env.ENGINE ?? "chromium";
// This channel drives a stock Firefox over WebDriver BiDi. Playwright after 1.64 sends it a command that ESR 153 lacks.
const browser = await (engine === "firefox"
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: which.sync(process.env.FIREFOX ?? "firefox-esr"),
      timeout: 180_000,
    })
  : chromium.launch({
      executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"],
      timeout: 180_000,
    }));
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

/** Opens a file of the folder, and collects in `page.faults` its errors and whatever it tries to load. */
export async function visit(name, { fragment = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
  page.setDefaultTimeout(120_000);
  const address = `file://${path.join(folder, name)}`;
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.faults.push(message.text()));
  page.on("request", (request) => {
    if (![address, "data:,"].includes(request.url().split("#")[0])) page.faults.push(request.url());
  });
  await page.goto(address + fragment);
  return page;
}

export function open(html, options) {
  return visit(write("page.html", html), options);
}

const FAILING = ["constructs", "failing-division", "tables"];

/** Runs an example, and leaves `receipt.json` and `bundle.json`. */
export function runExample(name) {
  const at = `examples/${name}`;
  const answers = fs.existsSync(path.join(folder, at, "responses.json"))
    ? ` --responses ${at}/responses.json`
    : "";
  write(
    "receipt.json",
    algal(`run ${at}/main.algal --args ${at}/args.json${answers}`, +FAILING.includes(name)),
  );
  algal(`compile ${at}/main.algal --bundle-out bundle.json`);
}

/** Opens the report of a run of an example. */
export function report(name, { source = `examples/${name}/main.algal`, ...options } = {}) {
  runExample(name);
  return open(algal(`report receipt.json --source ${source}`), options);
}

export const text = (page, selector) => page.locator(selector).innerText();
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const click = (page, id) => page.locator(`[data-node="${id}"] > text`).first().click();
export const press = (page, name) => page.getByRole("button", { name }).click();

export async function screenshot(subject, name) {
  if (process.env.SCREENSHOTS)
    await subject.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${engine}.png`) });
}
