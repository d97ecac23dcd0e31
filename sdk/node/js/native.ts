// The addon that `src/` builds. Every string that is not a name or a path is JSON.

import { createRequire } from "node:module";

export interface Delivery {
  kind: "event" | "notice" | "call" | "withdrawn" | "done" | "failed";
  json: string;
  call?: Call;
  receipt?: string;
  bytes?: Uint8Array;
}

export type Sink = (delivery: Delivery) => void;

export interface Job {
  cancel(): void;
}

export interface Call {
  returned(value: string, usage: string): void;
  failed(message: string): void;
  unavailable(message: string, waitMs: number): void;
  raised(className: string): void;
  notBegun(): void;
  text(text: string): void;
  image(digest: string, sink: Sink): undefined;
}

export interface Program {
  describe(): string;
  run(args: string, settings: string, sink: Sink): Job;
  resume(receipt: string, settings: string, sink: Sink): Job;
  batch(rows: string, plan: string, settings: string, sink: Sink): Job;
  start(name: string, args: string, settings: string, sink: Sink): Job;
  verify(receipt: string, sink: Sink): undefined;
}

export interface Project {
  load(path: string, signature?: string): Program;
  processes(order: string, settings: string, sink: Sink): Job;
  image(bytes: Uint8Array, sink: Sink): undefined;
  imageBytes(image: string, sink: Sink): undefined;
}

interface Addon {
  Project: new (folder: string, settings: string) => Project;
  verifyEvidence(evidence: string, sink: Sink): undefined;
}

export const addon = createRequire(__filename)("./algal.node") as Addon;
