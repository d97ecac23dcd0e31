// The state as the fragment of the page's address, such as `#event=9&view=source&in=rows-each/i1&step=b1-sum`.

/** @param {State} state @returns {string} */
function addressOf({ at, view, pick }) {
  const fields = new URLSearchParams(events.length ? { event: String(at + 1), view } : { view });
  if (pick && (pick.scope || !pick.step)) fields.set("in", pick.scope);
  if (pick?.step) fields.set("step", pick.step);
  return String(fields).replaceAll("%2F", "/");
}

/** What this page does not have is left out, since the link may be to another run.
 * @param {string} fragment @returns {State} */
function stateOf(fragment) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const start = opening();
  const [event, named] = [Number(fields.get("event")) - 1, fields.get("view")];
  const view = named === "exact" || (named === "source" && data.scopes[""].source) ? named : start.view;
  const state = events[event] ? { at: event, view } : { ...start, view };
  const [scope, id] = [fields.get("in") ?? "", fields.get("step")];
  if (!own(data.scopes, scope)) return state;
  const step =
    stepOf({ scope, view }, id) ?? stepOf({ scope, view: view === "exact" ? "source" : "exact" }, id);
  if (step && !events[event]) return picking(state, { scope, view, step });
  return step || fields.has("in") ? { ...state, pick: { scope, step: step?.id } } : state;
}

/**
 * Each jump is an entry of the history, and so is each series of steps. A frame adds none to the history of the page
 * around it, and tells that page instead.
 * @param {State} state @param {Move} move
 */
function remember(state, move) {
  const address = addressOf(state);
  if (location.hash === `#${address}`) return;
  const isFramed = parent !== window;
  if (isFramed) parent.postMessage({ algalReport: address }, "*");
  const isNewEntry = !isFramed && (move === "jump" || history.state !== "step");
  try {
    history[isNewEntry ? "pushState" : "replaceState"](move, "", `${location.href.split("#")[0]}#${address}`);
  } catch (error) {
    // A browser refuses changes that come too fast, and some frames have no address to change.
    if (!(error instanceof DOMException)) throw error;
  }
}
