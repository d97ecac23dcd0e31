// Starting and stopping code-server, on loopback and with the packed extension.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { EXTENSION, TOOLS } from "./repository";

const SETTINGS = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "explorer.compactFolders": false,
  "explorer.confirmDelete": false,
  "explorer.confirmDragAndDrop": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.enableTrash": false,
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export function startCodeServer(home: string, log: string, settings: object): ChildProcess {
  const bin = path.join(TOOLS, "code-server/bin");
  const data = path.join(home, "data");
  mkdirSync(path.join(data, "User"), { recursive: true });
  writeFileSync(path.join(data, "User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: [path.join(home, "bin"), bin, "/usr/bin", "/bin"].join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    // Keeps this PATH, instead of asking a login shell for one.
    VSCODE_CLI: "1",
  };
  const program = path.join(bin, "code-server");
  const folders = ["--user-data-dir", data, "--extensions-dir", path.join(home, "extensions")];
  const packed = process.env.ALGAL_VSIX ?? path.join(EXTENSION, "algal.vsix");
  execFileSync(program, [...folders, "--install-extension", packed], { env });
  const flags = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  const output = openSync(log, "w");
  // In a process group of its own, so that its children can be ended with it.
  const server = spawn(program, [...folders, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  // It asks for no password, so it must not outlive an interrupted test.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => void stop(server).finally(() => process.exit(1)));
  }
  return server;
}

export async function stop(server: ChildProcess): Promise<void> {
  if (server.pid === undefined || server.exitCode !== null || server.signalCode !== null) return;
  process.kill(-server.pid, "SIGKILL");
  await once(server, "exit");
}
