// One diagram's panel: it follows the edits of its file, and leads back to the source.
import * as path from "node:path";
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { isSource, report } from "./command";
import { Follower } from "./follower";
import type { FromPreview, ToPreview } from "./preview";
import type { Server } from "./server";

const DIAGRAM = new RequestType<{ uri: string; exact: boolean }, { svg: string }, void>("algal/diagram");
/** The client sends an edit to the server just before a request, so asking at each key would only add load. */
const TYPING_PAUSE_MS = 100;

export class Picture implements vscode.Disposable {
  private readonly follower: Follower<{ svg: string }>;
  private readonly subscriptions: vscode.Disposable;
  private exact = false;
  private timer: NodeJS.Timeout | undefined;
  /** Counts what the panel has been sent, so that a click can say which picture it was on. */
  private edition = 0;
  /** The page loses its picture when it is hidden, and a file with errors gives no new one. */
  private svg: string | undefined;

  constructor(
    server: Server,
    readonly panel: vscode.WebviewPanel,
    { extension, id, file }: { extension: vscode.Uri; id: string; file: string },
  ) {
    const { webview } = panel;
    const post = (problem?: string): void =>
      void webview.postMessage({ svg: this.svg, edition: ++this.edition, problem } satisfies ToPreview);
    this.follower = new Follower(
      server,
      { source: file },
      {
        fetch: ({ source }) => server.request(DIAGRAM, { uri: source, exact: this.exact }),
        show: ({ svg }) => {
          this.svg = svg;
          post();
        },
        expire: post,
      },
    );
    this.subscriptions = vscode.Disposable.from(
      this.follower,
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        // Any source file may be one of its imports.
        if (!isSource(document)) return;
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void this.follower.catchUp(), TYPING_PAUSE_MS);
      }),
      webview.onDidReceiveMessage((message: FromPreview) => {
        if ("exact" in message) this.exact = message.exact;
        ("span" in message ? this.click(message.span, message.edition) : this.follower.reload()).catch(
          report,
        );
      }),
    );
    const dist = vscode.Uri.joinPath(extension, "dist");
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.html = page(webview, dist, id);
    this.name();
  }

  moveTo(source: string): void {
    void this.follower.moveTo({ source });
    this.name();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private get file(): vscode.Uri {
    return vscode.Uri.parse(this.follower.files.source);
  }

  private name(): void {
    this.panel.title = `Diagram: ${path.posix.basename(this.file.path)}`;
  }

  private async click(span: string, edition: number): Promise<void> {
    // Opened first, so that the server compares the picture with the very text that is to be selected.
    await vscode.workspace.openTextDocument(this.file);
    await this.follower.catchUp();
    if (edition === this.edition) await reveal(this.file, span);
  }
}

/** `span` is `LINE:COLUMN-LINE:COLUMN`, counted from 1. */
async function reveal(file: vscode.Uri, span: string): Promise<void> {
  const [line = 0, column = 0, endLine = 0, endColumn = 0] = span
    .split(/[:-]/)
    .map((part) => Number(part) - 1);
  const shown = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === file.toString(),
  );
  await vscode.window.showTextDocument(file, {
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(line, column, endLine, endColumn),
  });
}

function page(webview: vscode.Webview, dist: vscode.Uri, id: string): string {
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${own} 'unsafe-inline'; script-src ${own}">
<link rel="stylesheet" href="${address("preview.css")}">
<body data-id="${id}">
<header>
  <label><input type="checkbox" id="exact"> Every cell</label>
  <label><input type="checkbox" id="fit"> Fit</label>
  <button id="out" aria-label="Zoom out">−</button>
  <button id="reset" title="Back to a size that can be read">100%</button>
  <button id="in" aria-label="Zoom in">+</button>
  <span id="problem" role="status"></span>
</header>
<div id="picture" tabindex="0"></div>
<script src="${address("preview.js")}"></script>
</html>`;
}
