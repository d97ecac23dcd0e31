// One start of VS Code, and steps in it that each build on the one before.
import { rmSync } from "node:fs";
import * as path from "node:path";
import { home, project } from "./folder";
import { TOOLS } from "./repository";
import { Workbench } from "./workbench";

const SCREENSHOTS = path.join(TOOLS, "screenshots");

export type Steps = Record<string, (code: Workbench) => Promise<void>>;

/** `prepare` writes the `project`. All of `home` is removed afterwards. */
export async function visit(prepare: () => void, steps: Steps, settings: object = {}): Promise<void> {
  let code: Workbench | undefined;
  try {
    prepare();
    code = await Workbench.open(home, project, settings);
    for (const [name, step] of Object.entries(steps)) {
      try {
        await step(code);
      } catch (cause) {
        await screenshot(code, "failure");
        throw new Error(`failed: ${name} (see ${SCREENSHOTS}/failure.png)`, { cause });
      }
      console.log(`ok  ${name}`);
    }
  } finally {
    await code?.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
}

export async function screenshot(code: Workbench, name: string): Promise<void> {
  await code.page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`), animations: "disabled" });
}
