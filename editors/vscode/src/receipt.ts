// "Open Receipt": finds the program of a recorded run, and keeps its marks and its summary true.
import * as path from "node:path";
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { command, label, report, saveIfEdited } from "./command";
import { type Files, Follower } from "./follower";
import { explain, type Mark, Marks } from "./marks";
import { moved } from "./moves";
import type { Server } from "./server";

interface Run {
  source: string;
  summary: string;
  marks: Mark[];
}

const RECEIPT = new RequestType<Partial<Files>, Run, void>("algal/receipt");

export function registerReceipts(server: Server, extension: vscode.Uri): vscode.Disposable {
  const view = new RunView(server, new Marks(extension));
  return vscode.Disposable.from(
    view,
    command("algal.openReceipt", async (named?: vscode.Uri) => {
      const receipt = named ?? activeReceipt() ?? (await askForReceipt());
      if (!receipt) return;
      await view.open(receipt).catch((error: unknown) => {
        report(error, `Could not open ${path.posix.basename(receipt.path)}:`);
      });
    }),
    command("algal.closeReceipt", () => {
      view.close();
    }),
  );
}

function activeReceipt(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document &&
    /"contract"\s*:\s*"algal\.run\.v1"/.test(document.getText()) &&
    document.languageId === "json"
    ? document.uri
    : undefined;
}

async function askForReceipt(): Promise<vscode.Uri | undefined> {
  return (
    await vscode.window.showOpenDialog({ title: "Open Receipt", filters: { Receipts: ["json"] } })
  )?.[0];
}

/** The server reads a receipt from disk. */
async function save(receipt: vscode.Uri): Promise<void> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === receipt.toString());
  if (document) await saveIfEdited(document);
}

class RunView implements vscode.Disposable {
  private follower: Follower<Run> | undefined;
  /** Counts the closings, so that a receipt that was slow to open does not replace a later one. */
  private turn = 0;
  private readonly summary = vscode.window.createStatusBarItem(
    "algal.receipt",
    vscode.StatusBarAlignment.Left,
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
  ) {
    this.summary.name = "ALGAL Receipt";
    this.summary.command = "algal.closeReceipt";
    this.subscriptions = vscode.Disposable.from(
      this.summary,
      marks,
      // A file may have changed just before it was opened.
      vscode.window.onDidChangeVisibleTextEditors(async () => {
        await this.follower?.catchUp();
        marks.paint();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (marks.in(document).length === 0) return;
        // An edit closes the receipt. A new text from the disk is followed.
        if (document.isDirty) this.close();
        else if (contentChanges.length > 0) void this.follower?.reload();
      }),
      vscode.workspace.onDidRenameFiles(async (event) => {
        if (!this.follower) return;
        const { source, receipt = "" } = this.follower.files;
        await this.follower.moveTo({ source: moved(source, event), receipt: moved(receipt, event) });
      }),
    );
  }

  /** Goes to where the run stopped, or to its program if it completed. */
  async open(file: vscode.Uri): Promise<void> {
    // If this one fails, the marks of the last would pass for its own.
    this.close();
    const [turn, receipt] = [this.turn, file.toString()];
    await save(file);
    const { source, marks } = await this.server.request(RECEIPT, { receipt });
    if (turn !== this.turn) return;
    this.follower = new Follower(
      this.server,
      { source, receipt },
      {
        fetch: (files) => this.server.request(RECEIPT, files),
        show: (run) => {
          this.show(run.marks, "history", run.summary);
        },
        expire: (reason) => {
          this.show([], "warning", "Receipt out of date", reason);
        },
      },
    );
    void vscode.commands.executeCommand("setContext", "algal.receiptOpen", true);
    await this.follower.reload();
    const stop = marks.find(({ status }) => status === "failed" || status === "suspended");
    await (stop ? explain(stop) : vscode.window.showTextDocument(vscode.Uri.parse(source)));
  }

  close(): void {
    this.turn++;
    this.follower?.dispose();
    this.follower = undefined;
    void vscode.commands.executeCommand("setContext", "algal.receiptOpen", false);
    this.summary.hide();
    this.marks.show([]);
  }

  dispose(): void {
    this.follower?.dispose();
    this.subscriptions.dispose();
  }

  private show(marks: Mark[], icon: string, summary: string, detail = summary): void {
    const receipt = vscode.Uri.parse(this.follower?.files.receipt ?? "");
    const name = path.posix.basename(receipt.path);
    this.summary.text = `$(${icon}) ${label(`${name}: ${summary}`)} $(close)`;
    this.summary.tooltip = `${vscode.workspace.asRelativePath(receipt)}\n${detail}\nClick to close the receipt.`;
    this.summary.show();
    this.marks.show(marks);
  }
}
