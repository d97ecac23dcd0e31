//! The commands that the reference has, with its JSON.

use algal_contract::value;

use super::*;
use crate::sandbox::{at, manifest};

pub(super) const LISTEN: &str = r#"record Letter { id: text, message: json }
write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"

program listen(inbox: cap "mailbox-receive") -> json {
  budget { max_agent_calls: 0 }
  return call receive using { mailbox: inbox }
}"#;

/// Creates a process that waits for a message in this mailbox, and gives the mailbox.
pub(super) fn listener(sandbox: &Sandbox, name: &str, mailbox: &str, flags: &str) -> Value {
    let mailbox = sandbox.run(&format!("algal mailbox create {mailbox}"), 0).json();
    sandbox.write("listen.algal", LISTEN);
    let inbox = text_at(&mailbox, "receive");
    sandbox.run(&format!("algal process create {name} listen.algal --arg inbox={inbox} {flags}"), 0);
    mailbox
}

pub(super) fn deliver(sandbox: &Sandbox, mailbox: &Value) {
    sandbox.write("hello.json", "\"hello\"");
    sandbox.run(&format!("algal mailbox send {} hello.json", text_at(mailbox, "send")), 0);
}

/// The processes that one pass dispatched, each with its status.
fn schedule(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let pass = sandbox.run(&format!("algal process schedule {flags}"), 0).json();
    let heads = pass.get("processes").unwrap().as_list().unwrap();
    assert_eq!(at(&pass, "ticks"), heads.len().into());
    heads.iter().map(|head| format!("{} {}", text_at(head, "process.name"), status(head))).collect()
}

#[test]
fn a_process_is_created_ticked_woken_and_verified() {
    let sandbox = Sandbox::new();
    let mailbox = listener(&sandbox, "notice", "desk", "");
    let (origin, inbox) = (inspect(&sandbox), at(&mailbox, "receive"));
    let record = value!({
        "contract": "algal.process.v1", "name": "notice", "args": { "input": { "inbox": &inbox } },
        "manifestDigest": at(&sandbox.run("algal digest listen.algal", 0).json(), "digest"),
        "maxGenerations": 16, "generation": 0, "status": "ready", "wake": [],
    });
    assert_eq!(origin, value!({ "digest": record.digest(), "process": record }));
    let waiting = sandbox.run("algal process tick notice --journal", 0).json();
    assert_eq!(sandbox.run("algal process list", 0).json(), value!({ "processes": [&waiting] }));
    assert_eq!(at(&waiting, "process.wake"), value!([&inbox]));
    let journal = sandbox.run("algal process journal notice", 0).json();
    assert_eq!(at(&journal, "header.intent"), at(&waiting, "process.previous"));
    assert_eq!(text_at(&journal, "effects.0.record.receipt.error.code"), "EFFECT_SUSPENDED");

    assert!(schedule(&sandbox, "").is_empty());
    deliver(&sandbox, &mailbox);
    assert_eq!(schedule(&sandbox, "--journal"), ["notice complete"]);
    let head = inspect(&sandbox);
    assert_eq!(at(&head, "process.cause"), inbox);
    assert_eq!(
        sandbox.run("algal process verify notice", 0).json(),
        value!({ "ok": true, "generations": 2, "receipts": 2, "digest": at(&head, "digest") })
    );
    sandbox.refuses("algal process tick notice", "IO_FAILED", &["complete"]);
    let again =
        format!("algal process create notice listen.algal --arg inbox={}", text_at(&mailbox, "receive"));
    sandbox.refuses(&again, "IO_FAILED", &["exists"]);
    sandbox.refuses("algal process inspect nobody", "STORE_MISS", &["nobody"]);
}

#[test]
fn a_pass_keeps_to_its_limit_and_one_message_wakes_one_waiter() {
    let sandbox = Sandbox::new();
    let [mailbox, ..] = ["c", "b"].map(|name| listener(&sandbox, name, "desk", ""));
    listener(&sandbox, "a", "desk", "--max-generations 1");
    assert_eq!(schedule(&sandbox, "--max-ticks 2"), ["a suspended", "b suspended"]);
    assert_eq!(schedule(&sandbox, ""), ["c suspended"]);
    deliver(&sandbox, &mailbox);
    assert_eq!(schedule(&sandbox, ""), ["b complete"]);
    sandbox.refuses("algal process tick a", "BUDGET_EXHAUSTED", &["generations"]);
}

#[test]
fn a_revoked_handle_does_not_stop_a_pass() {
    let sandbox = Sandbox::new();
    let mailboxes = ["a", "b"].map(|name| listener(&sandbox, name, name, ""));
    schedule(&sandbox, "");
    mailboxes.iter().for_each(|mailbox| deliver(&sandbox, mailbox));
    sandbox.run(&format!("algal mailbox revoke {}", text_at(&mailboxes[0], "receive")), 0);
    assert_eq!(schedule(&sandbox, ""), ["b complete"]);
    assert_eq!(status(&sandbox.run("algal process tick a", 1).json()), "failed");
}

#[test]
fn a_recovery_reads_the_slot_that_was_read_and_writes_none_twice() {
    let sandbox = project("read tool");
    let cells = r#""cells": [{"id": "old", "kind": "slot", "name": "count", "mode": "read", "default": 0},
        {"id": "next", "kind": "fn", "fn": "inc.v1"}, {"id": "new", "kind": "slot", "name": "count", "mode": "write"},
        {"id": "text", "kind": "expr", "inputs": {"n": "json"}, "output": {"kind": "text"}, "expr": {"contract": "algal.expr.v1", "program": "x"}},
        {"id": "post", "kind": "tool", "tool": "post.v1"}],
      "edges": [{"from": {"cell": "old", "port": "data"}, "to": {"cell": "next", "port": "value"}},
        {"from": {"cell": "next", "port": "value"}, "to": {"cell": "new", "port": "data"}},
        {"from": {"cell": "new", "port": "data"}, "to": {"cell": "text", "port": "n"}},
        {"from": {"cell": "text", "port": "out"}, "to": {"cell": "post", "port": "line"}}]"#;
    sandbox.write("main.json", manifest(cells));
    tool_then(&sandbox, KILL);
    killed(&sandbox, &format!("algal process start notice main.json {HOST}"));
    assert_eq!(sandbox.run("algal slot get count", 0).stdout, "1\n");
    sandbox.write("five.json", "5");
    sandbox.run("algal slot set count five.json", 0);
    tool_then(&sandbox, "");
    assert_eq!(status(&sandbox.run(&recover(&inspect(&sandbox)), 0).json()), "complete");
    assert_eq!(sandbox.run("algal slot get count", 0).stdout, "5\n");
    sandbox.run("algal process export notice", 0);
}
