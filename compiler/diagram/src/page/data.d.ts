// What data.rs writes into the page. Unseen characters are spelled in every text and key.

type ViewName = "exact" | "source";

interface Data {
  name: string;
  manifestDigest: string;
  view: ViewName;
  focus: string;
  files: Record<string, SourceFile>;
  pictures: string[];
  /** By the path of the child run. The root's is empty. */
  scopes: Record<string, Scope>;
  run: Run | null;
  explanation: string;
}

interface SourceFile {
  text: string;
  /** By how much spelling each character made the text longer than spans have it. */
  growth: { offset: number; units: number }[];
}

interface Scope {
  title: string;
  file?: string;
  /** A child that the compiler made for a tool call, a `try` or a turn. The source view shows it in its caller. */
  isPlumbing: boolean;
  /** For each cell that ran, where the values that reached it are recorded. */
  inputs?: Record<string, { name: string; path: string; port: string; isFailure: boolean }[]>;
  /** By the cell of each approval. */
  questions: Record<string, string>;
  exact: Drawing;
  source?: Drawing;
}

interface Drawing {
  picture: number;
  nodes: Step[];
}

interface Step {
  id: string;
  kind: string;
  name: string;
  head: string;
  details: string[];
  bound?: string;
  mainCell: string;
  /** For a call that runs in a child of its main cell, the cell there that takes the arguments. */
  innerCell?: string;
  span?: { start: Place; end: Place };
  status?: string;
  summary?: string;
  failure?: Failure;
  paths: string[];
}

interface Place {
  offset: number;
  line: number;
}

interface Run {
  digest: string;
  outcome: string;
  budgets: { name: string; used: number; declared: number }[];
  spent?: string;
  events: RunEvent[];
  attempts: Attempt[];
  turns: Turn[];
  cells: Record<string, { status: string; outputs?: Record<string, unknown>; failure?: Failure }>;
  replay?: { verdict: "same" | "different" | "impossible"; reasons: string[] };
}

interface RunEvent {
  kind: string;
  path?: string;
}

interface Attempt {
  path: string;
  executor: string;
  output?: unknown;
  error?: Failure;
  model?: string;
  tokensIn?: number;
  tokensOut?: number;
  cost?: string;
  cached: boolean;
}

/** One model call of an agent, or of a `generate` with an `ensure`. */
interface Turn {
  /** The path of the main cell of the whole request. */
  request: string;
  title: string;
  /** The paths of the cells of the call that it chose. */
  callPaths: string[];
  values: { name: string; value: unknown }[];
}

interface Failure {
  code: string;
  message: string;
}

/** What is on show. */
interface Shown {
  view: ViewName;
  scope: string;
  step?: Step;
}
