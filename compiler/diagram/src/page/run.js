// Questions about the run. The page joins this file, panels.js and main.js into one script.

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "null");
const events = data.run?.events ?? [];
const attempts = data.run?.attempts ?? [];

/** A path may be any word, such as `constructor`.
 * @template T @param {Record<string, T> | undefined} record @param {string} key @returns {T | undefined} */
function own(record, key) {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** @param {string} path @returns {string} */
function parentOf(path) {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** @param {string} scope @param {string} cell @returns {string} */
function pathIn(scope, cell) {
  return scope ? `${scope}/${cell}` : cell;
}

/** @param {string} path @param {string} outer @returns {boolean} */
function isWithin(path, outer) {
  return path === outer || path.startsWith(`${outer}/`);
}

/** The innermost child run, from `path` outwards, that this view draws by itself.
 * @param {string} path @param {ViewName} view @returns {string} */
function drawnScope(path, view) {
  const scope = own(data.scopes, path);
  const isDrawn = scope && !(view === "source" && scope.isPlumbing);
  return isDrawn || !path ? path : drawnScope(parentOf(path), view);
}

/** @param {Shown} shown @returns {Drawing} */
function drawingOf({ scope, view }) {
  return data.scopes[scope][view] ?? data.scopes[scope].exact;
}

/** Where the cell at `path` is best seen.
 * @param {string} path @param {ViewName} view @returns {Shown} */
function placeOf(path, view) {
  const scope = drawnScope(parentOf(path), view);
  const { nodes } = drawingOf({ scope, view });
  for (let outer = path; outer; outer = parentOf(outer)) {
    const step = nodes.find((node) => node.paths.includes(outer));
    if (step) return { view, scope, step };
  }
  return { view, scope };
}

/** The child runs that the cell at `path` started, in the order in which they ran.
 * @param {string} path @returns {string[]} */
function childRuns(path) {
  const isChild = (/** @type {string} */ scope) =>
    scope === path || (parentOf(scope) === path && !own(data.run?.cells, scope));
  return Object.keys(data.scopes)
    .filter(isChild)
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
}

/** Whether a child run is a round of the loop of an agent or an `ensure`.
 * @param {string} scope @returns {boolean} */
function isTurn(scope) {
  return /\/r\d+$/.test(scope) && Boolean(data.run?.turns.some(({ request }) => request === parentOf(scope)));
}

/** The turns of a request, or those that chose a tool.
 * @param {Step} step @returns {{ own: Turn[], choosing: Turn[] }} */
function turnsOf({ paths }) {
  const turns = data.run?.turns ?? [];
  return {
    own: turns.filter(({ request }) => paths.includes(request)),
    choosing: turns.filter(({ callPaths }) => callPaths.some((path) => paths.includes(path))),
  };
}

/** For each path, the first event at it or inside it. @type {Map<string, number>} */
const firstEvents = new Map();
events.forEach(({ path = "" }, index) => {
  for (let outer = path; outer && !firstEvents.has(outer); outer = parentOf(outer)) {
    firstEvents.set(outer, index);
  }
});

/** @param {Step} step @param {number} index @returns {boolean} */
function isReached(step, index) {
  return step.paths.some((path) => (firstEvents.get(path) ?? events.length - 1) <= index);
}

/** @param {number} index @returns {string} */
function describe(index) {
  const { kind, path } = events[index];
  const earlier = events.slice(0, index).filter((event) => event.kind === kind && event.path === path);
  const attempt = attempts.filter((made) => made.path === path)[earlier.length];
  const words = {
    "run.start": "the run starts",
    "run.end": `the run ends: ${data.run?.outcome}`,
    "cell.commit": "committed",
    "cell.skip": "skipped",
    "cell.fail": "failed",
    "cell.suspend": "suspended",
    effect: `asks ${attempt?.executor ?? "and gets no answer"}`,
  };
  const isCut = index === events.length - 1 && kind !== "run.end";
  return [path, own(words, kind) ?? kind, isCut && "(the receipt keeps no later events)"]
    .filter(Boolean)
    .join(" ");
}
