// "Show Diagram": which file each diagram is of, through renames and from one window to the next.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { command, sourceFile } from "./command";
import { moved } from "./moves";
import { Picture } from "./picture";
import type { Saved } from "./preview";
import type { Server } from "./server";

const VIEW_TYPE = "algal.diagram";
/** The file of each diagram, by its id. A hidden page does not run, so it could not save a new name itself. */
const FILES = "diagrams";

export function registerDiagrams(server: Server, context: vscode.ExtensionContext): vscode.Disposable {
  const pictures = new Map<string, Picture>();
  const files = new Map(context.workspaceState.get<[string, string][]>(FILES));
  const remember = () => void context.workspaceState.update(FILES, [...files]);
  const attach = (panel: vscode.WebviewPanel, id: string, file: string): void => {
    const picture = new Picture(server, panel, { extension: context.extensionUri, id, file });
    pictures.set(id, picture);
    panel.onDidDispose(() => {
      picture.dispose();
      pictures.delete(id);
      files.delete(id);
      remember();
    });
  };
  return vscode.Disposable.from(
    command("algal.showDiagram", (named?: string | vscode.Uri) => {
      const file = sourceFile(named).toString();
      const open = [...pictures].find(([id]) => files.get(id) === file)?.[1];
      if (open) {
        open.panel.reveal(undefined, true);
        return;
      }
      const id = randomUUID();
      files.set(id, file);
      remember();
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      attach(vscode.window.createWebviewPanel(VIEW_TYPE, "Diagram", beside), id, file);
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel, saved?: Saved) {
        const file = saved && files.get(saved.id);
        if (file) attach(panel, saved.id, file);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
    vscode.workspace.onDidRenameFiles((event) => {
      for (const [id, before] of files) {
        const file = moved(before, event);
        if (file === before) continue;
        files.set(id, file);
        remember();
        pictures.get(id)?.moveTo(file);
      }
    }),
  );
}
