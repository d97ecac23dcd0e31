// The list of runs, and the page of one.
import { get, url } from "./api.js";
import { h } from "./dom.js";
import { listing } from "./listing.js";
import { back, badge, heading, problem, section } from "./parts.js";
import { report } from "./report.js";
import { showValue } from "./value.js";
import { capital, count, short } from "./words.js";

/** @type {(visit: Visit) => Promise<View>} */
export function runs(visit) {
  /** @type {import("./listing.js").Listing<RunSummary>} */
  const table = {
    title: "Runs",
    name: "runs",
    filter: {
      name: "outcome",
      label: "Outcome",
      choices: ["complete", "failed", "stuck", "suspended"].map((outcome) => [outcome, capital(outcome)]),
    },
    columns: ["Run", "Program", "Outcome", "Model calls"],
    key: ({ id }) => id,
    link: ({ id }) => h("a", { href: url`#/runs/${id}` }, h("code", {}, short(id))),
    cells: ({ program, outcome, calls }) => [
      program,
      badge(outcome),
      [`${calls}`, h("span", { class: "unit" }, calls === 1 ? " call" : " calls")],
    ],
    whenEmpty: ["Try ", h("a", { href: "#/programs" }, "a program"), "."],
  };
  return listing(visit, table);
}

/** @type {(visit: Visit, id: string) => Promise<View>} */
export async function run({ signal }, id) {
  /** @type {Run} */
  const run = await get(url`/v1/runs/${id}`, signal);
  const title = `Run of ${run.program}`;
  const parts = [
    back("#/runs", "Runs"),
    heading(title, badge(run.outcome), h("code", { class: "muted" }, short(id))),
    ending(run),
    report("run", id),
  ];
  return { title, element: h("div", { class: "page wide" }, parts) };
}

/**
 * What a run cost and gave.
 * @type {(run: Run) => Child}
 */
export function ending({ result, failure, handled, cost, unkept }) {
  const spent = [
    count(cost.calls, "model call"),
    cost.tokensIn + cost.tokensOut > 0 && `${count(cost.tokensIn, "token")} in, ${cost.tokensOut} out`,
    cost.usd !== undefined && `$${cost.usd.toLocaleString("en", { maximumSignificantDigits: 3 })}`,
    cost.usd !== undefined && cost.unpriced && `${count(cost.unpriced, "call")} of unknown price`,
  ];
  const caught = handled?.map((each) => problem(each, "wait"));
  return [
    h("p", { class: "muted" }, spent.filter(Boolean).join(" · ")),
    unkept && problem({ message: `Its receipt could not be kept: ${unkept}` }, "wait"),
    result !== undefined && section("Result", showValue(result)),
    failure && section("Failure", problem(failure)),
    caught && section("Failures that it handled", caught),
  ];
}
