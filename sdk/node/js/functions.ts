// Tools and executors that are JavaScript functions, and answering one call with them.

import { ArgumentError, Failed, Unavailable, natively } from "./errors.js";
import type * as native from "./native.js";
import { once } from "./once.js";
import { encode } from "./values.js";

/** What both a tool and an executor are told. */
interface Context {
  /** The name that the function was given under. */
  name: string;
  /** The calling cell, as events and receipts name it. */
  path: string;
  /** After this long the answer is no longer waited for. */
  timeoutMs?: number;
  /** Aborts when the call is given up. That of a write never does. */
  signal: AbortSignal;
}

/** A call to a tool, apart from its inputs. */
export interface ToolCall extends Context {
  effect: "read" | "write";
  /** It is the same if a process makes this call again. */
  idempotencyKey: string;
}

/** A request to a model. */
export interface ModelRequest extends Context {
  messages: { role: "system" | "user" | "assistant"; content: string }[];
  /** The JSON Schema of the reply. Plain text has none. */
  schema?: Record<string, unknown>;
  /** What the messages call `[image 1]`, `[PDF 2]` and so on. */
  images: { digest: string; mediaType: string; bytes(): Promise<Uint8Array | undefined> }[];
  /** Whether anyone follows the text as it comes. */
  wantsText: boolean;
  /** The request as a command would get it. */
  document: Record<string, unknown>;
  /** Says what the answer used, for the receipt and the cost. */
  report: (usage: Usage) => void;
}

/** What a model's answer used. */
export interface Usage {
  model?: string | undefined;
  tokensIn?: number | undefined;
  tokensOut?: number | undefined;
}

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

type ToolFunction<Inputs, Outputs> = (inputs: Inputs, call: ToolCall) => Outputs | PromiseLike<Outputs>;

/** A function from a tool's parameters to its result. An `effect` holds programs to that, whatever they declare. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Without a typed client, a tool states its own inputs.
export type Tool<Inputs = any, Outputs = unknown> =
  ToolFunction<Inputs, Outputs> | { execute: ToolFunction<Inputs, Outputs>; effect?: "read" | "write" };

/** It gives what the model wrote: as text, parsed, or as an async iterable of pieces of text. */
type ExecutorFunction = (request: ModelRequest) => unknown;

/** A function that stands for a model. */
export type Executor = ExecutorFunction | { execute: ExecutorFunction; price?: Price };

/** What the addon says of a call. */
export type Details =
  | ({ kind: "tool"; inputs: unknown } & Omit<ToolCall, "signal">)
  | ({ kind: "executor"; images: { digest: string; mediaType: string }[] } & Omit<
      ModelRequest,
      "signal" | "images" | "report"
    >);

/** A project's functions. */
export class Functions {
  readonly #tools: Named<ToolFunction<unknown, unknown>>;
  readonly #executors: Named<ExecutorFunction>;

  constructor(tools: unknown = {}, executors: unknown = {}) {
    this.#tools = named(tools, "tools");
    this.#executors = named(executors, "executors");
  }

  /** What the addon must know of them. */
  get settings(): { tools: object[]; executors: object[] } {
    return { tools: this.#tools.settings, executors: this.#executors.settings };
  }

  /** Calls the function, and answers for it. */
  async answer(call: native.Call, details: Details, signal: AbortSignal, onThrow: (error: unknown) => void) {
    let usage: Usage | null = null;
    try {
      const value = await (details.kind === "tool"
        ? this.#callTool(details, signal)
        : this.#ask(call, details, signal, (used) => (usage = checked(used))));
      natively(() => {
        call.returned(encode(value, `what \`${details.name}\` returned`), encode(usage, "the usage"));
      });
    } catch (error) {
      answerThrown(call, error);
      onThrow(error);
    }
  }

  #callTool({ kind: _, inputs, ...call }: Details & { kind: "tool" }, signal: AbortSignal): unknown {
    return this.#tools.functions.get(call.name)?.(inputs, { ...call, signal });
  }

  async #ask(
    call: native.Call,
    { kind: _, ...request }: Details & { kind: "executor" },
    signal: AbortSignal,
    report: (usage: Usage) => void,
  ): Promise<unknown> {
    const images = request.images.map(({ digest, mediaType }) => ({
      digest,
      mediaType,
      bytes: async () => (await once((sink) => call.image(digest, sink))).bytes,
    }));
    const answer = await this.#executors.functions.get(request.name)?.({
      ...request,
      images,
      signal,
      report,
    });
    if (!(Symbol.asyncIterator in Object(answer))) return answer;
    let [text, held] = ["", ""];
    for await (const piece of answer as AsyncIterable<unknown>) {
      signal.throwIfAborted();
      if (typeof piece !== "string") throw new TypeError(`\`${request.name}\` must yield only strings`);
      // Half of a surrogate pair waits for the other.
      const ready = held + piece;
      held = /[\ud800-\udbff]$/.test(ready) ? ready.slice(-1) : "";
      if (ready !== held) call.text(ready.slice(0, ready.length - held.length));
      text += piece;
    }
    return text;
  }
}

/** Every call must be answered, whatever JavaScript has put in an error's members. */
function answerThrown(call: native.Call, error: unknown): void {
  try {
    const { message, retryAfterMs } = Object(error) as Record<string, unknown>;
    if (error instanceof Unavailable) call.unavailable(String(message), Number(retryAfterMs));
    else if (error instanceof Failed) call.failed(String(message));
    // Only the class goes in the receipt, since the message may hold a secret.
    else call.raised((error instanceof Error && error.constructor.name) || "an exception");
  } catch {
    call.raised("an exception");
  }
}

/** A count that went unread would make the run look cheaper than it is. */
function checked(usage: Usage): Usage {
  for (const [key, value] of Object.entries(usage) as [string, unknown][]) {
    const isCount =
      ["tokensIn", "tokensOut"].includes(key) && Number.isSafeInteger(value) && Number(value) >= 0;
    if (value !== undefined && !isCount && !(key === "model" && typeof value === "string")) {
      throw new ArgumentError(`usage.${key} is wrong: give whole tokensIn and tokensOut, and a model's name`);
    }
  }
  return usage;
}

interface Named<F> {
  functions: Map<string, F>;
  settings: object[];
}

function named<F>(given: unknown, option: string): Named<F> {
  if (Object.prototype.toString.call(given) !== "[object Object]") {
    throw new ArgumentError(`${option} must be an object that has a function for each name`);
  }
  const all: Named<F> = { functions: new Map(), settings: [] };
  for (const [name, entry] of Object.entries(given as Record<string, unknown>)) {
    const { execute, ...settings } = (typeof entry === "function" ? { execute: entry } : (entry ?? {})) as {
      execute?: F;
    };
    if (typeof execute !== "function") {
      throw new ArgumentError(
        `${option}[${JSON.stringify(name)}] must be a function, or have one as \`execute\``,
      );
    }
    all.functions.set(name, execute.bind(entry) as F);
    all.settings.push({ ...settings, name });
  }
  return all;
}
