//! What is, and is not, written to the store.

use algal_contract::{json, value};

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at, manifest, text_at};

#[test]
fn commands_that_only_read_create_no_store() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("r.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    sandbox
        .write("modules/draft.algal.json", sandbox.run("algal compile examples/inbox/draft.algal", 0).stdout);
    sandbox.run(&format!("algal compile {INBOX} --out m.json --bundle-out b.json"), 0);
    for command in ["check", "explain", "pack", "tool-def", "verify r.json"] {
        for program in [INBOX, "b.json", "m.json --modules modules"] {
            sandbox.run(&format!("algal {command} {program}"), 0);
        }
    }
    for command in ["inspect r.json", "diff r.json r.json", "runs", "manifests", "slots", "doctor"] {
        sandbox.run(&format!("algal {command}"), 0);
    }
    assert!(!sandbox.path(".algal").exists());
}

#[test]
fn a_written_run_verifies_from_the_store_alone() {
    let sandbox = Sandbox::with_examples();
    let ran = sandbox.run(&format!("algal run {INBOX_RUN} --write --dir kept"), 0);
    let address = ran.json().digest();
    assert!(ran.stderr.contains(&address.to_string()));
    assert_eq!(at(&sandbox.run("algal runs --dir kept", 0).json(), "runs.0.digest"), address.into());
    sandbox.run(&format!("algal verify {address} --dir kept"), 0);
    let root = text_at(&ran.json(), "manifestDigest");
    assert!(sandbox.run("algal manifests --dir kept", 0).stdout.contains(&root));
    assert_eq!(
        sandbox.run(&format!("algal manifest {root} --dir kept"), 0).json().digest().to_string(),
        root
    );
    sandbox.refuses(&format!("algal manifest {root}"), "STORE_MISS", &[&root]);
}

#[test]
fn call_always_stores_its_receipt() {
    let sandbox = Sandbox::with_examples();
    let answer = sandbox.run(&format!("algal call {INBOX_RUN}"), 0).json();
    let receipt = sandbox.run(&format!("algal run {INBOX_RUN}"), 0).json();
    assert_eq!(at(&answer, "outputs.result"), at(&receipt, "cells.result.outputs"));
    assert_eq!(at(&answer, "receiptDigest"), receipt.digest().into());
    sandbox.run(&format!("algal verify {}", receipt.digest()), 0);
}

#[test]
fn values_come_back_by_digest_unless_damaged() {
    let sandbox = Sandbox::new();
    let value = value!({ "é": 1 });
    let digest = value.digest();
    sandbox.write("v.json", r#"{ "é": 1.0 }"#);
    sandbox.refuses(&format!("algal store get {digest}"), "INPUT_MISSING", &[]);
    assert_eq!(at(&sandbox.run(&format!("algal store has {digest}"), 0).json(), "ok"), false.into());
    assert_eq!(sandbox.run("algal store put v.json", 0).json(), value!({ "ref": digest, "bytes": 7 }));
    assert_eq!(sandbox.run(&format!("algal store get {digest}"), 0).json(), value);
    sandbox.alter("UPDATE objects SET body = '2'");
    sandbox.refuses(&format!("algal store get {digest}"), "DIGEST_MISMATCH", &[&digest.hex()]);
    sandbox.write("v.json", format!("\"{}\"", "a".repeat(262_143)));
    sandbox.refuses("algal store put v.json", "BUDGET_EXHAUSTED", &["v.json"]);
}

#[test]
fn a_damaged_receipt_is_listed_as_such() {
    let sandbox = Sandbox::new();
    sandbox.alter(&format!("INSERT INTO objects VALUES (1, 'runs', 'sha256:{:064}', TRUE, '1')", 0));
    assert_eq!(text_at(&sandbox.run("algal runs", 0).json(), "runs.0.error.code"), "DIGEST_MISMATCH");
}

#[test]
fn runs_and_the_command_line_share_slots() {
    let sandbox = Sandbox::new();
    let cells = r#""cells":[{"id":"old","kind":"slot","name":"count","mode":"read"},{"id":"next","kind":"fn","fn":"inc.v1"},
                            {"id":"new","kind":"slot","name":"count","mode":"write"}],
        "edges":[{"from":{"cell":"old","port":"data"},"to":{"cell":"next","port":"value"}},
                 {"from":{"cell":"next","port":"value"},"to":{"cell":"new","port":"data"}}]"#;
    sandbox.write("m.json", manifest(cells));
    sandbox.write("v.json", "41");
    sandbox.refuses("algal slot get count", "INPUT_MISSING", &["count"]);
    sandbox.refuses("algal slot set ../count v.json", "PARSE_FAILED", &["../count"]);
    sandbox.run("algal slot set count v.json", 0);
    sandbox.write("r.json", sandbox.run("algal run m.json", 0).stdout);
    sandbox.run("algal verify r.json m.json", 0);
    assert_eq!(sandbox.run("algal slot get count", 0).stdout, "42\n");
    assert_eq!(
        sandbox.run("algal slots", 0).json(),
        json::parse(r#"{"slots":[{"name":"count","value":42}]}"#).unwrap()
    );
}
