// Running an `algalc` command on a file, and showing what it prints beside the source. That is a read-only
// document, since an output channel would scroll past the start of a report.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { saveSources } from "./command";
import { findAlgalc } from "./executable";
import { places } from "./places";
import type { Server } from "./server";

const ARGUMENTS = new RequestType<{ uri: string }, string[], void>("algal/arguments");
/** package.json gives this file name its language. */
const REPORT = vscode.Uri.from({ scheme: "algal-output", path: "/ALGAL Output" });

export class Output implements vscode.Disposable {
  private text = "";
  /** Where the last command ran: the paths that it printed start here. */
  private folder = "";
  private running = new AbortController();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(REPORT.scheme, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: () => this.text,
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme: REPORT.scheme },
      { provideDocumentLinks: (document) => this.links(document) },
    ),
  );

  constructor(private readonly server: Server) {}

  async run(subcommand: string, file: vscode.Uri, ...flags: string[]): Promise<void> {
    if (file.scheme !== "file") throw new Error("Save this file to disk first.");
    await saveSources();
    const algalc = await findAlgalc();
    const target = await this.server.request(ARGUMENTS, { uri: file.toString() });
    this.running.abort();
    const { signal } = (this.running = new AbortController());
    const cwd = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? path.dirname(file.fsPath);
    // Not a task: VS Code would expand `${…}` in a task's arguments, even with no shell.
    const printed = new Promise<string>((resolve) => {
      const options = { cwd, signal, maxBuffer: 64 << 20 };
      execFile(algalc, [subcommand, ...target, ...flags], options, (error, stdout, stderr) => {
        resolve(stdout + stderr || (error?.message ?? ""));
      });
    });
    const progress = { location: vscode.ProgressLocation.Window, title: `algalc ${subcommand}` };
    const text = await vscode.window.withProgress(progress, () => printed);
    if (!signal.aborted) await this.show(text, cwd);
  }

  dispose(): void {
    this.running.abort();
    this.subscriptions.dispose();
  }

  private async show(text: string, folder: string): Promise<void> {
    this.text = text;
    this.folder = folder;
    this.changed.fire(REPORT);
    const open = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.scheme === REPORT.scheme,
    );
    await vscode.window.showTextDocument(REPORT, {
      viewColumn: open?.viewColumn ?? vscode.ViewColumn.Beside,
      preserveFocus: true,
      selection: new vscode.Range(0, 0, 0, 0),
    });
  }

  private links(document: vscode.TextDocument): vscode.DocumentLink[] {
    const resolve = (file: string) => path.resolve(this.folder, file);
    const found = places(document.getText(), (file) => existsSync(resolve(file)));
    return found.map(({ start, end, file, line, column }) => {
      const target = vscode.Uri.file(resolve(file)).with({ fragment: `L${line},${column}` });
      return new vscode.DocumentLink(
        new vscode.Range(document.positionAt(start), document.positionAt(end)),
        target,
      );
    });
  }
}
