//! The memory's functions, as cells and as a model's tools.

use algal_runtime::contract::{Manifest, Receipt, Value, tariff, value};
use algal_runtime::envelope::Envelope;
use algal_runtime::{MemoryStore, Runtime};

use crate::conformance::{cases, member};
use crate::envelope::assert_within;
use crate::support::{agent, constant, failure, manifest, run, scripted, with};

fn calling(function: &str, [(a, first), (b, second)]: [(&str, &Value); 2]) -> Manifest {
    let call = value!({ "id": "call", "kind": "fn", "fn": function });
    let cells = vec![constant("a", "json", first), constant("b", "json", second), call];
    manifest(cells.into(), &[("a.v", &format!("call.{a}")), ("b.v", &format!("call.{b}"))])
}

fn run_within_envelope(runtime: &Runtime, program: &Manifest) -> Receipt {
    let receipt = run(runtime, program, &mut MemoryStore::new());
    assert_within(&Envelope::of(&runtime.admit(program, &MemoryStore::new()).unwrap()), &receipt, "the run");
    receipt
}

fn vector(name: &str) -> Value {
    cases("memory.jsonl").into_iter().find(|case| member(case, "name").as_str() == Some(name)).unwrap()
}

fn query_cell(case: &Value) -> Receipt {
    let inputs = ["snapshot", "program"].map(|port| (port, member(case, port)));
    run_within_envelope(&Runtime::new(), &calling("memory.query.v1", inputs))
}

#[test]
fn a_query_is_charged_its_work() {
    let case = vector("recursion/doubling");
    let (receipt, expected) = (query_cell(&case), member(&case, "expect"));
    assert_eq!(receipt.cells["call"].outputs.as_ref().unwrap().get("result"), Some(expected));
    assert_eq!(receipt.work.units, 3 * tariff::CELL + 10 + member(expected, "work").as_u64().unwrap());
}

#[test]
fn a_query_that_fails_keeps_its_error_and_is_charged_no_work() {
    for (name, error) in [
        ("limit/work-one-short", "BUDGET_EXHAUSTED: Datalog work exhausted; no complete answer"),
        ("refuse/two-arities", "PARSE_FAILED: inconsistent relation arity"),
    ] {
        let receipt = query_cell(&vector(name));
        assert_eq!((failure(&receipt).as_str(), receipt.work.units), (error, 3 * tariff::CELL + 10));
    }
}

#[test]
fn a_model_can_ask_a_query() {
    let case = vector("recursion/left");
    let inputs = value!({ "snapshot": member(&case, "snapshot"), "program": member(&case, "program") });
    let runtime = scripted(&value!({ "a": [{ "tool": "memory.query.v1", "inputs": inputs }, "Done."] }));
    let program = manifest(value!([with(&agent("a"), "tools", value!(["memory.query.v1"]))]), &[]);
    let receipt = run_within_envelope(&runtime, &program);
    let call = &receipt.cells["a"].tool_calls.as_ref().unwrap()[0];
    assert_eq!(member(member(call, "output"), "result"), member(&case, "expect"));
}

#[test]
fn compaction_gives_a_view_and_the_source() {
    let item = value!({ "id": "log", "role": "tool", "content": "x".repeat(500) });
    let source = value!({ "contract": "algal.context.v1", "items": [&item] });
    let policy = value!({ "maxBytes": 128, "keepRecent": 0 });
    let program = calling("context.compact.v1", [("source", &source), ("policy", &policy)]);
    let receipt = run_within_envelope(&Runtime::new(), &program);
    let outputs = Value::from(receipt.cells["call"].outputs.as_ref().unwrap());
    assert_eq!(member(&outputs, "archive"), &source);
    assert_eq!(member(member(&outputs, "view"), "elided"), &value!([{ "id": "log", "ref": item.digest() }]));
    assert_eq!(receipt.work.units, 3 * tariff::CELL + 10);
}
