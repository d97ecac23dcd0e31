// The folders of one visit. Each test file is a process of its own, and so has its own.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

export const home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "algal-")));
export const project = path.join(home, "café post");

export function inProject(name: string): string {
  return path.join(project, name);
}

export function read(name: string): string {
  return fs.readFileSync(inProject(name), "utf8");
}

export function write(name: string, text: string): void {
  fs.mkdirSync(path.dirname(inProject(name)), { recursive: true });
  fs.writeFileSync(inProject(name), text);
}
