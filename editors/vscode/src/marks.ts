// Drawing on the source what a run did there.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import { command, label } from "./command";

/** How each status is told of above its line, if it is. Gravest first. */
const NOTICES = {
  failed: { icon: "error", colour: "editorError.foreground" },
  suspended: { icon: "debug-pause", colour: "editorInfo.foreground" },
  handled: { icon: "warning", colour: "editorWarning.foreground" },
  ran: undefined,
  skipped: undefined,
};
type Status = keyof typeof NOTICES;
const STATUSES = Object.keys(NOTICES) as Status[];
const SOURCES = ["algal", "algal-datalog"];
const EXPLAIN = "algal.explainMark";

export interface Mark {
  uri: string;
  range: Range;
  status: Status;
  message: string;
}

export class Marks implements vscode.Disposable {
  private marks: Mark[] = [];
  private hovers: vscode.Disposable | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly styles: {
    status: Status;
    text: vscode.TextEditorDecorationType;
    icon: vscode.TextEditorDecorationType;
  }[];
  private readonly subscriptions: vscode.Disposable;

  constructor(extension: vscode.Uri) {
    this.styles = STATUSES.map((status) => ({
      status,
      text: vscode.window.createTextEditorDecorationType(textStyle(status)),
      icon: vscode.window.createTextEditorDecorationType({
        gutterIconPath: vscode.Uri.joinPath(extension, "icons", `${status}.svg`),
        gutterIconSize: "contain",
      }),
    }));
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      ...this.styles.flatMap(({ text, icon }) => [text, icon]),
      command(EXPLAIN, explain),
      // After the end of a long line, a message would be out of sight.
      vscode.languages.registerCodeLensProvider(SOURCES, {
        onDidChangeCodeLenses: this.changed.event,
        provideCodeLenses: (document) => gravestOfEachLine(this.in(document)).flatMap(lens),
      }),
    );
  }

  show(marks: Mark[]): void {
    this.marks = marks;
    // The newest provider comes first, and the server's own hover can be long enough to hide what follows it.
    this.hovers?.dispose();
    this.hovers = vscode.languages.registerHoverProvider(SOURCES, {
      provideHover: (document, position) => hover(this.in(document), position),
    });
    this.changed.fire();
    this.paint();
  }

  in(document: vscode.TextDocument): Mark[] {
    // The server may escape a URI differently.
    const uri = document.uri.toString();
    return this.marks.filter((mark) => vscode.Uri.parse(mark.uri).toString() === uri);
  }

  paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = this.in(editor.document);
      const heads = gravestOfEachLine(marks);
      for (const { status, text, icon } of this.styles) {
        const ranges = (all: Mark[]) => all.filter((mark) => mark.status === status).map(rangeOf);
        editor.setDecorations(text, ranges(marks));
        editor.setDecorations(
          icon,
          ranges(heads).map(({ start }) => new vscode.Range(start, start)),
        );
      }
    }
  }

  dispose(): void {
    this.hovers?.dispose();
    this.subscriptions.dispose();
  }
}

/** Shows a mark's whole message, wrapped, at the start of its line: going to its column could scroll the lens away. */
export async function explain(mark: Mark): Promise<void> {
  const start = new vscode.Position(mark.range.start.line, 0);
  await vscode.window.showTextDocument(vscode.Uri.parse(mark.uri), {
    selection: new vscode.Range(start, start),
  });
  await vscode.commands.executeCommand("editor.action.showHover", { focus: "noAutoFocus" });
}

/** A line has room for one icon and one message. */
function gravestOfEachLine(marks: Mark[]): Mark[] {
  const gravestLast = marks.toSorted((a, b) => STATUSES.indexOf(b.status) - STATUSES.indexOf(a.status));
  return [...new Map(gravestLast.map((mark) => [mark.range.start.line, mark])).values()];
}

function textStyle(status: Status): vscode.DecorationRenderOptions {
  if (status === "skipped") return { opacity: "0.45" };
  const notice = NOTICES[status];
  if (!notice) return {};
  const colour = new vscode.ThemeColor(notice.colour);
  return { borderColor: colour, borderStyle: "solid", borderWidth: "0 0 1px", overviewRulerColor: colour };
}

function lens(mark: Mark): vscode.CodeLens[] {
  const notice = NOTICES[mark.status];
  if (!notice) return [];
  // A lens trims the text after an icon.
  const title = `$(${notice.icon})\u200b ${label(mark.message)}`;
  return [new vscode.CodeLens(rangeOf(mark), { title, command: EXPLAIN, arguments: [mark] })];
}

/** What went wrong on this line or at this place, and else what the innermost mark says. */
function hover(marks: Mark[], position: vscode.Position): vscode.Hover | undefined {
  const covers = (mark: Mark) => rangeOf(mark).contains(position);
  const notices = marks.filter(
    (mark) => NOTICES[mark.status] && (mark.range.start.line === position.line || covers(mark)),
  );
  const told = notices.length > 0 ? notices : marks.filter(covers).slice(-1);
  const messages = [...new Set(told.map(({ message }) => message))];
  const blocks = messages.map((message) => new vscode.MarkdownString().appendCodeblock(message, "text"));
  return blocks.length > 0 ? new vscode.Hover(blocks) : undefined;
}

function rangeOf({ range: { start, end } }: Mark): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
