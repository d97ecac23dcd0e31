// Following work that is under way on the addon's threads, from its start to its last message.

import { AbortError, ArgumentError, UncertainWrite, detailed, natively, ofFailure } from "./errors.js";
import type { Details, Functions } from "./functions.js";
import type * as native from "./native.js";
import { onAbort } from "./signals.js";
import { encode } from "./values.js";

/** The options of anything that may call a model or a tool. */
export interface JobOptions<Event> {
  /** Stops it at the first call that it cannot finish. A write that is under way is waited for. */
  signal?: AbortSignal | undefined;
  /** Hears what happens, streamed text included. If it throws or rejects, the work is stopped and rejects with that. */
  onEvent?: ((event: Event) => unknown) | undefined;
  /** How many requests, rows or processes may be under way at once, up to 64. */
  jobs?: number | undefined;
  /** Keep the answers of endpoints in the store, and use them again. */
  cache?: boolean | undefined;
  /** Stop before the request that could pass these dollars. */
  maxCost?: number | undefined;
  /** Stop before the request that would pass this many model calls. */
  maxCalls?: number | undefined;
}

/** Hears what belongs in a log. `thrown` is what a tool or an executor threw. */
export type NoticeListener = (message: string, thrown?: unknown) => unknown;

/** What all the jobs of a project share. */
export interface Surroundings {
  functions: Functions;
  onNotice: NoticeListener | undefined;
}

/** The last message, and what may explain it. */
export interface Ending {
  last: native.Delivery;
  /** The latest error that a function threw, and the cell that called it. */
  thrown?: { path: string; error: unknown };
  notices?: string[];
}

/** A worker never ends, so only the latest are kept. */
const KEPT_NOTICES = 8;

type Start = (settings: string, sink: native.Sink) => native.Job;

/** Starts a job, and serves it until it ends. */
export async function follow<Event>(
  surroundings: Surroundings,
  { signal, onEvent, ...settings }: JobOptions<Event>,
  start: Start,
): Promise<Ending> {
  checkSignal(signal);
  checkListener(onEvent, "onEvent");
  if (signal?.aborted) throw new AbortError(signal.reason);
  const follower = new Follower(surroundings, onEvent);
  const ended = follower.start(encode({ ...settings, events: onEvent !== undefined }, "options"), start);
  const forget = signal && onAbort(signal, follower.cancel);
  const ending = await ended.finally(forget);
  if (follower.fault && !isUncertain(ending.last)) throw follower.fault.error;
  if (ending.last.kind === "failed") {
    const error = ofFailure(ending.last.json, ending.thrown && { cause: ending.thrown.error });
    throw detailed(error, { notices: ending.notices });
  }
  return ending;
}

/** Whether it ends as an `UncertainWrite`, which no other error may hide. */
function isUncertain({ kind, json, receipt }: native.Delivery): boolean {
  if (kind === "failed") return ofFailure(json) instanceof UncertainWrite;
  return receipt !== undefined && "uncertain" in (JSON.parse(json) as object);
}

/** The same for a job that gives a value. */
export async function valueOf<Value, Event>(...job: Parameters<typeof follow<Event>>): Promise<Value> {
  return JSON.parse((await follow(...job)).last.json) as Value;
}

export function checkSignal(signal: unknown): void {
  if (signal !== undefined && !("addEventListener" in Object(signal))) {
    throw new ArgumentError("signal must be an AbortSignal");
  }
}

export function checkListener(listener: unknown, name: string): void {
  if (listener !== undefined && typeof listener !== "function") {
    throw new ArgumentError(`${name} must be a function`);
  }
}

class Follower<Event> {
  /** The first error that a listener threw. */
  fault?: { error: unknown };
  readonly #surroundings: Surroundings;
  readonly #onEvent: ((event: Event) => unknown) | undefined;
  readonly #calls = new Map<number, AbortController>();
  readonly #clues: Omit<Ending, "last"> = {};
  #job?: native.Job;
  #isCancelled = false;
  #hasEnded = false;

  constructor(surroundings: Surroundings, onEvent: ((event: Event) => unknown) | undefined) {
    this.#surroundings = surroundings;
    this.#onEvent = onEvent;
  }

  start(settings: string, start: Start): Promise<Ending> {
    return new Promise((resolve) => {
      const sink = (delivery: native.Delivery) => {
        this.#hasEnded = delivery.kind === "done" || delivery.kind === "failed";
        if (this.#hasEnded) resolve({ last: delivery, ...this.#clues });
        else this.#hear(delivery);
      };
      this.#job = natively(() => start(settings, sink));
    });
  }

  readonly cancel = (): void => {
    this.#isCancelled = true;
    this.#job?.cancel();
  };

  #hear({ kind, json, call }: native.Delivery): void {
    const said: unknown = JSON.parse(json);
    if (call) {
      void this.#answer(call, said as { id: number; details: Details });
    } else if (kind === "withdrawn") {
      this.#calls.get(said as number)?.abort();
    } else if (kind === "notice") {
      this.#clues.notices = [...(this.#clues.notices ?? []), said as string].slice(-KEPT_NOTICES);
      this.#tell(() => this.#surroundings.onNotice?.(said as string));
    } else {
      this.#tell(() => this.#onEvent?.(said as Event));
    }
  }

  async #answer(call: native.Call, { id, details }: { id: number; details: Details }): Promise<void> {
    if (this.#isCancelled) {
      call.notBegun();
      return;
    }
    const withdrawal = new AbortController();
    this.#calls.set(id, withdrawal);
    await this.#surroundings.functions.answer(call, details, withdrawal.signal, (error) => {
      // A function that is told to stop usually does so by throwing.
      if (withdrawal.signal.aborted) return;
      this.#clues.thrown = { path: details.path, error };
      this.#tell(() => this.#surroundings.onNotice?.(`the ${details.kind} \`${details.name}\` threw`, error));
    });
    this.#calls.delete(id);
  }

  #tell(listen: () => unknown): void {
    if (this.fault) return;
    const fail = (error: unknown) => {
      // Nobody is left to be told, so it is Node's to report.
      if (this.#hasEnded) throw error;
      this.fault ??= { error };
      this.cancel();
    };
    try {
      const heard = listen();
      // Unhandled, this would end Node, perhaps in the middle of a write.
      if (heard instanceof Promise) void heard.catch(fail);
    } catch (error) {
      fail(error);
    }
  }
}
