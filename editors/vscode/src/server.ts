// Starting, restarting and stopping the language server.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import {
  Disposable,
  type FileRenameEvent,
  type TextDocument,
  window,
  workspace,
  type WorkspaceEdit,
} from "vscode";
import {
  ErrorCodes,
  LanguageClient,
  type RequestParam,
  type RequestType,
  ResponseError,
  WillRenameFilesRequest,
} from "vscode-languageclient/node";
import { isSource, command, report } from "./command";
import { findAlgalc, PATH_SETTING, unusable } from "./executable";

export class Server implements Disposable {
  /** The extension is active in every window, to see files move, but a window with no ALGAL in it needs no server. */
  isWanted = false;
  /** Every start and stop waits for the one before, so that two servers never run at once. */
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly log = window.createOutputChannel("ALGAL Language Server", { log: true });
  private readonly subscriptions = Disposable.from(
    this.log,
    command("algal.restart", () => this.restart()),
    workspace.onDidOpenTextDocument((document) => this.wakeFor([document])),
    workspace.onDidGrantWorkspaceTrust(async () => {
      if (this.isWanted) await this.restart();
    }),
    workspace.onDidChangeConfiguration(async (change) => {
      if (this.isWanted && change.affectsConfiguration(PATH_SETTING)) await this.restart();
    }),
  );

  async wake(): Promise<void> {
    await (this.isWanted ? this.client : this.restart());
  }

  async wakeFor(documents: readonly TextDocument[]): Promise<void> {
    if (documents.some((document) => isSource(document) || isApplication(document))) await this.wake();
  }

  async restart(): Promise<void> {
    this.isWanted = true;
    this.client = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => {
        report(error);
        return undefined;
      });
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn("The server did not stop cleanly.", error);
    });
  }

  async request<P, R>(type: RequestType<P, R, void>, parameters: RequestParam<P>): Promise<R> {
    const client = await this.running();
    return client.sendRequest(type, parameters).catch((error: unknown) => {
      const isUnknown = error instanceof ResponseError && error.code === ErrorCodes.MethodNotFound;
      throw isUnknown ? unusable("algalc is older than this extension. Update it, and try again.") : error;
    });
  }

  /** The edits that keep imports true through these moves. */
  async willRename(moves: FileRenameEvent["files"]): Promise<WorkspaceEdit | undefined> {
    const client = await this.running();
    const files = moves.map(({ oldUri, newUri }) => ({
      oldUri: oldUri.toString(),
      newUri: newUri.toString(),
    }));
    const edit = await client.sendRequest(WillRenameFilesRequest.type, { files });
    return client.protocol2CodeConverter.asWorkspaceEdit(edit);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async running(): Promise<LanguageClient> {
    await this.wake();
    const client = await this.client;
    if (!client?.isRunning()) throw unusable("The ALGAL language server is not running.");
    return client;
  }

  private async start(): Promise<LanguageClient> {
    const algalc = await findAlgalc();
    // With the wrong program, the client would retry five times and then speak only of a closed connection.
    await promisify(execFile)(algalc, ["lsp", "--help"], { timeout: 60_000 }).catch((error: unknown) => {
      this.log.error(String(error));
      throw unusable(`${algalc} does not run the ALGAL language server. Update it, or set ${PATH_SETTING}.`);
    });
    const client = new LanguageClient(
      "algal",
      "ALGAL",
      { command: algalc, args: ["lsp"] },
      {
        documentSelector: [
          { scheme: "file", language: "algal" },
          { scheme: "untitled", language: "algal" },
          // The server knows rules by their file's name.
          { scheme: "file", language: "algal-datalog", pattern: "**/*.dl" },
          // It gets diagnostics, and nothing else.
          { scheme: "file", pattern: "**/application.toml" },
        ],
        outputChannel: this.log,
        // `willRename` asks instead, since the client would miss the move that starts it.
        middleware: { workspace: { willRenameFiles: () => Promise.resolve(null) } },
      },
    );
    await client.start();
    return client;
  }
}

/** Other tools have files of this name too. */
function isApplication(document: TextDocument): boolean {
  return document.uri.path.endsWith("/application.toml") && document.getText().includes(".algal");
}
