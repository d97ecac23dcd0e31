// What a state shows, and the states that a reader can go to from it. Nothing here touches the page.

/** The innermost child run, from `path` outwards, that this view draws by itself.
 * @param {string} path @param {ViewName} view @returns {string} */
function drawnScope(path, view) {
  const scope = own(data.scopes, path);
  const isDrawn = scope && !(view === "source" && scope.isPlumbing);
  return isDrawn || !path ? path : drawnScope(parentOf(path), view);
}

/** The child runs that are drawn on the way from the whole program to this one.
 * @param {Shown} shown @returns {string[]} */
function trailOf({ scope, view }) {
  return scope ? [...trailOf({ scope: drawnScope(parentOf(scope), view), view }), scope] : [""];
}

/** @param {Shown} shown @returns {Drawing} */
function drawingOf({ scope, view }) {
  return data.scopes[scope][view] ?? data.scopes[scope].exact;
}

/** @param {Shown} shown @param {string | null | undefined} id @returns {Step | undefined} */
function stepOf(shown, id) {
  return drawingOf(shown).nodes.find((node) => node.id === id);
}

/** Where the cell at `path` is best seen.
 * @param {string} path @param {ViewName} view @param {string} scope @returns {Shown} */
function placeOf(path, view, scope = drawnScope(parentOf(path), view)) {
  const { nodes } = drawingOf({ scope, view });
  for (let outer = path; outer; outer = parentOf(outer)) {
    const step = nodes.find((node) => node.paths.includes(outer));
    if (step) return { view, scope, step };
  }
  return { view, scope };
}

/** What the reader picked, in whichever view, or else the step of the current event.
 * @param {State} state @returns {Shown} */
function shownOf({ at, view, pick }) {
  const path = events[at]?.path ?? "";
  if (!pick) return placeOf(path, view);
  const here = { view, scope: drawnScope(pick.scope, view) };
  if (!pick.step) return here;
  const step = here.scope === pick.scope ? stepOf(here, pick.step) : undefined;
  if (step) return { ...here, step };
  const picked = stepOf({ view: view === "exact" ? "source" : "exact", scope: pick.scope }, pick.step);
  if (picked?.paths.includes(path)) return placeOf(path, view);
  if (here.scope !== pick.scope) return placeOf(pathIn(pick.scope, pick.step), view);
  const cell = pick.step.includes("/") ? pick.step.split("/")[0] : (picked?.mainCell ?? "");
  return {
    ...here,
    step: drawingOf(here).nodes.find(({ id, cells }) => !id.includes("/") && cells.includes(cell)),
  };
}

/** Where the run ended, which for one that stopped is the cause. A full log may have no event there.
 * @param {ViewName} view @returns {State} */
function ending(view) {
  const at = endingEvent();
  if (!events[at]?.path || events.at(-1)?.kind === "run.end") return { at, view };
  const { scope, step } = placeOf(data.run?.ending?.path ?? "", view);
  return { at, view, pick: { scope, step: step?.id } };
}

/** @returns {State} */
function opening() {
  return { ...ending(data.view), ...(data.focus && { pick: { scope: data.focus } }) };
}

/** Picking a step moves the position to it, unless it is there already.
 * @param {State} state @param {Shown} place @returns {State} */
function picking({ at, view }, { scope, step }) {
  const isThere = !step || placeOf(events[at]?.path ?? "", view).step === step;
  return { at: isThere ? at : decidingEvent(step), view, pick: { scope, step: step?.id } };
}

/** A child run is entered where it ended: at its result, or at what stopped it.
 * @param {State} state @param {string} scope @returns {State} */
function entering({ view }, scope) {
  const at = events.findLastIndex(({ path }) => path?.startsWith(`${scope}/`));
  return at < 0 ? { at: events.length - 1, view, pick: { scope } } : { at, view };
}

/** The source view passes over the cells that the compiler added, and the tools that a turn did not choose.
 * @param {number} index @param {ViewName} view @returns {boolean} */
function isPassedOver(index, view) {
  const { kind, path } = events[index];
  if (view === "exact" || !path || kind === "effect" || index === events.length - 1) return false;
  const { step } = placeOf(path, view);
  if (kind === "cell.fail" || kind === "cell.suspend") {
    const before = events[index - 1];
    return before?.kind === kind && placeOf(before.path ?? "", view).step === step;
  }
  const endsStep = step?.paths.includes(path) && step.cells.at(-1) === idOf(path);
  return !endsStep || (kind === "cell.skip" && isTurn(parentOf(path)));
}

/** @param {State} state @param {1 | -1} way @returns {State} */
function stepping({ at, view }, way) {
  let next = at + way;
  while (events[next] && isPassedOver(next, view)) next += way;
  return { at: events[next] ? next : at, view };
}
