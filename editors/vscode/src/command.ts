// What the commands share: telling people of a failure, and finding the file to act on.
import { commands, type Disposable, type TextDocument, Uri, window, workspace } from "vscode";

/** An error with buttons: each title maps to a command and its arguments. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly remedies: Record<string, [string, ...unknown[]]>,
  ) {
    super(message);
  }
}

export function report(error: unknown, consequence?: string): void {
  const remedies = error instanceof Problem ? error.remedies : {};
  // A notification makes a link of `[text](command:…)`, and messages quote users' files.
  const cause = (error instanceof Error ? error.message : String(error)).replaceAll("](", "] (");
  const message = consequence ? `${consequence} ${cause}` : cause;
  void window.showErrorMessage(message, ...Object.keys(remedies)).then((title) => {
    const remedy = title && remedies[title];
    return remedy && commands.executeCommand(...remedy);
  });
}

export function command(name: string, run: (...values: never[]) => Promise<void> | void): Disposable {
  return commands.registerCommand(name, async (...values: never[]) => {
    try {
      await run(...values);
    } catch (error) {
      report(error);
    }
  });
}

/** Text for a lens or the status bar, which have one line and draw `$(name)` as an icon. */
export function label(text: string): string {
  const [first = ""] = text.split("\n", 1);
  return (first.length > 120 ? `${first.slice(0, 119)}…` : first).replaceAll("$(", "\\$(");
}

/** Whether it is a program, or rules that one may import. */
export function isSource({ languageId }: TextDocument): boolean {
  return languageId === "algal" || languageId === "algal-datalog";
}

/** The file that a lens or a menu names, else the one being edited. */
export function sourceFile(named: string | Uri | undefined): Uri {
  if (named) return typeof named === "string" ? Uri.parse(named) : named;
  const document = window.activeTextEditor?.document;
  if (document?.languageId !== "algal") throw new Error("Open an ALGAL file first.");
  return document.uri;
}

/** The command line reads from disk, and any edited source may be an import. */
export async function saveSources(): Promise<void> {
  for (const document of workspace.textDocuments) {
    if (isSource(document)) await saveIfEdited(document);
  }
}

export async function saveIfEdited(document: TextDocument): Promise<void> {
  if (!document.isDirty || document.isUntitled) return;
  if (!(await document.save())) throw new Error(`Could not save ${document.fileName}.`);
}
