// The script inside the diagram's panel.
export type ToPreview = { svg: string; edition: number } | { problem: string };
export type FromPreview = { exact: boolean } | { span: string; edition: number };

declare function acquireVsCodeApi(): { postMessage(message: FromPreview): void };

const editor = acquireVsCodeApi();
const [picture, problem] = ["#picture", "#problem"].map((id) => document.querySelector(id));
const [exact, fit] = ["#exact", "#fit"].map((id) => document.querySelector<HTMLInputElement>(id));
/** That of the picture, while it fits the source. */
let edition: number | undefined;
const ask = (): void => {
  editor.postMessage({ exact: exact?.checked ?? false });
};

addEventListener("message", ({ data }: MessageEvent<ToPreview>) => {
  if (!picture || !problem) return;
  // While the file has errors, its last picture stays.
  picture.classList.toggle("stale", "problem" in data);
  problem.textContent = "problem" in data ? `Not up to date: ${data.problem}` : "";
  edition = "svg" in data ? data.edition : undefined;
  // The server escapes all that a picture quotes, and this page runs no inline script.
  if ("svg" in data) picture.innerHTML = data.svg;
});
picture?.addEventListener("click", ({ target }) => {
  const span = target instanceof Element && target.closest("[data-span]")?.getAttribute("data-span");
  if (span && edition !== undefined) editor.postMessage({ span, edition });
});
fit?.addEventListener("change", () => picture?.classList.toggle("fit", fit.checked));
exact?.addEventListener("change", ask);
ask();
