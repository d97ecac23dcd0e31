// Starting, restarting and stopping the language server.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Disposable, window, workspace } from "vscode";
import { LanguageClient, type RequestParam, type RequestType } from "vscode-languageclient/node";
import { command, report } from "./command";
import { findAlgalc, PATH_SETTING, unusable } from "./executable";

export class Server implements Disposable {
  /** Every start and stop waits for the one before, so that two servers never run at once. */
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly log = window.createOutputChannel("ALGAL Language Server", { log: true });
  private readonly subscriptions = Disposable.from(
    this.log,
    command("algal.restart", () => this.restart()),
    workspace.onDidGrantWorkspaceTrust(() => this.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PATH_SETTING)) await this.restart();
    }),
  );

  async restart(): Promise<void> {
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
    const client = await this.client;
    if (!client?.isRunning()) throw unusable("The ALGAL language server is not running.");
    return client.sendRequest(type, parameters);
  }

  dispose(): void {
    this.subscriptions.dispose();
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
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "algal" })),
        outputChannel: this.log,
      },
    );
    await client.start();
    return client;
  }
}
