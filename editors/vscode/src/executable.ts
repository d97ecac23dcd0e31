// Finding `algalc`.
import { homedir } from "node:os";
import * as path from "node:path";
import { workspace } from "vscode";
import which from "which";
import { Problem } from "./command";

/**
 * Its scope is not `machine-overridable`. A remote window, which each of code-server's is, drops such a setting from
 * the user's settings, but only if it has not gone idle before the extension is registered.
 */
export const PATH_SETTING = "algal.server.path";

/** An absolute path. VS Code itself withholds the value that an untrusted workspace sets. */
export async function findAlgalc(): Promise<string> {
  const setting = workspace.getConfiguration().get<unknown>(PATH_SETTING);
  const name = (typeof setting === "string" && setting.trim()) || "algalc";
  const isBareName = path.basename(name) === name;
  const wanted = isBareName ? name : absolute(name);
  const found = await which(wanted, { nothrow: true });
  if (found) return path.resolve(found);
  throw unusable(
    `${isBareName ? `"${name}" is not on PATH` : `There is no executable at ${wanted}`}. ` +
      `Run "cargo install --locked --path cli" in the ALGAL repository, or set ${PATH_SETTING}.`,
  );
}

export function unusable(message: string): Problem {
  return new Problem(message, {
    "Open Settings": ["workbench.action.openSettings", PATH_SETTING],
    "Try Again": ["algal.restart"],
  });
}

function absolute(file: string): string {
  if (/^~[/\\]/.test(file)) return path.join(homedir(), file.slice(2));
  if (path.isAbsolute(file)) return file;
  // Even when the setting is the user's own, the file at a relative path is the workspace's.
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0] : undefined;
  if (!folder) throw unusable(`${PATH_SETTING} is a relative path, which needs a trusted workspace folder.`);
  return path.resolve(folder.uri.fsPath, file);
}
