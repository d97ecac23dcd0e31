// A run as it happens: its calls, their text as it comes, and its end.
import { messageOf, stream, url } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, notice, problem, section } from "./parts.js";
import { ending } from "./runs.js";
import { showValue } from "./value.js";

/**
 * Runs a program and shows it in `output`. Aborting `signal` closes the connection, which cancels the run.
 * @type {(name: string, values: Json | undefined, output: HTMLElement, signal: AbortSignal) => Promise<void>}
 */
export async function trial(name, values, output, signal) {
  const status = h("span", { role: "status" }, badge("running"));
  const title = h("div", { class: "heading" }, h("h2", { class: "label" }, "Run"), status);
  const end = h("div");
  const log = h("ol", { class: "calls" });
  const calls = section("Calls", log);
  calls.hidden = true;
  fill(output, title, end, calls);
  output.scrollIntoView({ block: "nearest" });
  /** @type {Map<string, ReturnType<typeof call>>} */
  const open = new Map();
  /** @type {(item: HTMLElement) => void} */
  const add = (item) => {
    calls.hidden = false;
    log.append(item);
  };
  /** @type {(event: RunEvent) => ReturnType<typeof call>} */
  const begin = (event) => {
    const made = call(event);
    open.get(event.path)?.stop();
    open.set(event.path, made);
    add(made.item);
    return made;
  };
  try {
    for await (const [type, data] of stream(url`/v1/programs/${name}/runs`, values, signal)) {
      const event = /** @type {RunEvent} */ (data);
      if (type === "call") begin(event);
      if (type === "text") open.get(event.path)?.write(event.text);
      if (type === "answered") {
        (open.get(event.path) ?? begin(event)).answer(event);
        open.delete(event.path);
      }
      if (type === "notice" || type === "warning") add(h("li", {}, notice("wait", event.message)));
      if (type === "error") throw new Error(event.error?.message ?? event.message);
      if (type === "result") {
        const run = /** @type {Run} */ (data);
        fill(status, badge(run.outcome));
        if (run.id) title.append(h("a", { class: "end", href: url`#/runs/${run.id}` }, "Step through it"));
        fill(end, ending(run));
        return;
      }
    }
    throw new Error("The connection closed before the run had ended.");
  } catch (error) {
    fill(status, badge(signal.aborted ? "cancelled" : "failed"));
    const cancelled = notice(
      "plain",
      "No further call is made. One that was under way may have taken effect.",
    );
    fill(end, signal.aborted ? cancelled : problem({ message: messageOf(error) }));
  } finally {
    for (const unanswered of open.values()) unanswered.stop();
  }
}

/** @param {RunEvent} event */
function call({ path, executor }) {
  const state = h("span", { class: "end" }, badge("running"));
  const body = h("div");
  const title = h(
    "div",
    { class: "heading" },
    h("code", {}, path),
    h("span", { class: "muted" }, executor),
    state,
  );
  let text = "";
  return {
    item: h("li", {}, title, body),
    /** @param {string} more */
    write(more) {
      // Whether a character is spelled depends on its neighbours, which may come in another piece.
      text += more;
      fill(body, showValue(text));
    },
    /** @param {RunEvent} event */
    answer({ output = null, error, reused }) {
      fill(state, badge(error ? "failed" : reused ? "reused" : "answered"));
      fill(body, error ? problem(error) : showValue(output));
    },
    stop: () => fill(state, badge("unanswered")),
  };
}
