// A project's durable processes.

import type { Evidence, Process, Question, Receipt, RunEvent, Standing } from "./data.js";
import { type JobOptions, type Surroundings, valueOf } from "./job.js";
import type * as native from "./native.js";
import { encode } from "./values.js";

/** A part of a list that is in the order of names. */
export interface Page {
  after?: string | undefined;
  limit?: number | undefined;
}

/** Who decides, and why. Both are kept with the process. */
export interface DecisionOptions extends JobOptions<RunEvent> {
  by?: string | undefined;
  note?: string | undefined;
}

/** What became of an uncertain call. With its `key`, no other call can be settled by mistake. */
export type Settlement = { key?: string | undefined } & (
  { outcome: "done"; result: unknown } | { outcome: "not-done" | "failed" }
);

/** The same processes that `algal process` sees. What moves one gives it once it has ended or waits again. */
export class Processes {
  readonly #native: native.Project;
  readonly #surroundings: Surroundings;

  /** @internal */
  constructor(project: native.Project, surroundings: Surroundings) {
    this.#native = project;
    this.#surroundings = surroundings;
  }

  /** One process, in full. */
  async inspect(name: string): Promise<Process> {
    return this.#order({ do: "inspect", name });
  }

  /** Where each stands. `all` includes the abandoned. */
  async list(page: Page & { all?: boolean | undefined } = {}): Promise<Standing[]> {
    return this.#order({ ...page, do: "list" });
  }

  /** The questions that wait for a person. */
  async pending(page: Page = {}): Promise<Question[]> {
    return this.#order({ ...page, do: "pending" });
  }

  /** Says yes to a question. It is refused if the process now proposes something else. */
  async approve(
    question: Pick<Question, "name" | "proposal">,
    options: DecisionOptions = {},
  ): Promise<Process> {
    return this.#decide({ do: "approve", name: question.name, proposal: question.proposal }, options);
  }

  /** Says no. */
  async deny(question: Pick<Question, "name" | "proposal">, options: DecisionOptions = {}): Promise<Process> {
    return this.#decide({ do: "deny", name: question.name, proposal: question.proposal }, options);
  }

  /** Says what became of a write that may have been made. */
  async settle(name: string, settlement: Settlement, options: DecisionOptions = {}): Promise<Process> {
    return this.#decide({ ...settlement, do: "settle", name }, options);
  }

  /** Takes a process as far as it can go with nobody's help. */
  async advance(name: string, options: JobOptions<RunEvent> = {}): Promise<Process> {
    return this.#order({ do: "advance", name }, options);
  }

  /** Gives a process up. */
  async abandon(name: string): Promise<void> {
    await this.#order({ do: "abandon", name });
  }

  /** Its latest receipt, if it has run. */
  async receipt(name: string): Promise<Receipt | undefined> {
    return (await this.#order<Receipt | null, never>({ do: "receipt", name })) ?? undefined;
  }

  /** All of it as one document, which `verifyEvidence` checks anywhere. */
  async evidence(name: string): Promise<Evidence> {
    return this.#order({ do: "evidence", name });
  }

  /** Is a worker until the signal aborts: it moves each process that mail, a timer or a retry lets go on. */
  async serve(options: JobOptions<{ event: "process"; process: Process }> = {}): Promise<void> {
    await this.#order({ do: "serve" }, options);
  }

  #decide(order: object, { by, note, ...options }: DecisionOptions): Promise<Process> {
    return this.#order({ ...order, by, note }, options);
  }

  #order<Value, Event>(order: object, options: JobOptions<Event> = {}): Promise<Value> {
    const json = encode(order, "options");
    return valueOf(this.#surroundings, options, (settings, sink) =>
      this.#native.processes(json, settings, sink),
    );
  }
}
