// The plain data that the package gives. A member that does not apply is absent, never null.

/** The arguments of a program or a tool that takes none. */
export type Nothing = Record<string, never>;

/** A PNG, JPEG, WebP or PDF in a project's store. `Project.image` makes one. */
export interface Image {
  /** The digest of its bytes. */
  image: string;
  media_type: "application/pdf" | "image/jpeg" | "image/png" | "image/webp";
}

/** The record of a run. It is JSON, and `algal verify` reads it from a file too. */
export type Receipt = Record<string, unknown>;

/** All of a process as one JSON document. */
export type Evidence = Record<string, unknown>;

/** What was spent on models. */
export interface Cost {
  calls: number;
  tokensIn: number;
  tokensOut: number;
  /** Dollars, for the calls that have a price. */
  usd?: number;
  /** How many calls have none. */
  unpriced?: number;
}

/** Something that went wrong in a run. */
export interface Problem {
  message: string;
  code?: string;
  /** `FILE:LINE:COLUMN`. */
  place?: string;
  /** Its path in the receipt. */
  cell?: string;
  help?: string;
}

/** A run that gave its result. */
export interface Run<Result = unknown> {
  readonly result: Result;
  readonly cost: Cost;
  /** The failures that the program caught. */
  readonly handled: Problem[];
  readonly receipt: Receipt;
}

/** A receipt is consistent with its program. */
export interface Verification {
  ok: true;
  /** That of the receipt. */
  digest: string;
  outcome: string;
}

/** What evidence that verifies says of its process. */
export interface EvidenceReport {
  ok: true;
  digest: string;
  status: string;
  generations: number;
  receipts: number;
  evidenceDigest: string;
}

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  offset: number;
  line: number;
  column: number;
}

/** An error or a warning, as `algalc check --json` prints it. */
export interface Diagnostic {
  code: string;
  severity: "error" | "warning";
  message: string;
  /** The file. */
  source: string;
  span: { start: Position; end: Position };
  help?: string;
}

/** The most that a run can use, and the rest of what `algalc bounds --json` prints. */
export interface Bounds {
  bounds: Record<string, number>;
  least: Record<string, number>;
  declared: Record<string, number>;
  /** In dollars, if the project has prices. */
  cost?: { maxCost: number; ceiling?: number; unpriced: string[]; caveats: string[] };
}

/** What is known of a program before it runs. */
export interface Description {
  name: string;
  /** That of its manifest. */
  digest: string;
  description: string;
  /** A digest that changes with its parameters and its result. */
  signature: string;
  inputSchema: Record<string, unknown>;
  outputSchema: Record<string, unknown>;
  warnings: Diagnostic[];
  bounds?: Bounds;
}

/** Something that happens in a run. A second `call` at one `path` is another attempt, whose text starts again. */
export type RunEvent =
  | { event: "began"; attempts: number; budget: number }
  | { event: "call"; path: string; executor: string }
  | { event: "text"; path: string; text: string }
  | {
      event: "answered";
      path: string;
      executor: string;
      output?: unknown;
      error?: { code: string; message: string };
      reused?: true;
    }
  | { event: "notice" | "warning"; message: string }
  | { event: "ended" };

/** How far a batch has got. */
export interface Progress {
  event: "progress";
  done: number;
  failed: number;
  reused: number;
  total: number;
  cost: Cost;
}

/** How one row of a batch ended. Rows count from 1, and `receipt` is an address in the store. */
export type RowResult<Result = unknown> = { row: number; receipt: string | null; process?: string } & (
  | { outcome: "complete"; result: Result }
  | { outcome: "failed" | "suspended" | "uncertain"; failure?: { code: string; message: string } }
);

/** How a batch ended. */
export interface BatchReport<Result = unknown> {
  rows: number;
  complete: number;
  failed: number;
  waiting: number;
  /** The rows that were not run. */
  left: number;
  /** Those that an earlier batch had run. */
  reused: number;
  cost: Cost;
  stopped?: { reason: "budget" | "outage" | "cancelled"; message: string };
  /** In the order of the rows. It is there unless `out` names a file for it. */
  results?: RowResult<Result>[];
}

/** Where a process stands. */
export interface Standing {
  name: string;
  program: string;
  status: "ready" | "uncertain" | "complete" | "failed" | "stuck" | "suspended";
  generation: number;
  since: string;
  hasReceipt: boolean;
  waitsFor?: "start" | "person" | "mail" | "time" | "retry";
  reason?: string;
  abandoned?: true;
  running?: true;
}

/** A process, with its result, its failure, its question or its uncertain call. */
export interface Process<Result = unknown> extends Standing {
  result?: Result;
  failure?: Problem;
  question?: Question;
  uncertain?: {
    completed: number;
    needsSettling: boolean;
    call?: { executor: string; key: string; place?: string };
  };
}

/** An effect that may follow a decision. */
export interface Step {
  kind: "write" | "read" | "model" | "approval";
  name?: string;
  place?: string;
}

/** What a process asks a person. */
export interface Question {
  /** The process. */
  name: string;
  program: string;
  /** The digest of what is proposed. A decision is for this proposal only. */
  proposal: string;
  question: string;
  subject: unknown;
  since: string;
  location?: string;
  deadline?: string;
  expired?: true;
  decision?: string;
  ifApproved?: Step[];
  ifDenied?: Step[];
}
