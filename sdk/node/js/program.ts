// A loaded program: an ALGAL file as a function.

import type {
  BatchReport,
  Description,
  Nothing,
  Process,
  Progress,
  Receipt,
  Run,
  RunEvent,
  Verification,
} from "./data.js";
import { AbortError, ArgumentError, BatchStopped, ReceiptMismatch, detailed } from "./errors.js";
import { type JobOptions, type Surroundings, follow, valueOf } from "./job.js";
import type * as native from "./native.js";
import { once } from "./once.js";
import type { Project } from "./project.js";
import { runOf } from "./run.js";
import { type StreamEvent, stream } from "./stream.js";
import { absolute, encode } from "./values.js";

type Replay = Omit<Verification, "ok"> & { ok: boolean; mismatches: string[] };

/** The options of a run or a process. */
export type RunOptions = JobOptions<RunEvent>;

/** The options of a batch. By default it makes four runs at a time. */
export interface BatchOptions<Arguments = Record<string, unknown>> extends JobOptions<Progress> {
  /** A CSV, TSV or JSON lines file for the results. With one, a batch that is run again does only what is left. */
  out?: string | URL | undefined;
  /** The arguments that the rows do not give. */
  arguments?: Partial<Arguments> | undefined;
  /** Run the failed rows of `out` again. */
  retryFailed?: boolean | undefined;
  /** Run every row again, writes included. */
  restart?: boolean | undefined;
}

/** The arguments can be left out if none is required. */
export type Given<Arguments, Options> = Nothing extends Arguments
  ? [args?: Arguments, options?: Options]
  : [args: Arguments, options?: Options];

/** A program that any number of runs can share. Arguments and results go by their names in the source. */
export class Program<Arguments = Record<string, unknown>, Result = unknown> {
  /** Its models, tools, store and processes. */
  readonly project: Project;
  readonly #native: native.Program;
  readonly #surroundings: Surroundings;

  /** @internal */
  constructor(program: native.Program, project: Project, surroundings: Surroundings) {
    this.project = project;
    this.#native = program;
    this.#surroundings = surroundings;
  }

  /** Its name, its schemas, its warnings and the most that it can cost. */
  describe(): Description {
    return JSON.parse(this.#native.describe()) as Description;
  }

  /** Runs it. Unless that gives a result, this rejects with `RunFailed`, `RunSuspended` or `AbortError`. */
  async run(...[args, options]: Given<Arguments, RunOptions>): Promise<Run<Result>> {
    return this.#run(args, options);
  }

  /** Runs it, yielding each event and at last the result. Leaving the loop cancels the run. */
  stream(
    ...[args, options]: Given<Arguments, Omit<RunOptions, "onEvent">>
  ): AsyncGenerator<StreamEvent<Result>, void> {
    return stream((following) => this.#run(args, { ...options, ...following }), options?.signal);
  }

  /**
   * Continues a run that was suspended or cancelled. No call that has an answer is made again. A request that was
   * cancelled while a command or a coding agent had it may have taken effect, and is sent again only with `resend`.
   */
  async resume(
    receipt: Receipt,
    options: RunOptions & { resend?: boolean | undefined } = {},
  ): Promise<Run<Result>> {
    const json = encode(receipt, "receipt");
    return this.#finish(options, (settings, sink) => this.#native.resume(json, settings, sink));
  }

  /** Replays a receipt, calling nothing, or rejects with `ReceiptMismatch`. It does not show that answers are right. */
  async verify(receipt: Receipt): Promise<Verification> {
    const json = encode(receipt, "receipt");
    const found = await once((sink) => this.#native.verify(json, sink));
    const { ok, digest, outcome, mismatches } = JSON.parse(found.json) as Replay;
    if (ok) return { ok, digest, outcome };
    const message = `the receipt is not a run of this program: ${mismatches.join("; ")}`;
    throw detailed(new ReceiptMismatch(message, "RECEIPT_MISMATCH"), { mismatches });
  }

  /** Runs it for each row of a list, or of a CSV, TSV or JSON lines file. A row that fails stops no other. */
  async batch(
    rows: readonly Partial<Arguments>[] | string | URL,
    { out, arguments: shared, retryFailed, restart, ...options }: BatchOptions<Arguments> = {},
  ): Promise<BatchReport<Result>> {
    const isFile = typeof rows === "string" || rows instanceof URL;
    const json = encode(isFile ? absolute(rows, "rows") : rows, "rows");
    const file = out === undefined ? undefined : absolute(out, "out");
    const plan = encode({ out: file, arguments: shared, retryFailed, restart }, "options");
    const batch: BatchReport<Result> = await valueOf(this.#surroundings, options, (settings, sink) =>
      this.#native.batch(json, plan, settings, sink),
    );
    if (!batch.stopped) return batch;
    const { reason, message } = batch.stopped;
    const text = `the batch stopped with ${batch.left} of ${batch.rows} rows left, since ${message}`;
    const error =
      reason === "cancelled"
        ? new AbortError(options.signal?.reason)
        : new BatchStopped(text, "BATCH_STOPPED");
    throw detailed(error, { batch });
  }

  /** Makes a durable process of this name, and runs it until it ends or waits. */
  async start(name: string, ...[args, options = {}]: Given<Arguments, RunOptions>): Promise<Process<Result>> {
    if (typeof name !== "string") throw new ArgumentError("the name of a process must be a string");
    const json = encode(args ?? {}, "arguments");
    return valueOf(this.#surroundings, options, (settings, sink) =>
      this.#native.start(name, json, settings, sink),
    );
  }

  async #run(args: Arguments | undefined, options: RunOptions = {}): Promise<Run<Result>> {
    const json = encode(args ?? {}, "arguments");
    return this.#finish(options, (settings, sink) => this.#native.run(json, settings, sink));
  }

  async #finish(options: RunOptions, start: Parameters<typeof follow>[2]): Promise<Run<Result>> {
    return runOf(await follow(this.#surroundings, options, start), options.signal);
  }
}
