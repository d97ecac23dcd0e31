// A run's events as something to iterate over.

import { EventEmitter, on } from "node:events";

import type { Run, RunEvent } from "./data.js";
import { UncertainWrite } from "./errors.js";
import { type JobOptions, checkSignal } from "./job.js";
import { onAbort } from "./signals.js";

/** An event or, last, the run that has given its result. */
export type StreamEvent<Result = unknown> = RunEvent | { event: "result"; run: Run<Result> };

export async function* stream<Result>(
  start: (options: JobOptions<RunEvent>) => Promise<Run<Result>>,
  signal: AbortSignal | undefined,
): AsyncGenerator<StreamEvent<Result>, void> {
  checkSignal(signal);
  const [emitter, leaving] = [new EventEmitter(), new AbortController()];
  const leave = () => {
    leaving.abort(signal?.reason);
  };
  if (signal?.aborted) leave();
  const forget = signal && onAbort(signal, leave);

  const events = on(emitter, "event", { close: ["end"] }) as AsyncIterable<[RunEvent]>;
  const run = start({ signal: leaving.signal, onEvent: (event) => emitter.emit("event", event) });
  const end = () => emitter.emit("end");
  run.then(end, end);
  try {
    for await (const [event] of events) yield event;
    yield { event: "result", run: await run };
  } finally {
    // A loop that is left early stops the run, and waits for any write.
    leave();
    forget?.();
    await run.catch((error: unknown) => {
      if (error instanceof UncertainWrite) throw error;
    });
  }
}
