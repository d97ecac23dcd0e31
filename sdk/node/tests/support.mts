// Programs in temporary folders, a chat endpoint on loopback, and child processes.

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

export const GREET = `program greet(name: text) -> text {
  budget { max_agent_calls: 1 }
  return generate "Greet this person." using name
}`;

export const ECHO = `program echo(value: json) -> json {
  budget { max_agent_calls: 0 }
  return value
}`;

export const REFUND = `record Order { item_name: text }
record Paid { payment_id: text }

read tool find(order_id: text) -> Order from "find.v1"
write tool pay(item_name: text) -> Paid from "pay.v1"

program refund(order_id: text) -> text {
  budget { max_agent_calls: 0 }
  let order = call find using { order_id }
  let paid = call pay using { item_name: order.item_name }
  return paid.payment_id
}`;

/** Saves a program in a new folder, below the one that `test` removes, and gives its path. */
export function saved(source: string, others: Record<string, string> = {}): string {
  const folder = mkdtempSync(resolve("case-"));
  for (const [name, text] of Object.entries({ "main.algal": source, ...others })) {
    writeFileSync(join(folder, name), text);
  }
  return join(folder, "main.algal");
}

/** The error that a promise rejects with, which must be of this class. */
export async function rejection<E>(
  promise: Promise<unknown>,
  Class: new (...args: never[]) => E,
): Promise<E> {
  const error: unknown = await promise.then(
    () => assert.fail("it did not reject"),
    (reason: unknown) => reason,
  );
  assert.ok(error instanceof Class, String(error));
  return error;
}

/** A promise, and the function that fulfils it. */
export function gate(): [Promise<void>, () => void] {
  let open!: () => void;
  return [new Promise((resolve) => (open = resolve)), open];
}

/** One request to the endpoint. */
export interface Asked {
  body: { stream?: boolean };
  response: ServerResponse;
  /** Sends a piece of a streamed answer. */
  send: (text: string) => void;
  /** Ends the answer with this text. */
  finish: (text: string) => void;
}

/** Serves OpenAI's protocol until the test ends, and gives an `algal.toml` that names it. */
export async function endpoint(
  t: TestContext,
  serve: (asked: Asked) => unknown,
): Promise<Record<string, string>> {
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  const server = createServer((request, response) => {
    const event = (data: object) => {
      if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
      response.write(`data: ${JSON.stringify(data)}\n\n`);
    };
    const send = (content: string) => {
      event({ choices: [{ delta: { content } }] });
    };
    void (json(request) as Promise<Asked["body"]>).then((body) => {
      const finish = (content: string) => {
        if (body.stream) {
          event({ choices: [{ delta: { content }, finish_reason: "stop" }], usage });
          response.end("data: [DONE]\n\n");
        } else {
          const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
          response
            .writeHead(200, { "content-type": "application/json" })
            .end(JSON.stringify({ choices, usage }));
        }
      };
      return serve({ body, response, send, finish });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  const toml = `[executors.mock]
base_url = "http://127.0.0.1:${port}/v1"
model = "mock"
max_tokens = 1000
price = { input = 1, output = 10 }
`;
  return { "algal.toml": toml };
}

/** Runs a module that has `algal` and `path` in scope. It is killed if it outlasts the test. */
export function child(t: TestContext, path: string, code: string): ChildProcessWithoutNullStreams {
  const module = `import * as algal from "algal"; const path = ${JSON.stringify(path)}; ${code}`;
  const started = spawn(process.execPath, ["--input-type", "module", "--eval", module]);
  t.after(() => started.kill("SIGKILL"));
  return started;
}
