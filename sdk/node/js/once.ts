// Work of the addon's that sends one message.

import { natively, ofFailure } from "./errors.js";
import type { Delivery, Sink } from "./native.js";

/** Gives that message, or rejects with its failure. */
export async function once(start: (sink: Sink) => void): Promise<Delivery> {
  const last = await new Promise<Delivery>((resolve) => {
    natively(() => start(resolve));
  });
  if (last.kind === "failed") throw ofFailure(last.json);
  return last;
}
