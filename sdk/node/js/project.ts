// The models, tools and store that programs run with.

import { types } from "node:util";

import type { Image } from "./data.js";
import { ArgumentError, natively } from "./errors.js";
import { type Executor, Functions, type Tool } from "./functions.js";
import { type NoticeListener, type Surroundings, checkListener } from "./job.js";
import * as native from "./native.js";
import { once } from "./once.js";
import { Processes } from "./processes.js";
import { Program } from "./program.js";
import { absolute, encode } from "./values.js";

const IN_MEMORY = ":memory:";

/** What to add to `algal.toml`, or to use in its place. */
export interface ProjectOptions<Tools = Record<string, Tool>> {
  /** Functions, by the name after `from` in a tool's declaration. */
  tools?: Tools | undefined;
  /** Functions that stand for models, by route. The first gets the requests that have no route. */
  executors?: Record<string, Executor> | undefined;
  /** The model for those requests: a name such as `ollama/qwen3`, or a table as under `[executors]`. */
  model?: string | Record<string, unknown> | undefined;
  /** A file of scripted answers, in place of every model. */
  responses?: string | URL | undefined;
  /** The folder for processes, batches and images, or `:memory:`. By default `.algal`, beside `algal.toml`. */
  store?: string | URL | undefined;
  /** Hears what belongs in a log: what providers say, and what tools and executors throw. */
  onNotice?: NoticeListener | undefined;
}

/** Programs that are loaded from one project share its connections and its MCP servers. */
export class Project {
  readonly processes: Processes;
  readonly #folder: string;
  readonly #native: native.Project;
  readonly #surroundings: Surroundings;

  /** The project of the nearest `algal.toml` at or above `folder`. It connects to nothing yet. */
  constructor(folder: string | URL = ".", options: ProjectOptions = {}) {
    const { tools, executors, model, responses, store, onNotice, ...others } = options;
    checkListener(onNotice, "onNotice");
    const functions = new Functions(tools, executors);
    const settings = {
      ...others,
      ...functions.settings,
      model: typeof model === "string" ? { model } : model,
      responses: responses === undefined ? undefined : absolute(responses, "responses"),
      store: store === undefined || store === IN_MEMORY ? undefined : absolute(store, "store"),
      storeInMemory: store === IN_MEMORY,
    };
    this.#folder = absolute(folder, "the folder");
    this.#native = natively(() => new native.addon.Project(this.#folder, encode(settings, "options")));
    this.#surroundings = { functions, onNotice };
    this.processes = new Processes(this.#native, this.#surroundings);
  }

  /** Reads source, a manifest or a bundle, at a path from its folder. It throws `SourceError` or `SignatureChanged`. */
  load<Arguments = Record<string, unknown>, Result = unknown>(
    path: string | URL,
    { signature }: { signature?: string | undefined } = {},
  ): Program<Arguments, Result> {
    const program = natively(() => this.#native.load(absolute(path, "the program", this.#folder), signature));
    return new Program(program, this, this.#surroundings);
  }

  /** Keeps a PNG, JPEG, WebP or PDF in the store, and gives the value for an `image`. */
  async image(bytes: Uint8Array): Promise<Image> {
    if (!types.isUint8Array(bytes))
      throw new ArgumentError("an image must be given as a Buffer or a Uint8Array");
    return JSON.parse((await once((sink) => this.#native.image(bytes, sink))).json) as Image;
  }

  /** The bytes of such a value, if the store has them. */
  async imageBytes(image: Image): Promise<Uint8Array | undefined> {
    const json = encode(image, "image");
    return (await once((sink) => this.#native.imageBytes(json, sink))).bytes;
  }
}
