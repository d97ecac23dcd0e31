// One question: what is asked, what each answer leads to, and the decision.
import { Failure, get, messageOf, post, url } from "./api.js";
import { button, fill, h, labelled, redraw } from "./dom.js";
import { historyOf, keepFresh } from "./live.js";
import { badge, facts, notice, problem, statusOf } from "./parts.js";
import { closureOf, isClosedBy, pending } from "./pending.js";
import { showValue } from "./value.js";
import { capital, count, exact, when } from "./words.js";

/**
 * Notes that are not yet sent, by proposal, so that a look at another page loses none.
 * @type {Map<string, string>}
 */
const drafts = new Map();

/** @type {(question: Question) => string} */
export function addressOf({ name, proposal }) {
  return url`#/approvals/${name}?proposal=${proposal}`;
}

/**
 * It shows one proposal for as long as it is open, whatever its process asks next.
 * @type {(name: string, wanted: string | null, me: Me, signal: AbortSignal) => Promise<HTMLElement>}
 */
export async function approval(name, wanted, me, signal) {
  /** @type {Process} */
  let process = await get(url`/v1/processes/${name}`, signal);
  let events = await historyOf(name, [], signal);
  const proposal = wanted ?? process.question?.proposal ?? "";
  const asked = () => (process.question?.proposal === proposal ? process.question : undefined);
  const question = asked() ?? pending.entries.get(proposal)?.question;

  const mayDecide = me.may.includes("approve");
  const note = h("textarea", { rows: 2 });
  note.value = drafts.get(proposal) ?? "";
  note.addEventListener("input", () => drafts.set(proposal, note.value));
  const noteField = labelled("Note (optional)", note);
  const actions = h(
    "div",
    { class: "actions" },
    button("Approve", () => decide("approve"), "approve"),
    button("Deny", () => decide("deny"), "deny"),
    h("span", { class: "muted" }, `${me.name ? `As ${me.name}. ` : ""}A decision cannot be changed.`),
  );
  const forbidden = notice("plain", "This token can read the question, but may not decide it.");
  const verdict = h("div", { role: "status", tabindex: -1 });
  const trouble = h("div", { role: "alert" });
  const sequel = h("div");
  const onward = h("div", { class: "actions" });
  const controls = mayDecide ? [noteField, actions] : forbidden;
  const decision = h("div", { class: "decision" }, controls, verdict, trouble, sequel, onward);
  /** @type {"unsent" | "sending" | "recorded" | "too late"} */
  let mine = "unsent";

  function draw() {
    const event = events.find((event) => isClosedBy({ name, proposal }, event));
    const current = asked();
    // A dispatch that finds nothing new hides the question for a moment.
    const closure = event?.event ?? (current ? closureOf(current) : process.running ? undefined : "closed");
    const hadFocus = actions.contains(document.activeElement);
    const isUnsent = mine !== "recorded" && note.value.trim() !== (event?.note ?? "") && note.value !== "";
    const isOpen = closure === undefined;
    actions.hidden = forbidden.hidden = !isOpen;
    note.readOnly = !isOpen;
    noteField.hidden = !isOpen && !isUnsent && document.activeElement !== note;
    sequel.hidden = onward.hidden = isOpen;
    if (isOpen) return redraw(verdict, undefined, () => undefined);
    redraw(verdict, [closure, event, mine], () => [
      closed(closure, event),
      mine === "too late" && h("p", {}, "That came first, so yours was not recorded."),
      mine === "unsent" && isUnsent && h("p", {}, "Your note was not sent."),
    ]);
    redraw(sequel, process, () => whatFollowed(process));
    const next = pending.open.find((other) => other.proposal !== proposal);
    redraw(
      onward,
      next?.proposal,
      () => next && h("a", { class: "button", href: addressOf(next) }, "Next question"),
    );
    if (hadFocus) verdict.focus();
  }

  const refresh = keepFresh(signal, { matters: (event) => event.process === name, seconds: 5 }, async () => {
    process = await get(url`/v1/processes/${name}`, signal);
    events = await historyOf(name, events, signal);
    pending.close(events);
    draw();
  });

  /** @param {"approve" | "deny"} answer */
  async function decide(answer) {
    if (mine !== "unsent") return;
    mine = "sending";
    decision.classList.add("busy");
    fill(trouble);
    /** @type {unknown} */
    let failure;
    /** @type {{isNew: boolean} | undefined} */
    let reply;
    try {
      const body = { proposal, decision: answer, note: note.value.trim() || undefined };
      reply = await post(url`/v1/processes/${name}/decisions`, body);
    } catch (error) {
      failure = error;
    }
    await refresh();
    const status = failure instanceof Failure ? failure.status : undefined;
    const isClosed = events.some((event) => isClosedBy({ name, proposal }, event));
    if (reply?.isNew) mine = "recorded";
    else mine = reply || (status === 409 && isClosed) ? "too late" : "unsent";
    if (mine === "recorded") drafts.delete(proposal);
    if (mine === "unsent" && !(status === 0 && isClosed)) {
      const help =
        status === 0 ? "The decision may not have arrived. It is safe to send it again." : undefined;
      fill(trouble, problem({ message: messageOf(failure), help }));
    }
    decision.classList.remove("busy");
    draw();
  }

  pending.addEventListener("change", draw, { signal });
  draw();
  const title = h("h2", { tabindex: -1, class: "text" }, question?.question ?? `A question of ${name}`);
  return h("article", { class: "approval" }, title, question && particulars(question, title), decision);
}

