// Running an `algalc` command on a file, and showing what it prints.
import { type ChildProcess, execFile } from "node:child_process";
import * as path from "node:path";
import {
  type Disposable,
  DocumentLink,
  languages,
  Range,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import { saveSources } from "./command";
import { findAlgalc } from "./executable";

const LANGUAGE = "algal-output";
const PLACE = /([^\s(:]+\.algal):(\d+)(?::(\d+))?/g;

export class Output implements Disposable {
  private readonly channel = window.createOutputChannel("ALGAL", LANGUAGE);
  private readonly linker = languages.registerDocumentLinkProvider(LANGUAGE, {
    provideDocumentLinks: (document) => this.links(document),
  });
  /** Where the last command ran: the paths that it printed start here. */
  private folder = "";
  private running: ChildProcess | undefined;

  async run(subcommand: string, file: Uri, ...flags: string[]): Promise<void> {
    if (file.scheme !== "file") throw new Error("Save this file to disk first.");
    await saveSources();
    const algalc = await findAlgalc();
    this.folder = workspace.getWorkspaceFolder(file)?.uri.fsPath ?? path.dirname(file.fsPath);
    this.running?.kill();
    this.channel.replace(`algalc ${subcommand} …\n`);
    this.channel.show(true);
    // Not a task: VS Code would expand `${…}` in a task's arguments, even with no shell.
    const options = { cwd: this.folder, maxBuffer: 64 << 20 };
    const child = execFile(algalc, [subcommand, file.fsPath, ...flags], options, (error, stdout, stderr) => {
      if (this.running === child) this.channel.replace(stdout + stderr || (error?.message ?? ""));
    });
    this.running = child;
  }

  dispose(): void {
    this.running?.kill();
    this.running = undefined;
    this.linker.dispose();
    this.channel.dispose();
  }

  private links(document: TextDocument): DocumentLink[] {
    return [...document.getText().matchAll(PLACE)].map((match) => {
      const [place, file = "", line = "1", column = "1"] = match;
      const range = new Range(
        document.positionAt(match.index),
        document.positionAt(match.index + place.length),
      );
      const target = Uri.file(path.resolve(this.folder, file));
      return new DocumentLink(range, target.with({ fragment: `L${line},${column}` }));
    });
  }
}
