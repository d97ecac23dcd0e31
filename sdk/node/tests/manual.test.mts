// Runs the blocks of the manual. A `js` or `ts` block is a module, which must print the `text` block after it.

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

const TSC = ["--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022", "--types", "node"];

for (const page of ["node.md", "types.md"]) {
  test(page, () => {
    const cwd = mkdtempSync(resolve("manual-"));
    const blocks = [...readFileSync(page, "utf8").matchAll(/^```(\w+)(?: file=(\S+))?\n(.*?)^```$/gms)];
    let ran = 0;
    for (const [index, [, language, file, text = ""]] of blocks.entries()) {
      if (file !== undefined) {
        writeFileSync(join(cwd, file), text);
      } else if (language === "console") {
        // The tests in Rust compare what these print.
        for (const [command] of text.matchAll(/(?<=^\$ ).*/gm)) execSync(command, { cwd, stdio: "pipe" });
      } else if (language === "js" || language === "ts") {
        writeFileSync(join(cwd, `block.m${language}`), text);
        if (language === "ts") execFileSync("tsc", [...TSC, "block.mts"], { cwd, stdio: "inherit" });
        const [, next, , shown] = blocks[index + 1] ?? [];
        const printed = execFileSync(process.execPath, ["block.mjs"], { cwd, encoding: "utf8" });
        assert.equal(printed.replaceAll(`${cwd}/`, ""), next === "text" ? shown : "", text);
        ran += 1;
      }
    }
    assert.notEqual(ran, 0);
  });
}
