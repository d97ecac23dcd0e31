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
  /** Unless it went well. One that is `handled` had a failure, and went on. */
  standing?: "failed" | "suspended" | "handled";
  /** For each cell that ran, where its values are recorded. */
  ports?: Record<string, Ports>;
  exact: Drawing;
  source?: Drawing;
}

interface Ports {
  inputs: { name: string; path: string; port: string; isFailure: boolean }[];
  outputs: { name: string; port: string }[];
}

interface Question {
  text: string;
  choices: { label: string; meaning?: string }[];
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
  cells: string[];
  questions?: Question[];
  /** For a call that runs in a child of its main cell, the cell there that takes the arguments. */
  innerCell?: string;
  span?: { start: Place; end: Place };
  status?: string;
  summary?: string;
  /** The code of its failure, and why it failed. */
  code?: string;
  cause?: string;
  paths: string[];
}

interface Place {
  offset: number;
  line: number;
}

interface Run {
  digest: string;
  outcome: string;
  /** Why it gave no result. */
  ending?: { sentence: string; path?: string };
  budgets: { name: string; used: number; declared: number }[];
  spent?: string;
  events: RunEvent[];
  /** By the path of their cell. */
  attempts: Record<string, Attempt[]>;
  /** Without source, what was asked in child runs, by the path of its cell. */
  innerQuestions?: Record<string, Question[]>;
  turns: Turn[];
  cells: Record<string, CellRecord>;
  replay?: { verdict: "same" | "different" | "impossible"; reasons: string[] };
}

interface RunEvent {
  kind: string;
  path?: string;
}

interface CellRecord {
  status: string;
  outputs?: Record<string, unknown>;
  failure?: { code: string; message: string };
  /** Why it failed, in a sentence. */
  cause?: string;
}

interface Attempt {
  executor: string;
  output?: unknown;
  verdict: "answered" | "refused" | "failed" | "waiting";
  reason?: string;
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
  /** The path of the cell that asked the model. */
  asker: string;
  /** Such as "turn 2". */
  name: string;
  verdict: string;
  /** The paths of the cells of the call that it chose. */
  callPaths: string[];
  values: { name: string; value: unknown }[];
}

// The rest is the script's own.

/** All that can change on the page. It is kept in the address. */
interface State {
  /** The last event that has happened. */
  at: number;
  view: ViewName;
  /** A child run and a step in it, of either view. Without one, the step of the event is shown. */
  pick?: { scope: string; step?: string };
}

/** How a reader came to a state: by one step, or at once. */
type Move = "step" | "jump";

/** What a state shows. */
interface Shown {
  view: ViewName;
  scope: string;
  step?: Step;
}

/** What the page is drawn from. */
interface Frame {
  state: State;
  shown: Shown;
  go: (next: State) => void;
}
