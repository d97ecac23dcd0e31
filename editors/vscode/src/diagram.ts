// "Show Diagram": a picture beside the file that follows its edits, and leads back to its source.
import * as path from "node:path";
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { isSource, command, report, sourceFile } from "./command";
import { Follower } from "./follower";
import type { FromPreview, ToPreview } from "./preview";
import type { Server } from "./server";

const DIAGRAM = new RequestType<{ uri: string; exact: boolean }, { svg: string }, void>("algal/diagram");
/** The client sends an edit to the server just before a request, so asking at each key would only add load. */
const TYPING_PAUSE_MS = 100;

export function registerDiagrams(server: Server, extension: vscode.Uri): vscode.Disposable {
  const panels = new Map<string, vscode.WebviewPanel>();
  return command("algal.showDiagram", (named?: string | vscode.Uri) => {
    const file = sourceFile(named);
    const key = file.toString();
    const panel = panels.get(key) ?? open(server, extension, file, () => panels.delete(key));
    panels.set(key, panel);
    panel.reveal(undefined, true);
    return Promise.resolve();
  });
}

function open(
  server: Server,
  extension: vscode.Uri,
  file: vscode.Uri,
  closed: () => void,
): vscode.WebviewPanel {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const panel = vscode.window.createWebviewPanel(
    "algal.diagram",
    `Diagram: ${path.posix.basename(file.path)}`,
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    { enableScripts: true, localResourceRoots: [dist] },
  );
  const { webview } = panel;
  let exact = false;
  let timer: NodeJS.Timeout | undefined;
  /** Counts what the panel has been sent, so that a click can say which picture it was on. */
  let edition = 0;

  const post = (message: ToPreview): void => void webview.postMessage(message);
  const source = file.toString();
  const follower = new Follower(
    server,
    { source },
    {
      fetch: () => server.request(DIAGRAM, { uri: source, exact }),
      show: ({ svg }) => {
        post({ svg, edition: ++edition });
      },
      expire: (problem) => {
        edition++;
        post({ problem });
      },
    },
  );
  const click = async (span: string, clicked: number): Promise<void> => {
    // Opened first, so that the server compares the picture with the very text that is to be selected.
    await vscode.workspace.openTextDocument(file);
    await follower.catchUp();
    if (clicked === edition) await reveal(file, span);
  };
  const subscriptions = vscode.Disposable.from(
    follower,
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      // Any source file may be one of its imports.
      if (!isSource(document)) return;
      clearTimeout(timer);
      timer = setTimeout(() => void follower.catchUp(), TYPING_PAUSE_MS);
    }),
    webview.onDidReceiveMessage((message: FromPreview) => {
      if ("exact" in message) exact = message.exact;
      ("span" in message ? click(message.span, message.edition) : follower.reload()).catch(report);
    }),
  );
  panel.onDidDispose(() => {
    clearTimeout(timer);
    subscriptions.dispose();
    closed();
  });
  webview.html = page(webview.cspSource, webview.asWebviewUri(vscode.Uri.joinPath(dist, "preview.js")));
  return panel;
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

function page(source: string, script: vscode.Uri): string {
  return `<!doctype html>
<html lang="en">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src ${source}">
<style>
  header { display: flex; gap: 16px; padding: 8px 0; }
  label { flex: none; }
  #problem { color: var(--vscode-editorWarning-foreground); }
  #problem:not(:empty) { flex: 1; }
  #picture.stale { opacity: 0.45; }
  #picture svg { display: block; margin: auto; }
  #picture.fit svg { max-width: 100%; height: auto; }
  #picture:not(.stale) [data-span] { cursor: pointer; }
  #picture:not(.stale) .node:hover:not(:has(.node:hover)) > .box { stroke-width: 3.5; }
</style>
<header>
  <label><input type="checkbox" id="exact"> Every cell</label>
  <label><input type="checkbox" id="fit" checked> Fit</label>
  <span id="problem" role="status"></span>
</header>
<div id="picture" class="fit"></div>
<script src="${script.toString()}"></script>
</html>`;
}
