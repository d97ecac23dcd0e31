// The script inside the diagram's panel.
export interface ToPreview {
  /** The last picture that the file gave. */
  svg?: string;
  edition: number;
  /** Why that picture does not fit the source. */
  problem?: string;
}
export type FromPreview = { exact: boolean } | { span: string; edition: number };

/** What the editor keeps for this page while it is hidden, and when the window is reloaded. */
export interface Saved {
  id: string;
  exact: boolean;
  /** With none, the picture fits the panel as far as its text stays readable. */
  zoom?: number | "fit";
  left: number;
  top: number;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPreview): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

/** The picture's text is 12 pixels high at full size. */
const READABLE = 0.85;
const ZOOM = { least: 0.1, most: 4, step: 1.25 };
const DARK_SYSTEM = "@media (prefers-color-scheme: dark)";
const DARK_EDITOR = ":is(.vscode-dark, .vscode-high-contrast:not(.vscode-high-contrast-light))";

const editor = acquireVsCodeApi();
const [picture, problem] = [element("picture", HTMLElement), element("problem", HTMLElement)];
const [exact, fit] = [element("exact", HTMLInputElement), element("fit", HTMLInputElement)];
const reset = element("reset", HTMLElement);
let saved = editor.getState() ?? { id: document.body.dataset.id ?? "", exact: false, left: 0, top: 0 };
let shown: ToPreview | undefined;

function element<T>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}.`);
  return found;
}

function save(change: Partial<Saved>): void {
  saved = { ...saved, ...change };
  editor.setState(saved);
}

function fullWidth(): number {
  return picture.querySelector("svg")?.viewBox.baseVal.width ?? 1;
}

function scale(): number {
  const fitting = Math.min(1, picture.clientWidth / fullWidth());
  return saved.zoom === "fit" ? fitting : (saved.zoom ?? Math.max(fitting, READABLE));
}

function draw(): void {
  exact.checked = saved.exact;
  fit.checked = saved.zoom === "fit";
  reset.textContent = `${String(Math.round(scale() * 100))}%`;
  picture.querySelector("svg")?.style.setProperty("width", `${String(scale() * fullWidth())}px`);
  picture.scrollTo(saved.left, saved.top);
}

/** Keeps the point at `x` and `y` of the panel where it is. */
function zoomBy(factor: number, x = picture.clientWidth / 2, y = picture.clientHeight / 2): void {
  const zoom = Math.min(Math.max(scale() * factor, ZOOM.least), ZOOM.most);
  const ratio = zoom / scale();
  save({ zoom, left: (picture.scrollLeft + x) * ratio - x, top: (picture.scrollTop + y) * ratio - y });
  draw();
}

function replacePicture(svg: string): void {
  // The server escapes all that a picture quotes, and this page runs no inline script.
  picture.innerHTML = svg;
  const style = picture.querySelector("style");
  if (style) style.textContent = style.textContent.replaceAll(DARK_SYSTEM, DARK_EDITOR);
  for (const node of Array.from(picture.querySelectorAll("[data-span]"))) node.setAttribute("tabindex", "0");
}

function choose({ target }: Event): void {
  const span = target instanceof Element && target.closest("[data-span]")?.getAttribute("data-span");
  if (span && shown && shown.problem === undefined) editor.postMessage({ span, edition: shown.edition });
}

addEventListener("message", ({ data }: MessageEvent<ToPreview>) => {
  if (data.svg !== undefined && data.svg !== shown?.svg) replacePicture(data.svg);
  shown = data;
  picture.classList.toggle("stale", data.problem !== undefined);
  problem.textContent = data.problem === undefined ? "" : `Not up to date: ${data.problem}`;
  draw();
});
addEventListener("resize", draw);
picture.addEventListener("click", choose);
picture.addEventListener("keydown", (event) => {
  if (event.key === "Enter") choose(event);
});
picture.addEventListener("scroll", () => {
  if (picture.clientWidth > 0) save({ left: picture.scrollLeft, top: picture.scrollTop });
});
picture.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(ZOOM.step ** (-event.deltaY / 100), event.clientX, event.clientY - picture.offsetTop);
});
for (const [id, factor] of Object.entries({ in: ZOOM.step, out: 1 / ZOOM.step })) {
  element(id, HTMLElement).addEventListener("click", () => {
    zoomBy(factor);
  });
}
reset.addEventListener("click", () => {
  save({ zoom: undefined });
  draw();
});
fit.addEventListener("change", () => {
  save({ zoom: fit.checked ? "fit" : undefined });
  draw();
});
exact.addEventListener("change", () => {
  save({ exact: exact.checked, left: 0, top: 0 });
  editor.postMessage({ exact: saved.exact });
});
save({});
draw();
editor.postMessage({ exact: saved.exact });
