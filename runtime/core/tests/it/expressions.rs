//! Extended expressions in a run, and the room that a root's budget gives to the others.

use algal_runtime::contract::expr::Language;
use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{Manifest, Map, Receipt, Value, json, value};
use algal_runtime::{MemoryStore, Reply, Runtime};

use crate::envelope::{self, assert_within};
use crate::support::{Model, assert_verifies, constant, document, edge, endpoint, failure, run, with};

fn envelope(language: Language, program: Value) -> Value {
    value!({ "contract": language.contract(), "program": program })
}

/// It reads `x`, and gives text.
fn expr(id: &str, language: Language, program: Value) -> Value {
    value!({
        "id": id, "kind": "expr", "inputs": { "x": "json" }, "expr": envelope(language, program), "output": { "kind": "text" },
    })
}

fn with_context_bytes(document: &Value, bytes: usize) -> Manifest {
    Manifest::parse(&with(document, "budgets", value!({ "maxContextBytes": bytes }))).unwrap()
}

#[track_caller]
fn run_within_envelope(manifest: &Manifest) -> Receipt {
    let mut store = MemoryStore::new();
    let receipt = run(&Runtime::new(), manifest, &mut store);
    assert_within(&envelope::of(manifest, &store), &receipt, "the run");
    receipt
}

fn out<'a>(receipt: &'a Receipt, path: &str) -> Option<&'a Value> {
    receipt.cells[path].outputs.as_ref().and_then(|outputs: &Map| outputs.get("out"))
}

#[test]
fn a_handler_sees_exactly_the_text_given_to_fail() {
    let cells = value!([
        constant("text", "json", "maxWork exhausted"),
        expr("check", Language::Extended, value!(["fail", ["get", "x"]])),
        expr("handler", Language::Shared, value!(["toText", ["get", "x"]])),
    ]);
    let edges =
        value!([edge("text.v", "check.x"), with(&edge("check.out", "handler.x"), "on", value!("fail"))]);
    let receipt =
        run_within_envelope(&Manifest::parse(&with(&document(cells, &[]), "edges", edges)).unwrap());
    assert_eq!(
        out(&receipt, "handler"),
        Some(&value!(r#"{"code":"EXPR_FAILED","message":"maxWork exhausted"}"#))
    );
}

#[test]
fn an_extended_cell_and_guard_have_more_fuel() {
    let count = value!(["len", ["range", 150_000]]);
    let cells = value!([
        constant("n", "json", 150_000),
        expr("count", Language::Extended, value!(["toText", &count]))
    ]);
    let guard = value!({ "expr": envelope(Language::Extended, value!(["eq", ["get", "value"], count])) });
    let edges = value!([with(&edge("n.v", "count.x"), "guard", guard)]);
    let receipt =
        run_within_envelope(&Manifest::parse(&with(&document(cells, &[]), "edges", edges)).unwrap());
    assert_eq!(out(&receipt, "count"), Some(&value!("150000")));
    assert!(receipt.work.units > 300_000);
}

fn on_a_long_text(program: Value, context_bytes: usize) -> Receipt {
    let cells = value!([
        constant("doc", "json", value!({ "body": "a,".repeat(50_000) })),
        expr("e", Language::Shared, program)
    ]);
    run_within_envelope(&with_context_bytes(&document(cells, &[("doc.v", "e.x")]), context_bytes))
}

#[test]
fn a_larger_context_gives_a_shared_cell_room() {
    let rejoined = value!(["join", ["split", ["get", "x", "body"], ","], ";"]);
    let refused = r#"EXPR_FAILED: expr {"code":"EXPR_BOUNDS","max":65536,"what":"string-bytes"}"#;
    assert_eq!(failure(&on_a_long_text(rejoined.clone(), 65_536)), refused);
    assert_eq!(out(&on_a_long_text(rejoined, 65_537), "e"), Some(&"a;".repeat(50_000).into()));
}

#[test]
fn the_second_failure_is_the_one_recorded() {
    let body = value!(["get", "x", "body"]);
    let tripled = on_a_long_text(value!(["sconcat", &body, &body, &body]), 65_537);
    assert_eq!(
        failure(&tripled),
        r#"EXPR_FAILED: expr {"code":"EXPR_BOUNDS","max":262144,"what":"output-bytes"}"#
    );
    assert!(failure(&on_a_long_text(value!(["div", 1, 0]), 65_537)).contains("EXPR_DIV_ZERO"));
}

#[test]
fn only_the_roots_budget_gives_room() {
    let cells = value!([
        constant("doc", "json", "a".repeat(100_000)),
        expr("e", Language::Shared, value!(["get", "x"]))
    ]);
    let interface = value!({ "outputs": { "v": endpoint("e.out") } });
    let child = with(&document(cells, &[("doc.v", "e.x")]), "interface", interface);
    for (root_bytes, child_bytes, outcome) in
        [(200_000, 65_536, Outcome::Complete), (65_536, 200_000, Outcome::Failed)]
    {
        let child = with_context_bytes(&child, child_bytes);
        let root = document(value!([{ "id": "c", "kind": "organism", "manifest": child.digest() }]), &[]);
        let root = with_context_bytes(&root, root_bytes);
        assert_eq!(run(&Runtime::new().with_module(child), &root, &mut MemoryStore::new()).outcome, outcome);
    }
}

/// The receipt is from a version without the rule. There `count` failed, and `handler` suspended the run.
#[test]
fn a_receipt_in_which_a_cell_had_no_room_verifies_and_resumes() {
    let manifest =
        Manifest::parse(&json::parse(include_str!("recorded/cramped.algal.json")).unwrap()).unwrap();
    let checkpoint =
        Receipt::parse(&json::parse(include_str!("recorded/cramped.receipt.json")).unwrap()).unwrap();
    let mut store = MemoryStore::new();
    assert_verifies(&Runtime::new(), &checkpoint, &manifest, &store);
    for jobs in [1, 4] {
        let mut model = Model::new("m", |_| Reply::answer("done"));
        model.is_concurrent = true;
        let resumed = model.runtime().with_jobs(jobs).resume(&checkpoint, &manifest, &mut store).unwrap();
        assert_eq!(
            (resumed.outcome, &resumed.cells["count"]),
            (Outcome::Complete, &checkpoint.cells["count"])
        );
        assert!(!model.asked().contains(&"user".to_owned()), "a scout took the other branch");
        assert_verifies(&Runtime::new(), &resumed, &manifest, &store);
    }
    let fresh = run(&Model::new("m", |_| Reply::answer("done")).runtime(), &manifest, &mut store);
    assert_eq!(out(&fresh, "count"), Some(&value!(1025)));
    // The cell, and both evaluations: the second has 2 calls, 2 literals, 16 blocks and the pieces.
    assert_eq!(fresh.cells["count"].work, checkpoint.cells["count"].work + 4 + 2 + 16 + 1025);
}
