// Receipts for the editor to show.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import * as path from "node:path";
import { home, project } from "./folder";
import { ALGAL } from "./repository";

/** The receipt of a run whose models and people give these `answers`. */
export function receiptOf(program: string, args: string[], answers: object = {}): string {
  const script = path.join(home, "answers.json");
  writeFileSync(script, JSON.stringify(answers));
  const run = ["run", program, ...args.flatMap((arg) => ["--arg", arg]), "--responses", script];
  const { stdout, stderr } = spawnSync(ALGAL, run, { cwd: project, encoding: "utf8" });
  if (!stdout) throw new Error(`no receipt: ${stderr}`);
  return stdout;
}
