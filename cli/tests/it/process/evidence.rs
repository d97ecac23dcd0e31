//! Evidence, and explaining a process from its name or its evidence.

use algal_contract::Digest;

use super::*;
use crate::sandbox::{at, files_under, manifest};

#[test]
fn evidence_verifies_in_an_empty_folder_unless_it_is_edited() {
    let sandbox = project(NOTICE);
    let ended = sandbox.run(&answer("approve", &sandbox.run(START, 0).json()), 0).json();
    let evidence = sandbox.run("algal process export notice", 0).stdout;
    drop(sandbox);
    let empty = Sandbox::new();
    empty.write("evidence.json", &evidence);
    let (head, digest) = (text_at(&ended, "digest"), Digest::of_bytes(evidence.as_bytes()));
    assert_eq!(
        empty.run("algal process verify-evidence evidence.json", 0).json().canonical(),
        format!(
            r#"{{"digest":"{head}","evidenceDigest":"{digest}","generations":2,"ok":true,"receipts":2,"status":"complete"}}"#
        )
    );
    assert!(files_under(&empty.path("")).len() == 1 && !empty.path(".algal").exists());
    empty.refuses("algal process verify-evidence evidence.json --dir store", "PARSE_FAILED", &["--dir"]);
    empty.write("evidence.json", evidence.replace("Pier closed.", "Pier opened."));
    empty.refuses("algal process verify-evidence evidence.json", "DIGEST_MISMATCH", &["evidence.json"]);
}

#[test]
fn diagnose_and_report_take_a_name_or_evidence() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    sandbox.run("algal process export notice --out evidence.json", 0);
    let text = sandbox.run("algal diagnose notice --format text", 0).stdout;
    assert_holds(
        &text,
        &["waiting for approval", "main.algal:8:18", "algal process approve notice --proposal"],
    );
    let by_name = sandbox.run("algal diagnose notice", 0).json();
    assert_eq!(sandbox.run("algal diagnose evidence.json --source main.algal", 0).json(), by_name);

    let bare = sandbox.run("algal diagnose evidence.json", 0).json();
    assert_eq!(at(&bare, "issues.0.path"), at(&waiting, "pending.path"));
    assert_eq!(at(&bare, "receiptDigest"), at(&by_name, "receiptDigest"));
    assert_holds(
        &sandbox.run("algal diagnose evidence.json --format text", 0).stdout,
        &["suspended", "--source"],
    );
    for run in ["notice", "evidence.json"] {
        let page = sandbox.run(&format!("algal report {run}"), 0);
        assert_holds(&page.stdout, &["<html", "Pier closed."]);
        assert_eq!(page.stderr, "");
    }
    sandbox.refuses("algal diagnose nobody", "PARSE_FAILED", &["no such file", "no process"]);
}

#[test]
fn a_value_stored_later_does_not_strand_an_earlier_receipt() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    let cells = r#""cells": [
        {"id": "first", "kind": "input", "outputs": {"file": "ref"}},
        {"id": "handle", "kind": "expr", "inputs": {"why": "json"}, "output": {"kind": "text"},
         "expr": {"contract": "algal.expr.v1", "program": "absent"}},
        {"id": "in", "kind": "input", "outputs": {"inbox": {"type": "cap", "capability": "mailbox-receive"}}},
        {"id": "wait", "kind": "tool", "tool": "mailbox.receive.v1"}],
      "edges": [
        {"from": {"cell": "first", "port": "file"}, "to": {"cell": "handle", "port": "why"}, "on": "fail"},
        {"from": {"cell": "in", "port": "inbox"}, "to": {"cell": "wait", "port": "mailbox"}}]"#;
    sandbox.write("main.json", manifest(cells));
    sandbox.write("late.json", "\"late\"");
    let (late, inbox) = (Value::from("late").digest(), text_at(&mailbox, "receive"));
    sandbox.write("args.json", format!(r#"{{"first": {{"file": "{late}"}}, "in": {{"inbox": "{inbox}"}}}}"#));
    assert_eq!(
        status(&sandbox.run("algal process start notice main.json --args args.json", 0).json()),
        "suspended"
    );

    sandbox.run("algal store put late.json", 0);
    let check = || {
        sandbox.run("algal process verify notice", 0);
        let evidence = json::parse(sandbox.run("algal process export notice", 0).stdout).unwrap();
        assert_eq!(text_at(&evidence, "missing.values.0"), late.to_string());
    };
    check();
    sandbox.run(&format!("algal mailbox send {} late.json", text_at(&mailbox, "send")), 0);
    assert_eq!(status(&sandbox.run("algal process tick notice", 0).json()), "complete");
    check();
}

#[test]
fn a_process_or_its_evidence_becomes_a_test() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    sandbox.run(&answer("approve", &waiting), 0);
    sandbox.run("algal process export notice --out e.json", 0);
    let [by_name, by_file] = ["notice", "e.json"]
        .map(|run| sandbox.run(&format!("algalc test --from-receipt {run} main.algal"), 0).stdout);
    assert_eq!(by_name, by_file);
    sandbox.write("main.algal", format!("{NOTICE}{by_name}"));
    assert_holds(&sandbox.run("algalc test main.algal", 0).stdout, &["1 passed"]);
}

#[test]
fn no_output_replaces_the_source_the_tools_or_the_settings() {
    let sandbox = project(NOTICE);
    sandbox.write("algal.toml", "");
    sandbox.run(START, 0);
    for command in ["report", "process export"] {
        for input in ["main.algal", "tools.json", "algal.toml"] {
            let line = format!("algal {command} notice --tools tools.json --out {input}");
            sandbox.refuses(&line, "PARSE_FAILED", &[input, "also an input"]);
        }
    }
}
