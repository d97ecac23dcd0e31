// The VS Code client of `algalc lsp`. It knows nothing of the language: each file adds one feature, by
// asking the server or the command line.
import type { ExtensionContext } from "vscode";
import { registerBounds } from "./bounds";
import { registerDiagrams } from "./diagram";
import { Output } from "./output";
import { registerReceipts } from "./receipt";
import { Server } from "./server";
import { registerTests } from "./tests";

let server: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  server = new Server();
  const output = new Output();
  context.subscriptions.push(
    server,
    output,
    registerTests(output),
    registerBounds(output),
    registerDiagrams(server, context.extensionUri),
    registerReceipts(server, context.extensionUri),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
