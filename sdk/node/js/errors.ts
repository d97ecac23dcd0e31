// What the package throws, and what a tool or an executor throws on purpose.

import type { BatchReport, Cost, Diagnostic, Problem, Process, Receipt } from "./data.js";

/** The members that the addon gives a failure. */
interface Failure {
  kind: "source" | "signature" | "argument" | "error";
  code: string;
  message: string;
  process?: Process;
}

/** Every error that the package throws. */
export class AlgalError extends Error {
  override name = "AlgalError";
  /** Such as `TYPE_MISMATCH`. */
  readonly code: string;
  /** Where in the source, as `FILE:LINE:COLUMN`. */
  declare readonly place?: string;
  /** What might be done about it. */
  declare readonly help?: string;
  /** What providers said meanwhile, such as their reason for refusing a request. */
  declare readonly notices?: string[];
  /** The process that it stopped, as that was left. */
  declare readonly process?: Process;
  /** The run so far. */
  declare readonly receipt?: Receipt;

  constructor(message: string, code: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The source does not compile. */
export class SourceError extends AlgalError {
  override name = "SourceError";
  declare readonly diagnostics: Diagnostic[];
}

/** The program's parameters or result are not those that its typed client was written for. */
export class SignatureChanged extends AlgalError {
  override name = "SignatureChanged";
  declare readonly expected: string;
  declare readonly found: string;
}

/** An argument or an option is wrong. Nothing has run. */
export class ArgumentError extends AlgalError {
  override name = "ArgumentError";

  constructor(message: string, code = "PARSE_FAILED", options?: ErrorOptions) {
    super(message, code, options);
  }
}

/** A run ended with no result. */
export class RunError extends AlgalError {
  override name = "RunError";
  declare readonly receipt: Receipt;
  declare readonly cost: Cost;
  /** The failures that the program caught before that. */
  declare readonly handled: Problem[];
}

/** A run failed. If a tool or an executor threw, that is the `cause`. */
export class RunFailed extends RunError {
  override name = "RunFailed";
}

/** Nobody knows whether a write was made. It is no `RunFailed`, so that code which retries those leaves it alone. */
export class UncertainWrite extends AlgalError {
  override name = "UncertainWrite";
}

/** A limit or an outage stopped a batch before its last row. */
export class BatchStopped extends AlgalError {
  override name = "BatchStopped";
  declare readonly batch: BatchReport;
}

/** The receipt is not a run of the program. */
export class ReceiptMismatch extends AlgalError {
  override name = "ReceiptMismatch";
  declare readonly mismatches: string[];
}

/** A run stopped at a limit or a wait. `resume` continues it from the `receipt`. */
export class RunSuspended extends RunError {
  override name = "RunSuspended";
}

/** A signal stopped a run, and its reason is the `cause`. `resume` continues from the `receipt`, if the run had begun. */
export class AbortError extends AlgalError {
  override name = "AbortError";
  declare readonly cost?: Cost;
  /** What a batch had done by then. */
  declare readonly batch?: BatchReport;

  constructor(reason: unknown) {
    super("the run was cancelled", "ABORT_ERR", { cause: reason });
  }
}

/** For a tool or an executor to throw when it has changed nothing. Its message goes in the receipt. */
export class Failed extends Error {
  override name = "Failed";
}

/** The same when its service is out. A process or a batch tries the call again. */
export class Unavailable extends Failed {
  override name = "Unavailable";
  readonly retryAfterMs: number;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs ?? 0;
  }
}

/** Logging an error should not log what a run was given. */
const HOLD_DATA = ["receipt", "process", "batch"];

/** Gives an error those of these members that have a value. */
export function detailed<E extends AlgalError>(error: E, members: Record<string, unknown>): E {
  for (const [name, value] of Object.entries(members)) {
    if (value !== undefined) {
      Object.defineProperty(error, name, {
        value,
        enumerable: !HOLD_DATA.includes(name),
        configurable: true,
      });
    }
  }
  return error;
}

const CLASSES = {
  source: SourceError,
  signature: SignatureChanged,
  argument: ArgumentError,
  error: AlgalError,
};

/** The error for a failure of the addon's, which is JSON. */
export function ofFailure(json: string, options?: ErrorOptions): AlgalError {
  const { kind, code, message, ...members } = JSON.parse(json) as Failure;
  const uncertain = members.process?.uncertain;
  if (uncertain?.needsSettling) {
    return detailed(new UncertainWrite(message, code, options), { ...members, place: uncertain.call?.place });
  }
  return detailed(new CLASSES[kind](message, code, options), members);
}

/** Calls the addon, which throws a failure as an error's message. */
export function natively<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const isFailure = (error as { code?: unknown } | null)?.code === "GenericFailure";
    const { message } = error as Error;
    throw isFailure && message.startsWith("{") ? ofFailure(message) : error;
  }
}
