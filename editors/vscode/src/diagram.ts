// "Show Diagram": a picture beside the file that follows its edits, and leads back to its source.
import * as path from "node:path";
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { command, report, sourceFile } from "./command";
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
  let latest = 0;

  const draw = async (): Promise<void> => {
    const own = ++latest;
    const message: ToPreview = await server
      .request(DIAGRAM, { uri: file.toString(), exact })
      .catch((error: unknown) => ({ problem: error instanceof Error ? error.message : String(error) }));
    if (own === latest) await webview.postMessage(message);
  };
  // Any source file may be one of its imports.
  const follow = ({ languageId }: vscode.TextDocument): void => {
    if (languageId !== "algal") return;
    clearTimeout(timer);
    timer = setTimeout(() => void draw(), TYPING_PAUSE_MS);
  };
  const subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      follow(document);
    }),
    vscode.workspace.onDidCloseTextDocument(follow),
    webview.onDidReceiveMessage((message: FromPreview) => {
      if ("exact" in message) exact = message.exact;
      ("span" in message ? reveal(file, message.span) : draw()).catch(report);
    }),
  );
  panel.onDidDispose(() => {
    latest++;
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
  #picture [data-span] { cursor: pointer; }
  #picture .node:hover:not(:has(.node:hover)) > .box { stroke-width: 3.5; }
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
