// How a plain run ended: a result, or an error that explains why there is none.

import type { Cost, Problem, Receipt, Run } from "./data.js";
import { AbortError, RunFailed, RunSuspended, UncertainWrite, detailed } from "./errors.js";
import type { Ending } from "./job.js";

interface Summary<Result> {
  outcome: "complete" | "failed" | "stuck" | "suspended";
  result: Result;
  failure?: Problem;
  handled?: Problem[];
  cost: Cost;
  cancelled?: true;
  uncertain?: true;
}

export function runOf<Result>({ last, thrown, notices }: Ending, signal?: AbortSignal): Run<Result> {
  const summary = JSON.parse(last.json) as Summary<Result>;
  const { outcome, result, failure, handled = [], cost, uncertain } = summary;
  let parsed: Receipt | undefined;
  const receipt = () => (parsed ??= JSON.parse(last.receipt ?? "{}") as Receipt);
  if (outcome === "complete" && !failure) {
    return {
      result,
      cost,
      handled,
      // Many callers never read it.
      get receipt() {
        return receipt();
      },
    };
  }
  if (summary.cancelled) throw detailed(new AbortError(signal?.reason), { receipt: receipt(), cost });

  const { message = `the run is ${outcome}`, code, place, help, cell } = failure ?? {};
  const text = `${place === undefined ? "" : `${place}: `}${message}${help === undefined ? "" : `\nhelp: ${help}`}`;
  const members = { place, help, notices, receipt: receipt(), cost, handled };
  // An error that the program caught is not why it failed.
  const isCause = thrown && (thrown.path === cell || !handled.some((it) => it.cell === thrown.path));
  const cause = isCause ? { cause: thrown.error } : undefined;
  const Class = uncertain ? UncertainWrite : outcome === "suspended" ? RunSuspended : RunFailed;
  throw detailed(new Class(text, code ?? outcome.toUpperCase(), cause), members);
}
