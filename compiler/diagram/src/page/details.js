// The details of the step on show.

/** @param {Frame} frame @returns {HTMLElement[]} */
function detailsOf(frame) {
  const { step, scope, view } = frame.shown;
  if (!step) {
    const hint = data.run
      ? "Choose a node, or step through the run with the buttons or the arrow keys."
      : "Choose a node.";
    return [make("p", "muted", hint)];
  }
  const place = step.span && `${data.scopes[scope].file}:${step.span.start.line}`;
  const heading = [
    make("h2", "", step.name),
    make("p", "muted", [step.head !== step.name && step.head, step.bound, place].filter(Boolean).join(" · ")),
    make("p", `status ${step.status}`, step.summary ?? (data.run ? "not reached" : "")),
  ];
  const runs = [...new Set(step.paths.map(parentOf))];
  const asked = titled("Question", (step.questions ?? []).map(questionBox));
  const written = asked.length ? [] : step.details.map((detail) => make("pre", "", detail));
  const listed = view === "source" ? turnsOf(step).map((turn) => turnBox(turn, step, frame)) : [];
  // The source view draws no turn by itself, so a tool lists those that chose it.
  if (view === "source" && runs.some(isTurn)) {
    return [...heading, ...written, ...asked, ...titled("Turns", listed)];
  }
  if (runs.length !== 1) {
    return [...heading, ...failuresOf(step), ...titled("Runs", runsOf(step, frame)), ...written, ...asked];
  }
  const main = pathIn(runs[0], step.mainCell);
  const inside = childRuns(main).filter((child) => drawnScope(child, view) === child);
  return [
    ...heading,
    ...failuresOf(step, step.kind === "try" ? recordAt(main) : undefined),
    ...titled(
      "Inside",
      inside.map((child) => childLink(child, frame)),
    ),
    ...asked,
    ...titled(step.kind === "agent" ? "Turns" : "Attempts", listed),
    ...(listed.length || inside.length ? [] : answersOf(step, main, frame)),
    ...titled("Inputs", inputsOf(step, runs[0])),
    ...titled("Outputs", step.status === "committed" ? outputsOf(step, main) : []),
  ];
}

/** A `try` may have handled one failure, and then met another.
 * @param {Step} step @param {CellRecord} [body] @returns {HTMLElement[]} */
function failuresOf({ code, cause }, body) {
  const handled = body?.failure && body.cause && !cause?.endsWith(body.cause);
  return [
    ...titled("Failure", code ? [valueBox(code, cause)] : []),
    ...titled("Handled", handled ? [valueBox(body.failure?.code ?? "", body.cause)] : []),
  ];
}

/** @param {string} text @param {string | undefined} standing @param {() => void} act @returns {HTMLElement} */
function markedLink(text, standing, act) {
  const link = button(text, act);
  if (markOf(standing)) link.append(" ", make("b", standing ?? "", markOf(standing)));
  return link;
}

/** @param {string} scope @param {Frame} frame @returns {HTMLElement} */
function childLink(scope, { state, go }) {
  return markedLink(titleOf(scope, state.view), data.scopes[scope].standing, () =>
    go(entering(state, scope)),
  );
}

/** A link to each run of a step that is inside a loop.
 * @param {Step} step @param {Frame} frame @returns {HTMLElement[]} */
function runsOf(step, { state, shown, go }) {
  const ran = step.paths.filter((path) => recordAt(path)?.status !== "skipped");
  const places = [...new Map(ran.map((path) => [parentOf(path), path])).values()]
    .sort(inOrder)
    .map((path) => placeOf(path, shown.view));
  return places.map((place) =>
    markedLink(wayTo(place.scope, shown), place.step?.status, () => go(picking(state, place))),
  );
}

/** @param {Question} question @returns {HTMLElement} */
function questionBox({ text, choices }) {
  const items = choices.map(({ label, meaning }) =>
    make("li", "", make("code", "", label), meaning ? `: ${meaning}` : ""),
  );
  return make("div", "question", make("pre", "text", text), make("ul", "", ...items));
}

