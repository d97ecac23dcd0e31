// The inbox: the questions in a list, and the chosen one beside it.
import { messageOf, url } from "./api.js";
import { addressOf, approval } from "./approval.js";
import { button, fill, h, redraw } from "./dom.js";
import { back, badge, damage, empty, heading, problem } from "./parts.js";
import { pending } from "./pending.js";
import { gistOf } from "./value.js";
import { when } from "./words.js";

/** The width from which style.css shows the list and a question side by side. */
const SIDE_BY_SIDE = matchMedia("(min-width: 860px)");

/** @type {(visit: Visit) => Promise<View>} */
export async function inbox({ place, me, signal }) {
  pending.clearClosed();
  const list = h("ul", { class: "questions" });
  const notes = h("div");
  const more = button("Show more", () => pending.loadMore());
  const clear = button("Clear closed", clearClosed, "quiet");
  const title = heading("Approvals", clear);
  const detail = h("div", { class: "detail" });
  const queue = h("div", { class: "queue" }, title, list, more, notes);
  const element = h("div", { class: "inbox" }, queue, detail);
  /** @type {Map<string, ReturnType<typeof row>>} */
  const rows = new Map();
  let chosen = place;
  let showing = new AbortController();
  signal.addEventListener("abort", () => showing.abort());

  function clearClosed() {
    pending.clearClosed();
    title.querySelector("h1")?.focus();
  }

  function drawList() {
    for (const [proposal, { item }] of rows) {
      if (!pending.entries.has(proposal) && rows.delete(proposal)) item.remove();
    }
    for (const [proposal, { question, closure }] of pending.entries) {
      const shown = rows.get(proposal) ?? row(question);
      if (!rows.has(proposal)) list.append(shown.item);
      rows.set(proposal, shown);
      shown.update(closure, proposal === chosen.query.get("proposal"));
    }
    more.hidden = !pending.rest.next;
    clear.classList.toggle("unused", pending.open.length === rows.size);
    element.classList.toggle("has-choice", chosen.id !== undefined);
    element.classList.toggle("is-empty", rows.size === 0);
    redraw(notes, [rows.size === 0, pending.rest.damaged], () => [
      rows.size === 0 && empty("Nothing waits for a decision", "New questions appear here by themselves."),
      damage(pending.rest),
    ]);
  }

  /** @type {(place: Place, takesFocus: boolean) => Promise<void>} */
  async function choose(place, takesFocus) {
    showing.abort();
    showing = new AbortController();
    const { signal } = showing;
    const first = pending.open[0];
    chosen = place;
    if (place.id === undefined && first && SIDE_BY_SIDE.matches) {
      history.replaceState(null, "", addressOf(first));
      chosen = { ...place, id: first.name, query: new URLSearchParams({ proposal: first.proposal }) };
    }
    drawList();
    fill(detail);
    if (chosen.id !== undefined) {
      const shown = await approval(chosen.id, chosen.query.get("proposal"), me, signal).catch((error) => [
        h("h2", { tabindex: -1 }, "This question cannot be shown"),
        problem({ message: messageOf(error) }),
      ]);
      if (signal.aborted) return;
      fill(detail, back(url`#/approvals`, "Approvals"), shown);
    }
    if (takesFocus) (detail.querySelector("h2") ?? title.querySelector("h1"))?.focus();
  }

  const update = () =>
    chosen.id === undefined && pending.open.length > 0 && SIDE_BY_SIDE.matches
      ? choose(chosen, false)
      : drawList();
  // Choosing the open question again changes no address, but the keyboard still needs a way to it.
  list.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("[aria-current]")) detail.querySelector("h2")?.focus();
  });
  pending.addEventListener("change", update, { signal });
  SIDE_BY_SIDE.addEventListener("change", update, { signal });
  await choose(place, false);
  return { title: "Approvals", element, move: (place) => choose(place, true) };
}

/**
 * Its height is the same in every state.
 * @param {Question} question
 */
function row(question) {
  const state = h("span", { class: "state" });
  const link = h(
    "a",
    { href: addressOf(question) },
    h("strong", {}, question.question),
    h("span", { class: "gist" }, gistOf(question.subject)),
    h("span", { class: "origin" }, `${question.name} · ${question.program}`),
    state,
  );
  /** @type {(closure: string | undefined, isChosen: boolean) => void} */
  const update = (closure, isChosen) => {
    link.ariaCurrent = isChosen ? "true" : null;
    link.classList.toggle("closed", closure !== undefined);
    redraw(state, closure, () => {
      if (closure) return badge(closure);
      return question.deadline
        ? h("span", { class: "due" }, "due ", when(question.deadline))
        : when(question.since);
    });
  };
  return { item: h("li", {}, link), update };
}
