// "Show Bounds", from the palette or from a program's lens.
import type { Disposable, Uri } from "vscode";
import { command, sourceFile } from "./command";
import type { Output } from "./output";

export function registerBounds(output: Output): Disposable {
  return command("algal.showBounds", async (file?: string | Uri) => {
    await output.run("bounds", sourceFile(file));
  });
}
