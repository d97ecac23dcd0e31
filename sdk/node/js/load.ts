// From a file's path to a program, directly or for a typed client.

import { dirname, resolve } from "node:path";

import type { Run } from "./data.js";
import { ArgumentError } from "./errors.js";
import type { Tool } from "./functions.js";
import type { Given, Program, RunOptions } from "./program.js";
import { Project, type ProjectOptions } from "./project.js";
import { absolute } from "./values.js";

/** The options of `load`. */
export interface LoadOptions extends ProjectOptions {
  /** Throw `SignatureChanged` unless this is the digest of the program's signature. */
  signature?: string | undefined;
}

/** Compiles a program under the nearest `algal.toml`. Like `require` it is synchronous, so do it once. */
export function load<Arguments = Record<string, unknown>, Result = unknown>(
  path: string | URL,
  { signature, ...options }: LoadOptions = {},
): Program<Arguments, Result> {
  const file = absolute(path, "the program");
  return new Project(dirname(file), options).load(file, { signature });
}

/** The options of a typed client's `load`. */
export interface ClientOptions<Tools> extends ProjectOptions<Tools> {
  /** Where the program is, if a build has moved it or the client. */
  path?: string | URL | undefined;
}

/** What a file from `algalc types` exports. */
export interface Client<Arguments, Result, Tools> {
  /** Loads the program with these options, or in a project that is already open. */
  load: (options?: ClientOptions<Tools> | Project) => Program<Arguments, Result>;
  run: (...given: Given<Arguments, RunOptions>) => Promise<Run<Result>>;
}

/** For the files that `algalc types` writes. `relative` starts from the calling file. Nothing is read yet. */
export function client<Arguments, Result, Tools extends object = Record<string, Tool>>(
  relative: string,
  signature: string,
): Client<Arguments, Result, Tools> {
  const caller = callerOfClient();
  let plain: Program<Arguments, Result> | undefined;

  function beside(): string {
    if (!caller)
      throw new ArgumentError(`this client is in no file, so give \`load\` the \`path\` of ${relative}`);
    return resolve(
      dirname(caller.startsWith("file:") ? absolute(new URL(caller), "the client") : caller),
      relative,
    );
  }

  function loadTyped(given: ClientOptions<Tools> | Project = {}): Program<Arguments, Result> {
    if (given instanceof Project) return given.load(beside(), { signature });
    const { path = beside(), ...options } = given;
    return load(path, { ...(options as ProjectOptions), signature });
  }

  return { load: loadTyped, run: async (...given) => (plain ??= loadTyped()).run(...given) };
}

/** A client may be compiled to ESM or to CommonJS, and neither `import.meta` nor `__dirname` is allowed in both. */
function callerOfClient(): string | null | undefined {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is only put back.
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 1;
    Error.prepareStackTrace = (_, frames) => frames[0]?.getFileName();
    const trace: { stack?: string | null } = {};
    Error.captureStackTrace(trace, client);
    return trace.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
