// "Open Receipt": marks the source with what a recorded run did.
import * as vscode from "vscode";
import { type Range, RequestType } from "vscode-languageclient/node";
import { command, saveIfEdited } from "./command";
import { Follower } from "./follower";
import type { Server } from "./server";

/** For each status, the theme colour of the message beside its marks, if they show one. Gravest first. */
const COLOURS = {
  failed: "editorError.foreground",
  suspended: "editorInfo.foreground",
  handled: "editorWarning.foreground",
  ran: undefined,
  skipped: undefined,
};
type Status = keyof typeof COLOURS;
const STATUSES = Object.keys(COLOURS) as Status[];

interface Mark {
  uri: string;
  range: Range;
  status: Status;
  message: string;
}

interface Run {
  source: string;
  summary: string;
  marks: Mark[];
}

const RECEIPT = new RequestType<{ receipt: string; source?: string }, Run, void>("algal/receipt");

export function registerReceipts(server: Server, extension: vscode.Uri): vscode.Disposable {
  const view = new RunView(server, extension);
  return vscode.Disposable.from(
    view,
    command("algal.openReceipt", async (named?: vscode.Uri) => {
      const receipt = named ?? activeReceipt() ?? (await askForReceipt());
      if (!receipt) return;
      await save(receipt);
      const run = await server.request(RECEIPT, { receipt: receipt.toString() });
      await view.open({ receipt: receipt.toString(), source: run.source });
      await reveal(run);
    }),
    vscode.commands.registerCommand("algal.closeReceipt", () => {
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

/** Goes to where the run stopped, or to its program if it completed. */
async function reveal(run: Run): Promise<void> {
  const stop = run.marks.find((mark) => mark.status === "failed" || mark.status === "suspended");
  const start = stop && rangeOf(stop).start;
  await vscode.window.showTextDocument(vscode.Uri.parse(stop?.uri ?? run.source), {
    selection: start && new vscode.Range(start, start),
  });
}

class RunView implements vscode.Disposable {
  private follower: Follower<Run> | undefined;
  private marks: Mark[] = [];
  private readonly summary = vscode.window.createStatusBarItem(
    "algal.receipt",
    vscode.StatusBarAlignment.Left,
  );
  private readonly styles: {
    status: Status;
    text: vscode.TextEditorDecorationType;
    line: vscode.TextEditorDecorationType;
  }[];
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.summary.name = "ALGAL Receipt";
    this.summary.command = "algal.closeReceipt";
    this.styles = STATUSES.map((status) => ({
      status,
      text: vscode.window.createTextEditorDecorationType(textStyle(status)),
      line: vscode.window.createTextEditorDecorationType(lineStyle(status, extension)),
    }));
    this.subscriptions = vscode.Disposable.from(
      this.summary,
      ...this.styles.flatMap(({ text, line }) => [text, line]),
      // A file may have changed just before it was opened.
      vscode.window.onDidChangeVisibleTextEditors(async () => {
        await this.follower?.catchUp();
        this.paint();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (this.marksIn(document).length === 0) return;
        // An edit closes the receipt. A new text from the disk is followed.
        if (document.isDirty) this.close();
        else if (contentChanges.length > 0) void this.follower?.reload();
      }),
    );
  }

  async open(files: { receipt: string; source: string }): Promise<void> {
    this.follower?.dispose();
    this.follower = new Follower(this.server, files, {
      fetch: () => this.server.request(RECEIPT, files),
      show: ({ marks, summary }) => {
        this.show(marks, "history", summary);
      },
      expire: (reason) => {
        this.show([], "warning", "Receipt out of date", reason);
      },
    });
    void vscode.commands.executeCommand("setContext", "algal.receiptOpen", true);
    await this.follower.reload();
  }

  close(): void {
    this.follower?.dispose();
    this.follower = undefined;
    void vscode.commands.executeCommand("setContext", "algal.receiptOpen", false);
    this.summary.hide();
    this.marks = [];
    this.paint();
  }

  dispose(): void {
    this.follower?.dispose();
    this.subscriptions.dispose();
  }

  private show(marks: Mark[], icon: string, summary: string, detail = summary): void {
    this.summary.text = `$(${icon}) ${oneLine(summary).replaceAll("$(", "\\$(")} $(close)`;
    this.summary.tooltip = `${detail}\nClick to close the receipt.`;
    this.summary.show();
    this.marks = marks;
    this.paint();
  }

  private marksIn(document: vscode.TextDocument): Mark[] {
    // The server may escape a URI differently.
    const uri = document.uri.toString();
    return this.marks.filter((mark) => vscode.Uri.parse(mark.uri).toString() === uri);
  }

  private paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = this.marksIn(editor.document);
      const heads = gravestOfEachLine(marks);
      for (const { status, text, line } of this.styles) {
        const hasStatus = (mark: Mark) => mark.status === status;
        editor.setDecorations(text, marks.filter(hasStatus).map(textDecoration));
        editor.setDecorations(line, heads.filter(hasStatus).map(lineDecoration));
      }
    }
  }
}

/** A line has room for one icon and one message. */
function gravestOfEachLine(marks: Mark[]): Mark[] {
  const gravestLast = marks.toSorted((a, b) => STATUSES.indexOf(b.status) - STATUSES.indexOf(a.status));
  return [...new Map(gravestLast.map((mark) => [mark.range.start.line, mark])).values()];
}

function textStyle(status: Status): vscode.DecorationRenderOptions {
  if (status === "skipped") return { opacity: "0.45" };
  const colour = COLOURS[status] && new vscode.ThemeColor(COLOURS[status]);
  if (!colour) return {};
  return { borderColor: colour, borderStyle: "solid", borderWidth: "0 0 1px", overviewRulerColor: colour };
}

function lineStyle(status: Status, extension: vscode.Uri): vscode.DecorationRenderOptions {
  const color = COLOURS[status] && new vscode.ThemeColor(COLOURS[status]);
  return {
    isWholeLine: true,
    gutterIconPath: vscode.Uri.joinPath(extension, "icons", `${status}.svg`),
    gutterIconSize: "contain",
    after: color ? { color, margin: "0 0 0 2em", fontStyle: "italic" } : undefined,
  };
}

function textDecoration(mark: Mark): vscode.DecorationOptions {
  return {
    range: rangeOf(mark),
    hoverMessage: new vscode.MarkdownString().appendCodeblock(mark.message, "text"),
  };
}

function lineDecoration(mark: Mark): vscode.DecorationOptions {
  const { start } = rangeOf(mark);
  const renderOptions = COLOURS[mark.status] ? { after: { contentText: oneLine(mark.message) } } : undefined;
  return { range: new vscode.Range(start, start), renderOptions };
}

function rangeOf({ range: { start, end } }: Mark): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function oneLine(text: string): string {
  const [first = ""] = text.split("\n", 1);
  return first.length > 120 ? `${first.slice(0, 119)}…` : first;
}
