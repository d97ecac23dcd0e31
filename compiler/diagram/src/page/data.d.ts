// What data.rs writes into the page.

type ViewName = "exact" | "source";

interface Data {
  name: string;
  manifestDigest: string;
  view: ViewName;
  focus: string;
  files: Record<string, string>;
  pictures: string[];
  /** By the path of the child run. The root's is empty. */
  scopes: Record<string, Scope>;
  run: Run | null;
}

interface Scope {
  title: string;
  file?: string;
  /** A child that the compiler made for a tool call or a `try`. The source view shows it in its caller. */
  isPlumbing: boolean;
  inputs: Record<string, { name: string; cell: string; port: string; isFailure: boolean }[]>;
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
  span?: { start: Place; end: Place };
  status?: string;
  summary?: string;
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
  events: RunEvent[];
  cells: Record<string, { status: string; outputs?: Record<string, unknown>; failure?: Failure }>;
  replay?: { verdict: "same" | "different" | "impossible"; reasons: string[] };
  explanation?: string;
}

interface RunEvent {
  kind: string;
  path?: string;
  effect?: Effect;
}

interface Effect {
  executor: string;
  output?: unknown;
  error?: Failure;
  model?: string;
  tokensIn?: number;
  tokensOut?: number;
  cached: boolean;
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