/** @type {(question: Question, title: HTMLElement) => Child} */
function particulars({ name, program, location, since, deadline, subject, proposal, ...steps }, title) {
  const value = showValue(subject);
  const unseen = [title, value.firstElementChild].flatMap((part) => [
    ...(part?.querySelectorAll(".unseen") ?? []),
  ]);
  return [
    facts(
      ["Process", h("a", { href: url`#/processes/${name}` }, name)],
      ["Program", [program, location && [" ", h("code", { class: "muted" }, location)]]],
      ["Asked", when(since)],
      ["Deadline", deadline ? [when(deadline), h("div", { class: "muted" }, exact(deadline))] : "None"],
    ),
    h("h3", { class: "label" }, "Proposal"),
    unseen.length > 0 &&
      notice("wait", `This holds ${count(unseen.length, "character")} that you could miss, shown by code.`),
    value,
    h("p", { class: "digest" }, proposal),
    h(
      "div",
      { class: "outlook" },
      outlook("If you approve", steps.ifApproved),
      outlook(deadline ? "If you deny, or time runs out" : "If you deny", steps.ifDenied),
    ),
  ];
}

const STEPS = {
  write: "Write with",
  read: "Read with",
  model: "Ask a model",
  approval: "Ask a person again",
};

/** @type {(title: string, steps: Step[] | undefined) => HTMLElement} */
function outlook(title, steps) {
  const items = steps?.map(({ kind, name, place }) =>
    h(
      "li",
      { class: kind },
      h("span", {}, STEPS[kind], name && [" ", h("code", {}, name)]),
      place && [" ", h("code", { class: "muted" }, place)],
    ),
  );
  const none = steps ? "The program ends with no further call." : "What follows could not be worked out.";
  const body = items?.length
    ? [h("p", {}, "The program may go on to:"), h("ul", {}, items)]
    : h("p", {}, none);
  return h("div", {}, h("h3", { class: "label" }, title), body);
}

/** @type {(closure: string, event: ProcessEvent | undefined) => HTMLElement} */
function closed(closure, event) {
  const what = closure === "closed" ? "This question is not open" : capital(closure);
  return notice(
    closure === "approved" ? "good" : closure === "denied" ? "bad" : "plain",
    h("p", {}, h("strong", {}, what, event?.by && ` by ${event.by}`), event && ` on ${exact(event.at)}`),
    event?.note && h("blockquote", { class: "text" }, event.note),
  );
}

/** @type {(process: Process) => Child} */
function whatFollowed(process) {
  const link = h("a", { href: url`#/processes/${process.name}` }, process.name);
  return [
    h("p", {}, "The process ", link, " is now ", badge(statusOf(process))),
    process.result !== undefined && showValue(process.result),
    process.failure && problem(process.failure),
    process.uncertain?.needsSettling &&
      h("p", {}, "A call may or may not have happened. Open it to settle that."),
  ];
}
