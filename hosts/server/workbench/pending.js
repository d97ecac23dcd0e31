// The questions that this tab has seen. They keep their order, and one that is closed stays until it is
// cleared, so that nothing moves while a person reads.
import { get, withQuery } from "./api.js";
import { keepFresh, onEvents } from "./live.js";

/** The events after which a question cannot be decided. */
const CLOSING = ["approved", "denied", "expired", "abandoned"];
const PAGE = 50;

/** @type {(question: Pick<Question, "name" | "proposal">, event: ProcessEvent) => boolean} */
export function isClosedBy({ name, proposal }, event) {
  return event.process === name && CLOSING.includes(event.event) && (event.proposal ?? proposal) === proposal;
}

/** @type {(question: Question) => string | undefined} */
export function closureOf({ decision, expired }) {
  if (decision) return decision === "approve" ? "approved" : "denied";
  return expired ? "expired" : undefined;
}

/** Sends `change` whenever it may have changed. */
class Pending extends EventTarget {
  /**
   * By the proposal's digest.
   * @type {Map<string, {question: Question, closure?: string}>}
   */
  entries = new Map();
  /**
   * What the last page said of the rest.
   * @type {Page}
   */
  rest = {};
  #pages = 1;
  #refresh = async () => {};

  /** @param {AbortSignal} signal */
  async follow(signal) {
    this.entries.clear();
    this.#pages = 1;
    onEvents(signal, (events) => this.close(events));
    /** @type {(event: ProcessEvent) => boolean} */
    const matters = (event) => event.for === "person" || CLOSING.includes(event.event);
    this.#refresh = keepFresh(signal, { matters, seconds: 30 }, () => this.#load(signal));
    await this.#load(signal);
  }

  get open() {
    return [...this.entries.values()].filter((entry) => !entry.closure).map((entry) => entry.question);
  }

  async loadMore() {
    this.#pages += 1;
    await this.#refresh();
  }

  /** @param {ProcessEvent[]} events */
  close(events) {
    const closing = events.filter((event) => CLOSING.includes(event.event));
    if (closing.length === 0) return;
    for (const entry of this.entries.values()) {
      const event = closing.find((event) => isClosedBy(entry.question, event));
      if (event && (!entry.closure || entry.closure === "closed")) entry.closure = event.event;
    }
    this.#tell();
  }

  clearClosed() {
    for (const [proposal, { closure }] of this.entries) if (closure) this.entries.delete(proposal);
    this.#tell();
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    /** @type {Question[]} */
    const listed = [];
    /** @type {Page} */
    const rest = { damaged: [] };
    for (let n = 0; n < this.#pages && (n === 0 || rest.next); n++) {
      /** @type {Page & {pending: Question[]}} */
      const page = await get(withQuery("/v1/approvals", { limit: PAGE, after: rest.next }), signal);
      listed.push(...page.pending);
      rest.damaged?.push(...(page.damaged ?? []));
      rest.next = page.next;
    }
    const present = new Set(listed.map((question) => question.proposal));
    for (const [proposal, entry] of this.entries) {
      // The list is by name. Its event, which says how a question was closed, may come a moment later.
      const isGone = !present.has(proposal) && (!rest.next || entry.question.name <= rest.next);
      if (isGone) entry.closure ??= "closed";
    }
    for (const question of listed.sort((a, b) => Date.parse(a.since) - Date.parse(b.since))) {
      const known = this.entries.get(question.proposal)?.closure;
      const closure = (known === "closed" ? undefined : known) ?? closureOf(question);
      this.entries.set(question.proposal, { question, closure });
    }
    this.rest = rest;
    this.#tell();
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}

export const pending = new Pending();
