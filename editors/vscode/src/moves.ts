// Moving and deleting files, which can break imports before any source has been open to start the server.
import * as vscode from "vscode";
import { report } from "./command";
import type { Server } from "./server";

export function registerMoves(server: Server): vscode.Disposable {
  const rewrite = async ({ files }: vscode.FileWillRenameEvent): Promise<vscode.WorkspaceEdit | undefined> =>
    (await anyConcernsAlgal(files.map(({ oldUri }) => oldUri))) ? server.willRename(files) : undefined;
  // Once it runs, the client tells it of the deletion.
  const wake = async ({ files }: vscode.FileWillDeleteEvent): Promise<void> => {
    if (!server.isWanted && (await anyConcernsAlgal(files))) await server.wake();
  };
  return vscode.Disposable.from(
    vscode.workspace.onWillRenameFiles((event) => {
      event.waitUntil(
        rewrite(event).catch((error: unknown) => {
          report(error, "Imports were not updated.");
        }),
      );
    }),
    vscode.workspace.onWillDeleteFiles((event) => {
      event.waitUntil(wake(event));
    }),
  );
}

/** Where the file `uri` is now that these files or folders have moved. */
export function moved(uri: string, { files }: vscode.FileRenameEvent): string {
  const file = vscode.Uri.parse(uri).toString();
  const move = files.find(({ oldUri }) => `${file}/`.startsWith(`${oldUri.toString()}/`));
  return move ? move.newUri.toString() + file.slice(move.oldUri.toString().length) : uri;
}

async function anyConcernsAlgal(uris: readonly vscode.Uri[]): Promise<boolean> {
  for (const uri of uris.filter(({ scheme }) => scheme === "file")) {
    if (/(\.algal|\.dl|\/algal\.toml)$/.test(uri.path)) return true;
    const { type } = await vscode.workspace.fs.stat(uri);
    const inside = new vscode.RelativePattern(uri, "**/{*.algal,*.dl,algal.toml}");
    if (
      type === vscode.FileType.Directory &&
      (await vscode.workspace.findFiles(inside, null, 1)).length > 0
    ) {
      return true;
    }
  }
  return false;
}
