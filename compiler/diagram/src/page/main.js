// Keeps the state, from which all is drawn, and answers clicks and keys.

let state = stateOf(location.hash);

/** @param {State} next */
function show(next) {
  state = next;
  draw({ state, shown: shownOf(state), go });
}

/** @param {State} next @param {Move} move */
function go(next, move = "jump") {
  show(next);
  remember(state, move);
}

/** @param {Event} event @returns {Step | undefined} */
function stepUnder({ target }) {
  const node = target instanceof Element ? target.closest("[data-node]") : null;
  return stepOf(shownOf(state), node?.getAttribute("data-node"));
}

/** @param {Step | undefined} step */
function choose(step) {
  if (step) go(picking(state, { ...shownOf(state), step }));
}

/** Enter or Space chooses a node. Enter on the chosen one goes on to its details.
 * @param {KeyboardEvent} event */
function chooseByKey(event) {
  const step = stepUnder(event);
  if (!step || (event.key !== "Enter" && event.key !== " ")) return;
  event.preventDefault();
  if (event.key === "Enter" && step === shownOf(state).step) part("details").focus();
  else choose(step);
}

/** Chooses the smallest step that is written on the clicked line. @param {Event} event */
function chooseLine({ target }) {
  if (!(target instanceof Element) || !getSelection()?.isCollapsed) return;
  const line = Number(target.closest(".line")?.getAttribute("data-line"));
  const size = (/** @type {Step} */ { span }) => (span ? span.end.offset - span.start.offset : 0);
  const here = drawingOf(shownOf(state)).nodes.filter(
    ({ span }) => span && span.start.line <= line && line <= span.end.line,
  );
  choose(here.sort((a, b) => size(a) - size(b))[0]);
}

/** While a key is held or the slider is dragged, the address waits: a browser takes only so many changes. */
function startStepper() {
  const to = (/** @type {number} */ at) => ({ at, view: state.view });
  /** @type {[string, string, Move, () => State][]} */
  const moves = [
    ["first", "Home", "jump", () => to(0)],
    ["previous", "ArrowLeft", "step", () => stepping(state, -1)],
    ["next", "ArrowRight", "step", () => stepping(state, 1)],
    ["last", "End", "jump", () => to(events.length - 1)],
  ];
  /** @param {KeyboardEvent} event */
  const moveOf = ({ key, altKey, ctrlKey, metaKey, shiftKey }) =>
    altKey || ctrlKey || metaKey || shiftKey ? undefined : moves.find((move) => move[1] === key);
  for (const [id, , move, next] of moves) part(id).onclick = () => go(next(), move);
  addEventListener("keydown", (event) => {
    const [, , move, next] = moveOf(event) ?? [];
    if (!next) return;
    event.preventDefault();
    if (event.repeat) show(next());
    else go(next(), move);
  });
  addEventListener("keyup", (event) => moveOf(event) && remember(state, "step"));
  const slider = /** @type {HTMLInputElement} */ (part("slider"));
  slider.max = String(events.length - 1);
  slider.oninput = () => show(to(Number(slider.value)));
  slider.onchange = () => remember(state, "step");
  part("to-cause").onclick = () => go(ending(state.view));
  part("stepper").hidden = false;
}

part("name").textContent = data.name;
part("source-pane").hidden = part("views").hidden = !data.scopes[""].source;
part("source-view").onclick = () => go({ ...state, view: "source" });
part("exact-view").onclick = () => go({ ...state, view: "exact" });
part("diagram").onclick = (event) => choose(stepUnder(event));
part("diagram").onkeydown = chooseByKey;
part("diagram").addEventListener("focusin", () => scrollWithin(part("diagram"), ":focus-visible > .box"));
part("source").onclick = chooseLine;
part("digests").append(make("span", "", `manifest ${data.manifestDigest}`));
if (data.run) {
  drawSummary(data.run);
  part("digests").append(
    make("span", "", `receipt ${data.run.digest}`),
    make("span", "", "A replay shows that a run is consistent, not that an answer is right or who made it."),
  );
}
if (events.length) startStepper();
// The browser would put the panes back where they were, over what is drawn.
history.scrollRestoration = "manual";
addEventListener("hashchange", () => show(stateOf(location.hash)));
show(state);
