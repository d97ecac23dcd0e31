//! Reading and comparing receipts, and the runs that get none.

use algal_runtime::contract::{Manifest, Receipt, Value, json, value};
use algal_runtime::{MemoryStore, Runtime, diff};

use crate::support::{agent, manifest, run, scripted};

fn program() -> Manifest {
    manifest(value!([agent("ask"), agent("more")]), &[])
}

fn answered(answer: Value) -> Receipt {
    run(&scripted(&value!({ "ask": answer, "more": "yes" })), &program(), &mut MemoryStore::new())
}

#[test]
fn a_malformed_receipt_is_refused_at_its_place() {
    let text = answered(value!("yes")).to_value().canonical();
    for (from, to, message) in [
        ("algal.run.v1", "algal.bundle.v1", r#"receipt.contract must be "algal.run.v1""#),
        (r#""args":{},"#, "", r#"receipt requires "args""#),
        (r#""args":{}"#, r#""args":{"in":1}"#, "receipt.args.in must be an object"),
        (r#""seq":1"#, r#""seq":1.5"#, "receipt.events[1].seq must be an integer in [0, 9007199254740991]"),
        (r#""status""#, r#""extra":1,"status""#, r#"receipt.cells.ask has unknown key "extra""#),
        (r#""output":"yes","#, "", r#"receipt.effects[0] must have exactly one of "output" and "error""#),
        (
            r#""executor""#,
            r#""retryable":true,"executor""#,
            "receipt.effects[0].retryable must be false or absent",
        ),
        (
            r#""executor""#,
            r#""wake":[],"executor""#,
            "receipt.effects[0].wake must list 1 to 16 distinct handles",
        ),
    ] {
        let error = Receipt::parse(&json::parse(text.replacen(from, to, 1)).unwrap()).unwrap_err();
        assert_eq!(error.to_string(), format!("PARSE_FAILED: {message}"));
    }
}

#[test]
fn a_diff_lists_each_difference_in_order() {
    let (good, bad) = (answered(value!("yes")), answered(value!(7)));
    assert_eq!(
        diff(&good, &bad),
        [
            "outcome: complete vs failed",
            "cells: ask,more vs ask",
            "cell ask: status committed vs failed",
            "cell ask: outputs differ",
            "cell ask: work 627 vs 623",
            "cell ask: failure differs",
            "effects: 2 vs 1",
            "events: event logs differ",
            "work.steps: 2 vs 1",
            "work.agentCalls: 2 vs 1",
            "work.units: 1254 vs 623",
            "failure presence differs",
        ]
    );
    let mut edited = good.clone();
    edited.args = edited.args.with("ignored", value!({}));
    assert_eq!(diff(&good, &edited), [""; 0]);
    let record = edited.cells.get_mut("ask").unwrap();
    (record.rounds, record.via) = (Some(2), Some("depot".into()));
    (edited.effects[1].executor, edited.effects[1].result) = ("other".into(), Ok(value!("no")));
    assert_eq!(
        diff(&good, &edited),
        [
            "cell ask: rounds undefined vs 2",
            "cell ask: via local vs depot",
            "effect 1: output differs",
            "effect 1: executor scripted vs other",
        ]
    );
}

#[test]
fn verification_says_what_is_wrong() {
    let (receipt, other) = (answered(value!("yes")), manifest(value!([]), &[]));
    let report = |receipt, manifest| {
        Runtime::new().verify(receipt, &manifest, &MemoryStore::new()).unwrap().to_value()
    };
    let wrong = |line: String| value!({ "digest": receipt.digest, "mismatches": [line], "ok": false, "outcome": "complete" });
    let (recorded, supplied) = (receipt.manifest_digest, other.digest());
    assert_eq!(
        report(&receipt, other),
        wrong(format!("manifestDigest: receipt records {recorded}, supplied manifest hashes to {supplied}"))
    );
    let stale = Receipt { digest: supplied, ..receipt.clone() };
    assert_eq!(
        report(&stale, program()),
        wrong(format!("receipt digests differ: {supplied} vs {}", receipt.digest))
    );
}

#[test]
fn bad_arguments_give_no_receipt() {
    let nested = |depth| value!({ "in": { "v": (0..depth).fold(value!(1), |inner, _| value!([inner])) } });
    for (args, message) in [
        (value!([]), "PARSE_FAILED: run arguments must be an object"),
        (value!({ "in": 1 }), "PARSE_FAILED: input cell arguments must be an object"),
        (value!({ "in": { "v": "x".repeat(1 << 20) } }), "BUDGET_EXHAUSTED: run argument bytes"),
        (nested(63), "BUDGET_EXHAUSTED: JSON depth exceeds 64"),
        (nested(62), "BUDGET_EXHAUSTED: receipt nests deeper than 64 levels"),
    ] {
        assert_eq!(
            scripted(&value!({})).run(&program(), &args, &mut MemoryStore::new()).unwrap_err().to_string(),
            message
        );
    }
}