/** The tooltip has the port, under which the receipt keeps the value.
 * @param {{ name: string, port: string }} named @param {unknown} value @returns {HTMLElement} */
function portBox({ name, port }, value) {
  return Object.assign(valueBox(name, value), { title: `port ${port}` });
}

/** @param {Step} step @param {string} scope @returns {HTMLElement[]} */
function inputsOf({ mainCell, innerCell }, scope) {
  const [inner, taker] = innerCell ? [pathIn(scope, mainCell), innerCell] : [scope, mainCell];
  const inputs = own(own(data.scopes, inner)?.ports, taker)?.inputs ?? [];
  return inputs.map(({ name, path, port, isFailure }) =>
    valueBox(name, isFailure ? recordAt(path)?.failure : own(recordAt(path)?.outputs, port)),
  );
}

/** @param {Step} step @param {string} main @returns {HTMLElement[]} */
function outputsOf(step, main) {
  const last = step.paths[step.paths.length - 1];
  const outputs = own(own(data.scopes, parentOf(last))?.ports, idOf(last))?.outputs ?? [];
  const isParameter = step.kind === "parameter";
  // Parameters share their main cell. One with a default has its value from a later cell.
  return outputs
    .filter(({ port }) => !isParameter || last !== main || step.id.endsWith(`.${port}`))
    .map(({ name, port }) =>
      portBox({ name: isParameter ? step.name : name, port }, own(recordAt(last)?.outputs, port)),
    );
}

/** @param {string} title @param {boolean} isCurrent @param {HTMLElement[]} parts @returns {HTMLElement} */
function entry(title, isCurrent, parts) {
  const section = make("section", "turn", make("b", "", title), ...parts);
  if (isCurrent) section.setAttribute("aria-current", "step");
  return section;
}

/** @param {Turn} turn @param {Step} step @param {Frame} frame @returns {HTMLElement} */
function turnBox(turn, step, frame) {
  const { name, verdict, values, callPaths, asker, request } = turn;
  const programs = callPaths.map((path) => pathIn(path, "call")).filter((path) => own(data.scopes, path));
  const way = wayTo(drawnScope(parentOf(request), "source"), frame.shown);
  return entry(`${way && `${way} › `}${name}: ${verdict}`, turnAt(step, frame.state.at) === turn, [
    ...attemptsAt(asker).map((attempt) => make("p", "author", authorOf(attempt))),
    ...values.map(({ name, value }) => valueBox(name, value)),
    ...programs.map((scope) => childLink(scope, frame)),
  ]);
}

/** What was asked at `main`, or in child runs of it that cannot be entered.
 * @param {Step} step @param {string} main @param {Frame} frame @returns {HTMLElement[]} */
function answersOf(step, main, { state, shown }) {
  const askers = Object.keys(data.run?.attempts ?? {}).filter((path) => isWithin(path, main));
  const firstEvent = (/** @type {string} */ path) => firstEvents.get(path) ?? events.length;
  askers.sort((a, b) => firstEvent(a) - firstEvent(b) || inOrder(a, b));
  const count = askers.flatMap(attemptsAt).length;
  const entries = askers.flatMap((path) => {
    const asker = data.scopes[""].source ? placeOf(path, shown.view).step : undefined;
    const who = path === main || asker === step ? "" : `${asker?.name ?? path.slice(main.length + 1)}, `;
    const questions = (own(data.run?.innerQuestions, path) ?? []).map(questionBox);
    return attemptsAt(path).map((attempt, index) => {
      const isCurrent = events[state.at]?.path === path && attemptAt(state.at) === index;
      const isSaid = count === 1 && attempt.reason === step.cause;
      return entry(`${who}attempt ${index + 1}: ${attempt.verdict}`, isCurrent && count > 1, [
        make("p", "author", authorOf(attempt)),
        ...(index === 0 ? questions : []),
        ...("output" in attempt ? [valueBox("answer", attempt.output)] : []),
        ...(attempt.reason && !isSaid ? [valueBox("why", attempt.reason)] : []),
      ]);
    });
  });
  return titled("Attempts", entries);
}
