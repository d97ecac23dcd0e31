// The VS Code client of `algalc lsp`. It knows nothing of the language: each file adds one feature, by
// asking the server or the command line.
import { type ExtensionContext, workspace } from "vscode";
import { registerBounds } from "./bounds";
import { registerDiagrams } from "./diagram";
import { registerMoves } from "./moves";
import { Output } from "./output";
import { registerReceipts } from "./receipt";
import { Server } from "./server";
import { registerTests } from "./tests";

let server: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  server = new Server();
  const output = new Output(server);
  context.subscriptions.push(
    server,
    output,
    registerTests(output),
    registerBounds(output),
    registerMoves(server),
    registerDiagrams(server, context),
    registerReceipts(server, context.extensionUri),
  );
  await server.wakeFor(workspace.textDocuments);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
