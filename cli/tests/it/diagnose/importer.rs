//! Runs of a small program that imports a file of types, tools and functions.

use algal_contract::{Value, value};

use super::without_trailing_spaces;
use crate::sandbox::Sandbox;

const LIBRARY: &str = r#"record Line { name: text, cents: integer, note: text? }
record Invoice { po: text?, due: date?, lines: [Line] min 1 max 2 }
union Action { refund { order: text, cents: integer min 1 }, reply { body: text }, escalate }
record Plan { action: Action }
read tool plan(query: text) -> Plan from "desk.plan.v1"
fn share(cents: number, among: number = 0) -> number {
  let whole = abs(cents)
  yield whole / among
}
fn shares(counts: [number]) -> [number] { map over count in counts using share(100, count) }
fn positive(n: number) -> number {
  assert n > 0 else "\(n) is not positive."
  yield n
}
fn total(invoice: Invoice) -> number { sum(map over line in invoice.lines using line.cents) }
fn action(raw: json) -> Action { raw }
fn day(raw: json) -> text {
  let due: date = raw.due
  yield due
}
fn first() -> Action { action(parse_json("{}")) }
fn ratio(line: Line, by: number) -> number { line.cents / by }
"#;
const IMPORTS: &str = r#"import { Line, Invoice, Action, plan, share, shares, positive as checked, total } from "./lib.algal"
import { action, day, first, ratio } from "./lib.algal""#;

/// A program whose one parameter is `x`, and what its run is given.
pub(super) struct Case {
    pub(super) signature: String,
    pub(super) body: String,
    pub(super) x: Value,
    /// More entries of its budget.
    pub(super) budget: &'static str,
    /// What the model or the tool says.
    pub(super) answer: Value,
}

pub(super) fn case(ty: &str, body: &str, x: impl Into<Value>) -> Case {
    let signature = format!("(x: {ty}) -> json");
    Case { signature, body: body.into(), x: x.into(), budget: "", answer: Value::Null }
}

/// Its total is negative.
pub(super) fn invoice() -> Value {
    value!({ "lines": [{ "name": "a", "cents": 5 }, { "name": "b", "cents": Value::from(-9.0) }] })
}

impl Case {
    pub(super) fn with_room(self) -> Case {
        Case { budget: ", max_context_bytes: 100000", ..self }
    }

    /// A sandbox with the receipt in `run.json`.
    pub(super) fn run(&self) -> Sandbox {
        let (sandbox, Case { signature, budget, .. }) = (Sandbox::new(), self);
        let body = self.body.replace('\n', "\n  ");
        let program =
            format!("program p{signature} {{\n  budget {{ max_agent_calls: 4{budget} }}\n  {body}\n}}");
        let signature = value!({
            "inputs": { "query": "text" }, "outputs": { "action": "json" },
            "effect": "read", "cost": 1, "maxOutputBytes": 640,
        });
        sandbox.write("lib.algal", LIBRARY);
        sandbox.write("main.algal", format!("{IMPORTS}\n{program}\n"));
        for (file, content) in [
            ("args.json", value!({ "input": { "x": &self.x } })),
            ("answers.json", value!({ "result": [&self.answer] })),
            (
                "tools.json",
                value!({ "desk.plan.v1": { "signature": signature, "exec": "scripted:plan.json" } }),
            ),
            ("plan.json", value!({ r#"{"query":"q"}"#: &self.answer })),
        ] {
            sandbox.write(file, content.canonical());
        }
        let line = "algal run main.algal --args args.json --responses answers.json --tools tools.json";
        let run = sandbox.command(line).output().unwrap();
        assert!(!run.stdout.is_empty(), "{body}\n{}", String::from_utf8_lossy(&run.stderr));
        sandbox.write("run.json", run.stdout);
        sandbox
    }

    pub(super) fn report(&self) -> String {
        diagnose(&self.run(), "--format text")
    }
}

pub(super) fn diagnose(sandbox: &Sandbox, flags: &str) -> String {
    without_trailing_spaces(
        &sandbox.run(&format!("algal diagnose run.json --source main.algal {flags}"), 0).stdout,
    )
}

/// Each report, less its last line, which has the run's cost.
pub(super) fn reports(cases: impl IntoIterator<Item = Case>) -> String {
    let without_cost = |case: Case| case.report().trim_end().rsplit_once('\n').unwrap().0.to_owned();
    cases.into_iter().map(without_cost).collect::<Vec<_>>().join("\n========\n\n")
}

/// The first line, without its code.
pub(super) fn headline(report: &str) -> &str {
    report.lines().next().and_then(|line| line.split_once("]: ")).map_or(report, |(_, headline)| headline)
}
