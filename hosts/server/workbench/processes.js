// The list of processes, and the page of one.
import { get, messageOf, request, url } from "./api.js";
import { addressOf } from "./approval.js";
import { button, fill, h, redraw } from "./dom.js";
import { listing } from "./listing.js";
import { historyOf, keepFresh } from "./live.js";
import { back, badge, facts, heading, notice, problem, section, statusOf } from "./parts.js";
import { closureOf } from "./pending.js";
import { report } from "./report.js";
import { settlement } from "./settlement.js";
import { uncertain } from "./uncertain.js";
import { showValue } from "./value.js";
import { capital, when } from "./words.js";

/** @type {Record<string, string>} */
const WAITS = {
  start: "its start",
  person: "a decision",
  mail: "a message",
  time: "a timer",
  retry: "another try",
};

const BEHIND = "This is the last run that was recorded whole. The history above has what came after it.";

/** @type {(visit: Visit) => Promise<View>} */
export function processes(visit) {
  const warning = h("a", { class: "badge alarm", href: "#/processes?status=uncertain" });
  const warn = () => {
    warning.hidden = !uncertain.tally;
    redraw(warning, uncertain.tally, () => `${uncertain.tally} uncertain`);
  };
  warn();
  uncertain.addEventListener("change", warn, { signal: visit.signal });
  /** @type {import("./listing.js").Listing<Standing>} */
  const table = {
    title: "Processes",
    name: "processes",
    filter: {
      name: "status",
      label: "Status",
      choices: [
        ["uncertain", "Uncertain"],
        ["suspended", "Waiting"],
        ["running", "Running"],
        ["ready", "Ready"],
        ["complete", "Complete"],
        ["failed", "Failed"],
        ["stuck", "Stuck"],
      ],
    },
    columns: ["Process", "Program", "Status", "Since"],
    key: ({ name }) => name,
    link: ({ name }) => h("a", { href: url`#/processes/${name}` }, name),
    cells: (process) => {
      const wait = statusOf(process) === "waiting" && WAITS[process.waitsFor ?? ""];
      const status = [badge(statusOf(process)), wait && h("span", { class: "muted aside" }, ` for ${wait}`)];
      return [process.program, status, when(process.since)];
    },
    whenEmpty: ["Start one from ", h("a", { href: "#/programs" }, "a program"), "."],
    beside: warning,
  };
  return listing(visit, table);
}

/** @type {(visit: Visit, name: string) => Promise<View>} */
export async function process({ me, signal }, name) {
  const [status, summary, state, past, steps] = [
    h("span", { role: "status" }),
    h("div"),
    h("div"),
    h("ol"),
    h("div"),
  ];
  const trouble = h("div", { role: "alert" });
  const title = heading(name, status, button("Download evidence", download, "end"));
  past.className = "history";
  /** @type {ProcessEvent[]} */
  let events = [];

  async function download() {
    try {
      const evidence = await (await request(url`/v1/processes/${name}/evidence`)).blob();
      const href = URL.createObjectURL(evidence);
      h("a", { href, download: `${name}.evidence.json` }).click();
      signal.addEventListener("abort", () => URL.revokeObjectURL(href));
      fill(trouble);
    } catch (error) {
      fill(trouble, problem({ message: messageOf(error) }));
    }
  }

  async function load() {
    /** @type {Process} */
    const process = await get(url`/v1/processes/${name}`, signal);
    const known = events.length;
    events = await historyOf(name, events, signal);
    past.append(...events.slice(known).map(historyItem));
    redraw(status, statusOf(process), () => badge(statusOf(process)));
    redraw(summary, [process.since, process.generation], () =>
      facts(
        ["Program", process.program],
        ["Since", when(process.since)],
        ["Generation", `${process.generation}`],
      ),
    );
    const hadFocus = state.contains(document.activeElement);
    // A call that is sent again and lost again has the same key, and needs a new form.
    const settled = events.filter(({ event }) => event === "settled").length;
    const { uncertain } = process;
    const shown = uncertain?.needsSettling ? [uncertain, process.abandoned, settled] : process;
    redraw(state, shown, () => stateOf(process, me, () => refresh()));
    if (hadFocus && !state.contains(document.activeElement)) title.querySelector("h1")?.focus();
    // A person who is stepping through the report keeps their place.
    if (process.hasReceipt && !process.running && !steps.contains(document.activeElement)) {
      redraw(steps, [process.generation, process.status], () =>
        report("process", name, process.uncertain && BEHIND),
      );
    }
  }

  await load();
  const refresh = keepFresh(signal, { matters: (event) => event.process === name, seconds: 3 }, load);
  const columns = h("div", { class: "columns" }, state, section("History", past));
  const parts = [back("#/processes", "Processes"), title, trouble, summary, columns, steps];
  return { title: name, element: h("div", { class: "page wide" }, parts) };
}

/** @type {(process: Process, me: Me, refresh: () => Promise<void>) => Child} */
function stateOf(process, me, refresh) {
  const { result, failure, question, uncertain, reason } = process;
  if (result !== undefined) return section("Result", showValue(result));
  if (failure) return section("Failure", problem(failure));
  /** @type {(tone: "wait" | "plain", ...children: Child[]) => Child} */
  const now = (tone, ...children) => section("Now", notice(tone, children));
  const why = reason && h("p", { class: "text" }, capital(reason));
  if (process.abandoned) return now("plain", "It was abandoned, and will not run again.");
  if (process.running) return now("plain", "It is running.");
  if (uncertain?.needsSettling && uncertain.call)
    return settlement(process.name, uncertain.call, me, refresh);
  if (uncertain) {
    const text =
      "It was stopped while it ran. No call is in doubt, so the server goes on with it when it can.";
    return now("wait", h("p", {}, text), why);
  }
  if (question && !closureOf(question)) {
    const review = h("a", { class: "button primary", href: addressOf(question) }, "Review the proposal");
    return now("wait", h("p", { class: "text" }, h("strong", {}, question.question)), h("p", {}, review));
  }
  const wait = WAITS[process.waitsFor ?? ""];
  return now("wait", h("p", {}, wait ? `It waits for ${wait}.` : `It is ${statusOf(process)}.`), why);
}

/** @type {(event: ProcessEvent) => HTMLElement} */
function historyItem({ at, event, program, executor, outcome, by, error, reason, note, for: wait }) {
  const sentence = [
    h("strong", {}, capital(event)),
    wait && ` for ${WAITS[wait] ?? wait}`,
    program && ` from ${program}`,
    executor && [" ", h("code", {}, executor)],
    outcome && ` as ${outcome.replace("-", " ")}`,
    by && ` by ${by}`,
  ];
  const detail = note ?? error ?? (wait !== "person" && reason);
  return h("li", {}, h("div", {}, sentence, detail && h("div", { class: "text muted" }, detail)), when(at));
}
