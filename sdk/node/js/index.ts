// Run and verify ALGAL programs from Node. This is CommonJS, so `import` and `require` share one copy of each class.

export type * from "./data.js";
export {
  AbortError,
  AlgalError,
  ArgumentError,
  BatchStopped,
  Failed,
  ReceiptMismatch,
  RunError,
  RunFailed,
  RunSuspended,
  SignatureChanged,
  SourceError,
  Unavailable,
  UncertainWrite,
} from "./errors.js";
export type { Executor, ModelRequest, Price, Tool, ToolCall, Usage } from "./functions.js";
export type { JobOptions, NoticeListener } from "./job.js";
export { type Client, type ClientOptions, type LoadOptions, client, load } from "./load.js";
export type { DecisionOptions, Page, Processes, Settlement } from "./processes.js";
export { type BatchOptions, type Given, Program, type RunOptions } from "./program.js";
export { Project, type ProjectOptions } from "./project.js";
export type { StreamEvent } from "./stream.js";
export { verify, verifyEvidence } from "./verify.js";
