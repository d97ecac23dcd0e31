// Questions about the run. The page joins the scripts of this folder into one, in the order of mod.rs.

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "null");
const events = data.run?.events ?? [];
const turns = data.run?.turns ?? [];

/** Puts `i2` before `i10`. */
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** A path may be any word, such as `constructor`.
 * @template T @param {Record<string, T> | undefined} record @param {string} key @returns {T | undefined} */
function own(record, key) {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** @param {string} path @returns {string} */
function parentOf(path) {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** @param {string} path @returns {string} */
function idOf(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {string} scope @param {string} cell @returns {string} */
function pathIn(scope, cell) {
  return scope ? `${scope}/${cell}` : cell;
}

/** @param {string} path @param {string} outer @returns {boolean} */
function isWithin(path, outer) {
  return path === outer || path.startsWith(`${outer}/`);
}

/** @param {string} path @returns {CellRecord | undefined} */
function recordAt(path) {
  return own(data.run?.cells, path);
}

/** @param {string} path @returns {Attempt[]} */
function attemptsAt(path) {
  return own(data.run?.attempts, path) ?? [];
}

/** The child runs that the cell at `path` started, in the order in which they ran.
 * @param {string} path @returns {string[]} */
function childRuns(path) {
  const isChild = (/** @type {string} */ scope) =>
    scope === path || (parentOf(scope) === path && !recordAt(scope));
  return Object.keys(data.scopes).filter(isChild).sort(inOrder);
}

/** Whether a child run is a round of the loop of an agent or an `ensure`.
 * @param {string} scope @returns {boolean} */
function isTurn(scope) {
  return /\/r\d+$/.test(scope) && turns.some(({ request }) => request === parentOf(scope));
}

/** The turns of a request, or those that chose a tool.
 * @param {Step} step @returns {Turn[]} */
function turnsOf({ paths }) {
  return turns.filter(({ request, callPaths }) =>
    [request, ...callPaths].some((path) => paths.includes(path)),
  );
}

/** The turn of `step` in which an event happened.
 * @param {Step} step @param {number} index @returns {Turn | undefined} */
function turnAt(step, index) {
  const { path = "" } = events[index] ?? {};
  return turnsOf(step).find(
    ({ asker, request }) =>
      path === asker || (isWithin(parentOf(asker), request) && isWithin(path, parentOf(asker))),
  );
}

/** Which of its cell's attempts an event is, from 0, or -1.
 * @param {number} index @returns {number} */
function attemptAt(index) {
  const { kind, path } = events[index] ?? {};
  if (kind !== "effect") return -1;
  return events.slice(0, index).filter((event) => event.kind === kind && event.path === path).length;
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

/** The event that settled how a step ended. If the log has none, the last of all.
 * @param {Step} step @returns {number} */
function decidingEvent({ paths, status }) {
  const kinds = {
    committed: "cell.commit",
    skipped: "cell.skip",
    failed: "cell.fail",
    suspended: "cell.suspend",
  };
  const [kind, cells] = [own(kinds, status ?? ""), new Set(paths)];
  const index = events.findLastIndex((event) => event.kind === kind && cells.has(event.path ?? ""));
  return index < 0 ? events.length - 1 : index;
}

/** The innermost event that stopped the run, or else its last. @returns {number} */
function endingEvent() {
  const last = events.length - 1;
  if (data.run?.outcome === "complete") return last;
  const isStop = (/** @type {RunEvent} */ { kind }) => /fail|suspend|end/.test(kind);
  const cause = events.findLastIndex(
    (event) => isStop(event) && event.path && event.path === data.run?.ending?.path,
  );
  return cause < 0 ? Math.min(events.findLastIndex((event) => !isStop(event)) + 1, last) : cause;
}
