// Keeps what is on show, and answers clicks and keys.

/** @type {Shown} */
let shown = { view: data.view, scope: data.focus };
/** The last event that has happened. */
let now = events.length - 1;
const slider = /** @type {HTMLInputElement} */ (part("slider"));

/** @param {Shown} next */
function show(next) {
  const isNewPicture = next.scope !== shown.scope || next.view !== shown.view || !part("diagram").firstChild;
  shown = next;
  const { picture, nodes } = drawingOf(shown);
  // The pictures are the only markup, and their writer escapes all that they quote.
  if (isNewPicture) part("diagram").innerHTML = data.pictures[picture];
  // It shrinks to fit, but not until it cannot be read.
  const svg = part("diagram").querySelector("svg");
  svg?.style.setProperty("min-width", `${svg.viewBox.baseVal.width * 0.7}px`);
  for (const element of part("diagram").querySelectorAll("[data-node]")) {
    const step = nodes.find((node) => node.id === element.getAttribute("data-node"));
    const isAhead = Boolean(data.run && step && !isReached(step, now));
    element.setAttribute("tabindex", "0");
    element.classList.toggle("selected", step === shown.step);
    element.classList.toggle("ahead", isAhead);
  }
  scrollWithin(part("diagram"), ".selected > .box");
  showTrail();
  showSource(shown);
  showDetails(shown, show);
}

function showTrail() {
  const { view, scope } = shown;
  const trail = [scope];
  while (trail[0]) trail.unshift(drawnScope(parentOf(trail[0]), view));
  const crumbs = trail.map((path) => button(data.scopes[path].title, () => show({ view, scope: path })));
  crumbs[crumbs.length - 1].setAttribute("aria-current", "true");
  part("trail").replaceChildren(...crumbs);

  /** @type {ViewName[]} */
  const views = data.scopes[scope].source ? ["source", "exact"] : [];
  const choices = views.map((name) => {
    const choice = button(`${name} view`, () => show({ view: name, scope: drawnScope(scope, name) }));
    choice.setAttribute("aria-pressed", String(name === view));
    return choice;
  });
  part("views").replaceChildren(...choices);
}

/** @param {number} index */
function stepTo(index) {
  now = Math.min(Math.max(index, 0), events.length - 1);
  showTime();
  const { path } = events[now];
  show(path ? placeOf(path, shown.view) : { view: shown.view, scope: "" });
}

function showTime() {
  slider.value = String(now);
  part("event").textContent = `${now + 1} of ${events.length}: ${describe(now)}`;
}

/** @param {Event} event */
function choose({ target }) {
  const id = target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
  show({ ...shown, step: drawingOf(shown).nodes.find((node) => node.id === id) });
}

/** Selects the smallest step that is written on the clicked line. @param {Event} event */
function chooseLine({ target }) {
  if (!(target instanceof Element) || !getSelection()?.isCollapsed) return;
  const line = Number(target.closest(".line")?.getAttribute("data-line"));
  const size = (/** @type {Step} */ { span }) => (span ? span.end.offset - span.start.offset : 0);
  const here = drawingOf(shown).nodes.filter(
    ({ span }) => span && span.start.line <= line && line <= span.end.line,
  );
  show({ ...shown, step: here.sort((a, b) => size(a) - size(b))[0] });
}

function startStepper() {
  /** @type {[string, string, () => number][]} */
  const moves = [
    ["first", "Home", () => 0],
    ["previous", "ArrowLeft", () => now - 1],
    ["next", "ArrowRight", () => now + 1],
    ["last", "End", () => events.length - 1],
  ];
  for (const [id, , target] of moves) part(id).onclick = () => stepTo(target());
  addEventListener("keydown", (event) => {
    const move = moves.find(([, key]) => key === event.key);
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    stepTo(move[2]());
  });
  slider.max = String(events.length - 1);
  slider.oninput = () => stepTo(Number(slider.value));
  part("stepper").hidden = false;
  showTime();
}

part("name").textContent = data.name;
part("source-pane").hidden = Object.keys(data.files).length === 0;
part("diagram").onclick = choose;
part("diagram").onkeydown = (event) => {
  if (event.key === "Enter") choose(event);
};
part("source").onclick = chooseLine;
part("digests").append(make("span", "", `manifest ${data.manifestDigest}`));
if (data.run) {
  showSummary(data.run);
  part("digests").append(
    make("span", "", `receipt ${data.run.digest}`),
    make("span", "", "A replay shows that a run is consistent, not that an answer is right or who made it."),
  );
}
if (events.length) startStepper();
// A run that stopped opens at the innermost cell that stopped it.
const lastGood =
  data.run?.outcome === "complete" ? -1 : events.findLastIndex(({ kind }) => !/fail|suspend|end/.test(kind));
const stopped = lastGood >= 0 && !data.focus ? events[lastGood + 1]?.path : undefined;
show(stopped ? placeOf(stopped, shown.view) : shown);
