// What the server's API gives, as far as the page reads it, and what the page's modules share.

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Child = Node | string | false | undefined | Child[];

interface Me {
  name?: string;
  may: string[];
  project: string;
}

interface Schema {
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: Json[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  format?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
}

interface Program {
  name: string;
  description?: string;
  path: string;
  parameters: string[];
  input: Schema;
  waits: boolean;
  mostCalls?: number;
}

interface Programs {
  programs: Program[];
  unserved?: { path: string; message: string }[];
}

interface Problem {
  message: string;
  code?: string;
  place?: string;
  help?: string;
}

interface Run {
  id?: string;
  unkept?: string;
  program: string;
  outcome: string;
  result?: Json;
  failure?: Problem;
  handled?: Problem[];
  cost: { calls: number; tokensIn: number; tokensOut: number; usd?: number; unpriced?: number };
}

interface RunSummary {
  id: string;
  program: string;
  outcome: string;
  calls: number;
}

interface RunEvent {
  path: string;
  executor: string;
  text: string;
  message: string;
  output?: Json;
  error?: Problem;
  reused?: boolean;
}

interface Step {
  kind: "write" | "read" | "model" | "approval";
  name?: string;
  place?: string;
}

interface Question {
  name: string;
  program: string;
  proposal: string;
  question: string;
  subject: Json;
  since: string;
  location?: string;
  deadline?: string;
  expired?: boolean;
  decision?: "approve" | "deny";
  ifApproved?: Step[];
  ifDenied?: Step[];
}

interface Standing {
  name: string;
  program: string;
  status: string;
  generation: number;
  since: string;
  hasReceipt: boolean;
  waitsFor?: string;
  reason?: string;
  abandoned?: boolean;
  running?: boolean;
}

interface OpenCall {
  executor: string;
  key: string;
  place?: string;
}

interface Process extends Standing {
  result?: Json;
  failure?: Problem;
  question?: Question;
  uncertain?: { completed: number; needsSettling: boolean; call?: OpenCall };
}

interface ProcessEvent {
  id: number;
  at: string;
  process: string;
  event: string;
  for?: string;
  program?: string;
  executor?: string;
  proposal?: string;
  outcome?: string;
  by?: string;
  note?: string;
  reason?: string;
  error?: string;
}

/** What every list has beside its items. */
interface Page {
  next?: string;
  damaged?: { name: string; message: string }[];
}

/** The address after its `#`: `/SECTION/ID?QUERY`. */
interface Place {
  section: string;
  id?: string;
  query: URLSearchParams;
}

/** What a view is made from. `signal` aborts when the person leaves it. */
interface Visit {
  place: Place;
  me: Me;
  signal: AbortSignal;
}

interface View {
  title: string;
  element: HTMLElement;
  /** Shows another place of the same section, in a view that stays. */
  move?: (place: Place) => void;
}

/** A part of a form. It reads as `undefined` while it is left empty. */
interface Field {
  element: HTMLElement;
  read: () => Json | undefined;
}

/** What a field is for. */
interface Slot {
  label: string;
  schema: Schema;
  isOptional: boolean;
  initial?: Json;
}
