import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { ALGALC, EXTENSION } from "./repository";

type Snippets = Record<string, { body: string[]; isFileTemplate?: boolean }>;
const snippets = JSON.parse(readFileSync(path.join(EXTENSION, "snippets.json"), "utf8")) as Snippets;

/** The text that a snippet leaves when every default is accepted. */
function expand(body: string[]): string {
  const defaults = new Map<string, string>();
  return body
    .join("\n")
    .replace(/\$\{(\d+):([^}]*)\}|\$(\d+)/g, (_, stop: string, text: string, mirror?: string) => {
      if (mirror) return defaults.get(mirror) ?? "";
      defaults.set(stop, text);
      return text;
    });
}

for (const [name, { body, isFileTemplate }] of Object.entries(snippets)) {
  test(`the snippet "${name}" compiles`, (t) => {
    const folder = mkdtempSync(path.join(tmpdir(), "algal-"));
    t.after(() => {
      rmSync(folder, { recursive: true });
    });
    const header = "program p(input: text, items: [text]) -> json { budget { max_agent_calls: 8 }";
    const text = isFileTemplate ? expand(body) : `${header}\n${expand(body)}\nreturn null }`;
    writeFileSync(path.join(folder, "main.algal"), text);
    const result = spawnSync(ALGALC, [isFileTemplate ? "test" : "check", folder], { encoding: "utf8" });
    assert.equal(result.status, 0, result.stdout + result.stderr);
  });
}
