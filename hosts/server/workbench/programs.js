// The project's programs, and a form to try one.
import { get, messageOf, post, url, withQuery } from "./api.js";
import { button, fill, form, h, labelled } from "./dom.js";
import { members } from "./fields.js";
import { back, empty, heading, notice, problem, section } from "./parts.js";
import { trial } from "./trial.js";
import { count } from "./words.js";

/**
 * What each program was last tried with, so that its form is as it was left.
 * @type {Map<string, Json | undefined>}
 */
const tried = new Map();

/** @type {(visit: Visit) => Promise<View>} */
export async function programs({ signal }) {
  /** @type {Programs} */
  const { programs, unserved = [] } = await get("/v1/programs", signal);
  const cards = programs.map((program) => {
    const signature = [h("strong", {}, program.name), `(${program.parameters.join(", ")})`];
    const parts = [h("span", {}, signature), description(program), summary(program)];
    return h("li", {}, h("a", { href: url`#/programs/${program.name}` }, parts));
  });
  const faults = unserved.map(({ path, message }) =>
    notice("wait", h("p", {}, h("strong", {}, path)), h("pre", {}, message)),
  );
  const parts = [
    heading("Programs"),
    cards.length > 0
      ? h("ul", { class: "cards" }, cards)
      : empty("No programs", "The folder has none to serve."),
    faults.length > 0 && section("Not served", faults),
  ];
  return { title: "Programs", element: h("div", { class: "page" }, parts) };
}

/** @type {(program: Program) => Child} */
function description({ name, description }) {
  return description !== name && description && h("p", { class: "text" }, description);
}

/** @type {(program: Program) => HTMLElement} */
function summary({ path, mostCalls, waits }) {
  const calls = mostCalls === 0 ? "no model calls" : mostCalls && `at most ${count(mostCalls, "model call")}`;
  return h("p", { class: "muted" }, [path, calls, waits && "can wait"].filter(Boolean).join(" · "));
}

/** @type {(visit: Visit, name: string) => Promise<View>} */
export async function program({ me, signal }, name) {
  /** @type {Programs} */
  const { programs } = await get("/v1/programs", signal);
  const program = programs.find((each) => each.name === name);
  if (!program) throw new Error(`No program is called ${name}.`);
  const parts = [
    back("#/programs", "Programs"),
    heading(name),
    description(program),
    summary(program),
    me.may.includes("run") ? trying(program, signal) : notice("plain", "This token may not run programs."),
  ];
  return { title: name, element: h("div", { class: "page" }, parts) };
}

/** @type {(program: Program, signal: AbortSignal) => HTMLElement} */
function trying({ name, input, parameters, waits }, signal) {
  const fields = members(input, parameters, tried.get(name));
  const output = h("div", { class: "output" });
  const read = () => tried.set(name, fields.read()).get(name);
  const controls = waits ? starting(name, read, signal) : running(name, read, output, signal);
  const none = parameters.length === 0 && h("p", {}, "It takes none.");
  const element = form(controls.submit, none, fields.element, controls.elements);
  return h("div", { class: "columns even" }, section("Arguments", element), output);
}

/** @typedef {{submit: () => Promise<void>, elements: Child}} Controls */

/** @type {(name: string, read: () => Json | undefined, output: HTMLElement, left: AbortSignal) => Controls} */
function running(name, read, output, left) {
  let cancelling = new AbortController();
  const run = h("button", { class: "primary" }, "Run");
  const cancel = button("Cancel", () => cancelling.abort());
  cancel.hidden = true;
  const submit = async () => {
    cancelling = new AbortController();
    cancel.hidden = false;
    await trial(name, read(), output, AbortSignal.any([left, cancelling.signal]));
    if (document.activeElement === cancel) run.focus();
    cancel.hidden = true;
  };
  fill(output, empty("Not run yet", "A run calls the project's real models and tools."));
  return { submit, elements: h("div", { class: "actions" }, run, cancel) };
}

/** @type {(name: string, read: () => Json | undefined, left: AbortSignal) => Controls} */
function starting(name, read, left) {
  const chosen = h("input", {
    pattern: "[a-z][a-z0-9\\-]{0,63}",
    title: "Up to 64 lower-case letters, digits and hyphens, starting with a letter",
    autocomplete: "off",
    autocapitalize: "none",
  });
  const trouble = h("div", { role: "alert" });
  // Sending the same again after a lost answer uses the same key, and so starts no second process.
  let last = { sent: "", key: "" };
  const submit = async () => {
    const [path, body] = [withQuery(url`/v1/programs/${name}/processes`, { name: chosen.value }), read()];
    const sent = JSON.stringify([path, body]);
    if (sent !== last.sent) last = { sent, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    fill(trouble);
    try {
      /** @type {Process} */
      const process = await post(path, body, { "Idempotency-Key": last.key });
      if (!left.aborted) location.hash = url`#/processes/${process.name}`;
    } catch (error) {
      fill(trouble, problem({ message: messageOf(error) }));
    }
  };
  const hint = "This program can wait, so it runs as a process. Without a name, one is made.";
  const start = h("div", { class: "actions" }, h("button", { class: "primary" }, "Start process"));
  return { submit, elements: [h("hr"), labelled("Process name (optional)", chosen, hint), start, trouble] };
}
