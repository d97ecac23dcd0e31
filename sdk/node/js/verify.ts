// Checking what a run or a process left, offline.

import type { Evidence, EvidenceReport, Receipt, Verification } from "./data.js";
import { addon } from "./native.js";
import { once } from "./once.js";
import type { Program } from "./program.js";
import { encode } from "./values.js";

/** Replays a receipt, calling nothing, or rejects with `ReceiptMismatch`. It does not show that answers are right. */
export async function verify(receipt: Receipt, program: Pick<Program, "verify">): Promise<Verification> {
  return program.verify(receipt);
}

/** Replays the evidence of a process, with no store or program. It rejects if that is inconsistent. */
export async function verifyEvidence(evidence: Evidence): Promise<EvidenceReport> {
  const json = encode(evidence, "evidence");
  return JSON.parse((await once((sink) => addon.verifyEvidence(json, sink))).json) as EvidenceReport;
}
