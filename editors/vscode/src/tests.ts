// "Run Test", from the palette or from a test's lens.
import { type CodeLens, commands, type Disposable, type Uri, window, workspace } from "vscode";
import { command, Problem, sourceFile } from "./command";
import type { Output } from "./output";

const RUN_TEST = "algal.runTest";

export function registerTests(output: Output): Disposable {
  return command(RUN_TEST, async (named?: string | Uri, title?: string) => {
    if (!workspace.isTrusted) {
      throw new Problem("ALGAL runs tests only in a trusted workspace.", {
        "Manage Workspace Trust": ["workbench.trust.manage"],
      });
    }
    const file = sourceFile(named);
    const flags = title === undefined ? await askWhich(file) : only(title);
    if (flags) await output.run("test", file, ...flags);
  });
}

/** With `=`, a title may start with a dash. */
function only(title: string): string[] {
  return [`--filter=${title}`, "--exact"];
}

async function askWhich(file: Uri): Promise<string[] | undefined> {
  const lenses = await commands.executeCommand<CodeLens[]>("vscode.executeCodeLensProvider", file);
  const tests = lenses
    .filter((lens) => lens.command?.command === RUN_TEST)
    .map((lens) => String(lens.command?.arguments?.[1]))
    .map((title) => ({ label: title, flags: only(title) }));
  if (tests.length < 2) return [];
  const choices = [{ label: "All tests in this file", flags: [] }, ...tests];
  return (await window.showQuickPick(choices, { placeHolder: "Test to run" }))?.flags;
}
