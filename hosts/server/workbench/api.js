// Requests to the server, with the token.

/** Why a request failed. `status` is 0 if no answer came. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const LOST = "The server does not answer.";

let token = "";
let onRefused = () => {};

/** @type {(value: string, refused: () => void) => void} */
export function authorize(value, refused) {
  token = value;
  onRefused = refused;
}

/**
 * A path or an address, with each part that is put into it escaped.
 * @type {(texts: TemplateStringsArray, ...parts: string[]) => string}
 */
export function url(texts, ...parts) {
  return String.raw(texts, ...parts.map(encodeURIComponent));
}

/**
 * Parameters that are empty are left out.
 * @type {(path: string, parameters: Record<string, string | number | null | undefined>) => string}
 */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, `${value}`])).toString();
  return query ? `${path}?${query}` : path;
}

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
export async function request(path, options = {}) {
  const sent = token;
  const headers = { ...options.headers, Authorization: `Bearer ${sent}` };
  const response = await fetch(path, { ...options, headers, cache: "no-store" }).catch(lost);
  if (response.ok) return response;
  if (response.status === 401 && sent === token) onRefused();
  const body = await response.json().catch(() => undefined);
  throw new Failure(response.status, body?.error?.message ?? `The server answered ${response.status}.`);
}

/** @returns {never} */
function lost() {
  throw new Failure(0, LOST);
}

/** @type {<T>(path: string, signal?: AbortSignal) => Promise<T>} */
export async function get(path, signal) {
  return (await request(path, { signal })).json().catch(lost);
}

/** @type {(body: unknown, headers?: Record<string, string>) => RequestInit} */
function posting(body, headers) {
  const all = { "Content-Type": "application/json", ...headers };
  return { method: "POST", body: JSON.stringify(body), headers: all };
}

/** @type {<T>(path: string, body: unknown, headers?: Record<string, string>) => Promise<T>} */
export async function post(path, body, headers) {
  return (await request(path, posting(body, headers))).json().catch(lost);
}

/**
 * Posts, and gives each server-sent event's type and JSON. `EventSource` can neither post nor send a token.
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<[string, unknown]>}
 */
export async function* stream(path, body, signal) {
  const response = await request(path, { ...posting(body, { Accept: "text/event-stream" }), signal });
  const reader = (response.body ?? lost()).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(lost);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const lines of blocks.map((block) => block.split("\n"))) {
      /** @type {(name: string) => string} */
      const member = (name) =>
        lines.flatMap((line) => (line.startsWith(name) ? [line.slice(name.length)] : [])).join("\n");
      if (member("data:")) yield [member("event:").trim(), JSON.parse(member("data:"))];
    }
  }
}

/** @type {(error: unknown) => string} */
export function messageOf(error) {
  return error instanceof Error ? error.message : `${error}`;
}
