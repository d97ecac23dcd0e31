// Following the store's events, so that views update by themselves.
import { Failure, get, messageOf, withQuery } from "./api.js";

const PAUSE_MS = 1000;
const PATIENCE_MS = 15_000;
const PAGE = 500;

/** @type {Set<(events: ProcessEvent[]) => void>} */
const listeners = new Set();
/**
 * Why each view that is behind could not be loaded.
 * @type {Map<unknown, string>}
 */
const behind = new Map();

/**
 * Calls `listener` after each look at the store, about once a second, with what has happened.
 * @type {(signal: AbortSignal, listener: (events: ProcessEvent[]) => void) => void}
 */
export function onEvents(signal, listener) {
  if (signal.aborted) return;
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

/**
 * Calls `load` after an event that `matters`, and every `seconds` for what leaves no event. Calls never
 * overlap, and one that fails is made again. Gives a function that asks for a call now.
 * @param {AbortSignal} signal
 * @param {{matters: (event: ProcessEvent) => boolean, seconds: number}} when
 * @param {() => Promise<unknown>} load
 * @returns {() => Promise<void>}
 */
export function keepFresh(signal, { matters, seconds }, load) {
  // It starts stale, since events may have passed while the view was first loaded.
  let isStale = true;
  let loadedAt = 0;
  /** @type {Promise<void> | undefined} */
  let loading;
  const start = async () => {
    isStale = false;
    try {
      await load();
      behind.delete(load);
    } catch (error) {
      isStale = true;
      // A lost server is noticed by `follow`, which also notices that it is back.
      const isLost = error instanceof Failure && error.status === 0;
      if (!signal.aborted && !isLost) behind.set(load, messageOf(error));
    }
    loadedAt = Date.now();
    loading = undefined;
  };
  signal.addEventListener("abort", () => behind.delete(load));
  onEvents(signal, (events) => {
    isStale ||=
      events.some(matters) || (!loading && !document.hidden && Date.now() - loadedAt > seconds * 1000);
    if (isStale) loading ??= start();
  });
  return async () => {
    await loading;
    loading ??= start();
    await loading;
  };
}

/**
 * Resolves once it knows where the events end, and follows them from there until `signal` aborts.
 * @type {(signal: AbortSignal, onTrouble: (why: string | undefined) => void) => Promise<void>}
 */
export async function follow(signal, onTrouble) {
  /** @type {{last: number}} */
  let { last } = await get("/v1/events", signal);
  const look = async () => {
    if (signal.aborted) return;
    /** @type {ProcessEvent[] | undefined} */
    let events;
    try {
      events = await eventsAfter(last, undefined, AbortSignal.timeout(PATIENCE_MS));
    } catch (error) {
      if (!signal.aborted) onTrouble(messageOf(error));
    }
    setTimeout(look, events?.length === PAGE ? 0 : PAUSE_MS);
    if (!events || signal.aborted) return;
    last = events.at(-1)?.id ?? last;
    onTrouble([...behind.values()][0]);
    for (const listener of [...listeners]) listener(events);
  };
  setTimeout(look, PAUSE_MS);
}

/** @type {(after: number, process: string | undefined, signal: AbortSignal) => Promise<ProcessEvent[]>} */
async function eventsAfter(after, process, signal) {
  /** @type {{events?: ProcessEvent[]}} */
  const { events = [] } = await get(withQuery("/v1/events", { after, process, limit: PAGE }), signal);
  return events;
}

/**
 * All of a process's events. Only those after the `known` ones are fetched.
 * @type {(process: string, known: ProcessEvent[], signal: AbortSignal) => Promise<ProcessEvent[]>}
 */
export async function historyOf(process, known, signal) {
  const more = await eventsAfter(known.at(-1)?.id ?? 0, process, signal);
  const all = known.concat(more);
  return more.length === PAGE ? historyOf(process, all, signal) : all;
}
