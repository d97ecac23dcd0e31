// Names for places and events.

/** A child run's title, less what the title of the run around it has said.
 * @param {string} scope @param {ViewName} view @returns {string} */
function titleOf(scope, view) {
  const [{ title }, outer] = [data.scopes[scope], drawnScope(parentOf(scope), view)];
  const said = `${data.scopes[outer].title.replace(/, \w+ \d+$/, "")} › `;
  return outer && title.startsWith(said) ? title.slice(said.length) : title;
}

/** The way to `scope` from the child run on show, such as "rows, item 2 › loop, round 1".
 * @param {string} scope @param {Shown} from @returns {string} */
function wayTo(scope, from) {
  const known = trailOf(from);
  const rest = trailOf({ scope, view: from.view }).filter((path) => !known.includes(path));
  return rest.map((path) => titleOf(path, from.view)).join(" › ");
}

/** @param {string | undefined} standing @returns {string} */
function markOf(standing) {
  const marks = { failed: "✕ failed", suspended: "‖ waiting", handled: "! handled a failure" };
  return own(marks, standing ?? "") ?? "";
}

/** Who answered, and at what cost. @param {Attempt} attempt @returns {string} */
function authorOf({ executor, model, tokensIn, tokensOut, cost, cached }) {
  const count = (/** @type {number | undefined} */ tokens) => tokens?.toLocaleString("en") ?? "?";
  const tokens =
    (tokensIn ?? tokensOut) !== undefined && `${count(tokensIn)} tokens in, ${count(tokensOut)} out`;
  return [executor, model, tokens, cost, cached && "cached"].filter(Boolean).join(" · ");
}

/** @param {State} state @returns {string} */
function describe({ at, view }) {
  const { kind, path } = events[at];
  const isCut = at === events.length - 1 && kind !== "run.end";
  const whole = { "run.start": "the run starts", "run.end": `the run ends: ${data.run?.outcome}` };
  const text = path ? describeCell(path, at, view) : (own(whole, kind) ?? kind);
  return isCut ? `${text} (the receipt keeps no later events)` : text;
}

/** @param {string} path @param {number} at @param {ViewName} view @returns {string} */
function describeCell(path, at, view) {
  const { kind } = events[at];
  const { scope, step } = placeOf(path, view);
  const [made, number] = [attemptsAt(path), attemptAt(at)];
  const turn = step && view === "source" ? turnAt(step, at) : undefined;
  const name = step && data.scopes[scope].source ? step.name : path;
  const which = turn?.name ?? (number >= 0 && made.length > 1 && `attempt ${number + 1}`);
  const deeds = {
    "cell.commit": "committed",
    "cell.skip": "skipped",
    "cell.fail": turn && step?.paths.includes(turn.request) ? turn.verdict : "failed",
    "cell.suspend": "suspended",
    effect: `asks ${made[number]?.model ?? made[number]?.executor ?? "and gets no answer"}`,
  };
  const subject = [wayTo(scope, { scope: "", view }), name].filter(Boolean).join(" › ");
  return `${subject}${which ? `, ${which}:` : ""} ${own(deeds, kind) ?? kind}`;
}
