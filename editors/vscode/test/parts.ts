// What the extension adds to the window.
import assert from "node:assert/strict";
import { ATTEMPT, eventually, type Workbench } from "./workbench";

export function lens(code: Workbench, text: string | RegExp) {
  return code.editor.locator(".codelens-decoration a", { hasText: text }).filter({ visible: true });
}

export function output(code: Workbench) {
  return code.page.locator('.monaco-editor[data-uri^="algal-output:"] .view-lines');
}

export function preview(code: Workbench) {
  return code.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
}

/** Clicks the topmost such lens, until it answers: one that is being redrawn drops the click. */
export async function clickLens(code: Workbench, text: string, prints: RegExp): Promise<void> {
  await eventually(async () => {
    const tops = await lens(code, text).evaluateAll((all) =>
      all.map((one) => one.getBoundingClientRect().top),
    );
    await lens(code, text)
      .nth(tops.indexOf(Math.min(...tops)))
      .click(ATTEMPT);
    await output(code).filter({ hasText: prints }).waitFor(ATTEMPT);
  });
}

/** Applies the first quick fix at a place, once its title has this text. */
export async function quickFix(
  code: Workbench,
  [line, column]: [number, number],
  hasText: string,
  whileOffered?: () => Promise<void>,
): Promise<void> {
  await code.goTo(line, column);
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("Control+.");
    await code.page.locator(".action-widget .focused", { hasText }).waitFor(ATTEMPT);
  });
  await whileOffered?.();
  await code.page.keyboard.press("Enter");
}

export async function marked(code: Workbench, icons: string[]): Promise<void> {
  await eventually(async () => {
    assert.deepEqual(await gutterIcons(code), icons);
  });
}

/** A receipt's marks in the margin, each as its line and its status. */
export function gutterIcons(code: Workbench): Promise<string[]> {
  return code.editor.evaluate((editor) => {
    const numbers = Array.from(editor.querySelectorAll(".line-numbers"));
    const marks = Array.from(editor.querySelectorAll(".glyph-margin-widgets > *")).flatMap((icon) => {
      const status = /[a-z]+(?=\.svg)/.exec(getComputedStyle(icon).backgroundImage)?.[0];
      const { top } = icon.getBoundingClientRect();
      const line = numbers.find((number) => Math.abs(number.getBoundingClientRect().top - top) < 2);
      return status ? [`${line?.textContent ?? "?"} ${status}`] : [];
    });
    return marks.sort();
  });
}
