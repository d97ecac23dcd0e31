// Receipts for the editor to show.
import { spawnSync } from "node:child_process";
import * as path from "node:path";
import { ALGAL, EXTENSION } from "./repository";

/** The receipt of a run that takes no branch with a model on it. It would not start with no executor at all. */
export function receiptOf(project: string, program: string, ...args: string[]): string {
  const flags = args.flatMap((arg) => ["--arg", arg]);
  const run = ["run", program, ...flags, "--responses", path.join(EXTENSION, "test/no-answers.json")];
  const { stdout, stderr } = spawnSync(ALGAL, run, { cwd: project, encoding: "utf8" });
  if (!stdout) throw new Error(`no receipt: ${stderr}`);
  return stdout;
}
