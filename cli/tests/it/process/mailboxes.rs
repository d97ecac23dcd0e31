//! `algal mailbox`.

use algal_contract::value;

use super::reference::{LISTEN, listener};
use super::*;
use crate::sandbox::{Ran, at};

fn send(sandbox: &Sandbox, mailbox: &Value, message: &str, key: u8) -> String {
    sandbox.write("message.json", message);
    format!("algal mailbox send {} message.json --idempotency-key sha256:{key:064}", text_at(mailbox, "send"))
}

#[test]
fn messages_come_once_and_in_order_of_arrival() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    let receive = format!("algal mailbox receive {}", text_at(&mailbox, "receive"));
    let first = sandbox.run(&send(&sandbox, &mailbox, "\"first\"", 2), 0).json();
    sandbox.run(&send(&sandbox, &mailbox, "\"second\"", 1), 0);
    let hashed = value!({
        "contract": "algal.mailbox-message.v1", "idempotencyKey": format!("sha256:{:064}", 2), "mailbox": "desk", "value": "first",
    });
    assert_eq!(first, value!({ "id": hashed.digest() }));
    assert_eq!(sandbox.run(&receive, 0).json(), value!({ "id": hashed.digest(), "message": "first" }));
    assert_eq!(sandbox.run(&format!("{receive} --format text"), 0).stdout, "second\n");
    assert_eq!(sandbox.run(&send(&sandbox, &mailbox, "\"first\"", 2), 0).json(), first);
    sandbox.refuses(&receive, "EFFECT_SUSPENDED", &["mailbox \"desk\" is empty"]);
}

#[test]
fn failures_have_their_fixed_words_and_order() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk --max-messages 1 --max-message-bytes 4", 0).json();
    let fails = |mailbox: &Value, message, key, code, words: &str| {
        let error = sandbox.refuses(&send(&sandbox, mailbox, message, key), code, &[]);
        assert_eq!(text_at(&error, "message"), words);
    };
    sandbox.run(&send(&sandbox, &mailbox, "1", 1), 0);
    sandbox.run(&send(&sandbox, &mailbox, "1", 1), 0);
    fails(&mailbox, "2", 2, "MAILBOX_FULL", "mailbox \"desk\" is full");
    fails(&mailbox, "2", 1, "DIGEST_MISMATCH", "idempotency key already claims a different mailbox message");
    fails(&mailbox, "12345", 1, "BUDGET_EXHAUSTED", "mailbox message 5B exceeds 4B");

    let revoke = format!("algal mailbox revoke {}", text_at(&mailbox, "send"));
    assert_eq!(sandbox.run(&revoke, 0).json(), value!({ "handle": at(&mailbox, "send"), "revoked": true }));
    sandbox.refuses(&revoke, "CAPABILITY_DENIED", &[]);
    fails(&mailbox, "12345", 1, "CAPABILITY_DENIED", "capability is not active");
    let foreign = Sandbox::new().run("algal mailbox create desk", 0).json();
    fails(&foreign, "12345", 1, "CAPABILITY_DENIED", "capability is not admitted");
    fails(
        &value!({ "send": at(&mailbox, "receive") }),
        "1",
        3,
        "CAPABILITY_DENIED",
        "capability is not admitted",
    );
    sandbox.run(&format!("algal mailbox receive {}", text_at(&mailbox, "receive")), 0);
}

#[test]
fn creating_again_changes_nothing() {
    let sandbox = Sandbox::new();
    let [second, first] =
        ["desk", "alerts"].map(|name| sandbox.run(&format!("algal mailbox create {name}"), 0).json());
    assert_eq!([at(&first, "maxMessages"), at(&first, "maxMessageBytes")], [64.into(), 65_536.into()]);
    assert_eq!(sandbox.run("algal mailbox create desk", 0).json(), second);
    sandbox.refuses("algal mailbox create desk --max-messages 2", "PARSE_FAILED", &["other limits"]);
    sandbox.refuses("algal mailbox create Desk", "PARSE_FAILED", &["cannot name a mailbox"]);
    let listed = sandbox.run("algal mailbox list", 0).json();
    assert_eq!(listed, value!({ "dir": ".algal/mailboxes", "mailboxes": [first, second] }));
}

/// Each kind of message at `size`: its bytes, its items, its keys and its levels.
fn messages([bytes, items, keys, levels]: [usize; 4]) -> [String; 4] {
    let members = Vec::from_iter((0..keys).map(|key| format!("\"k{key}\":0"))).join(",");
    [
        format!("\"{}\"", "x".repeat(bytes - 2)),
        format!("[{}]", vec!["0"; items].join(",")),
        format!("{{{members}}}"),
        "[".repeat(levels) + &"]".repeat(levels),
    ]
}

#[test]
fn a_program_can_receive_whatever_send_accepts() {
    let sandbox = Sandbox::new();
    let pairs = messages([65_280, 1_024, 256, 28]).into_iter().zip(messages([65_281, 1_025, 257, 29]));
    for (key, (largest, too_large)) in (0..).zip(pairs) {
        let mailbox = listener(&sandbox, &format!("p{key}"), "desk", "");
        sandbox.refuses(
            &send(&sandbox, &mailbox, &too_large, key),
            "BUDGET_EXHAUSTED",
            &["a program can read at most"],
        );
        sandbox.run(&send(&sandbox, &mailbox, &largest, key), 0);
        assert_eq!(status(&sandbox.run(&format!("algal process tick p{key}"), 0).json()), "complete");
    }
}

#[test]
fn a_message_for_other_receivers_is_left_for_them_and_the_process_waits() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create bulk --max-message-bytes 250000", 0).json();
    let (inbox, large) = (text_at(&mailbox, "receive"), &messages([200_000, 0, 0, 0])[0]);
    sandbox.run(&send(&sandbox, &mailbox, large, 1), 0);
    sandbox.run(&send(&sandbox, &mailbox, "1", 2), 0);
    listener(&sandbox, "other", "desk", "");
    let waiting = sandbox.run(&format!("algal process start notice listen.algal --arg inbox={inbox}"), 0);
    assert_holds(&waiting.stderr, &["200000 bytes", "left in the mailbox"]);
    assert_eq!(
        at(&sandbox.run(&format!("algal mailbox receive {inbox}"), 0).json(), "message").canonical(),
        *large
    );
    assert_eq!(status(&sandbox.run("algal process tick notice", 0).json()), "complete");
}

#[test]
fn a_program_with_a_larger_context_receives_a_larger_message() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create bulk --max-message-bytes 250000", 0).json();
    sandbox.run(&send(&sandbox, &mailbox, &messages([200_000, 0, 0, 0])[0], 1), 0);
    sandbox.write("roomy.algal", LISTEN.replace("budget {", "budget { max_context_bytes: 262144,"));
    let start =
        format!("algal process start notice roomy.algal --arg inbox={}", text_at(&mailbox, "receive"));
    assert_eq!(status(&sandbox.run(&start, 0).json()), "complete");
}

#[test]
fn a_message_that_cannot_be_printed_stays_first() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    [1, 2].iter().for_each(|key| _ = sandbox.run(&send(&sandbox, &mailbox, &key.to_string(), *key), 0));
    let receive = format!("algal mailbox receive {} --format text", text_at(&mailbox, "receive"));
    Ran::of(&mut sandbox.command_after("exec > /dev/full", &receive), 2);
    // A pipe's other end could live on for a moment in another test's child.
    let (writer, reader) = std::os::unix::net::UnixStream::pair().unwrap();
    reader.shutdown(std::net::Shutdown::Read).unwrap();
    Ran::of(sandbox.command(&receive).stdout(std::os::fd::OwnedFd::from(writer)), 2);
    assert_eq!(sandbox.run(&receive, 0).stdout, "1\n");
}

#[test]
fn a_failure_that_quotes_a_caught_refusal_is_the_programs_own() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk --max-messages 1", 0).json();
    sandbox.run(&send(&sandbox, &mailbox, "1", 1), 0);
    let port = |cell, port| value!({ "cell": cell, "port": port });
    let manifest = value!({
        "contract": "algal.organism.v1", "key": "organism:sender", "name": "Sender",
        "cells": [
            { "id": "in", "kind": "input", "outputs": { "to": { "type": "cap", "capability": "mailbox-send" }, "note": "json" } },
            { "id": "send", "kind": "tool", "tool": "mailbox.send.v1" },
            { "id": "give-up", "kind": "expr", "inputs": { "error": "json" }, "output": { "kind": "text" },
              "expr": { "contract": "algal.expr.ext.v1", "program": ["fail", ["get", "error", "message"]] } },
        ],
        "edges": [
            { "from": port("in", "to"), "to": port("send", "mailbox") },
            { "from": port("in", "note"), "to": port("send", "message") },
            { "from": port("send", "id"), "to": port("give-up", "error"), "on": "fail" },
        ],
    });
    sandbox.write("m.json", manifest.canonical());
    sandbox.write("a.json", value!({ "in": { "to": at(&mailbox, "send"), "note": 2 } }).canonical());
    assert_eq!(status(&sandbox.run("algal process start p m.json --args a.json", 1).json()), "failed");
}

#[test]
fn a_sender_waits_for_room_unless_it_catches_the_refusal() {
    for (body, ending) in [
        ("call send using { mailbox, message: 2 }", "suspended"),
        ("try { call send using { mailbox, message: 2 } } catch { null }", "complete"),
    ] {
        let sandbox = project(&format!(
            r#"record Sent {{ id: text }}
            write tool send(mailbox: cap "mailbox-send", message: json) -> Sent from "mailbox.send.v1"
            program p(mailbox: cap "mailbox-send") -> json {{ budget {{ max_agent_calls: 0 }} return {body} }}"#
        ));
        let mailbox = sandbox.run("algal mailbox create desk --max-messages 1", 0).json();
        sandbox.run(&send(&sandbox, &mailbox, "1", 1), 0);
        let start =
            format!("algal process start notice main.algal --arg mailbox={}", text_at(&mailbox, "send"));
        assert_eq!(status(&sandbox.run(&start, 0).json()), ending);
        sandbox.run(&format!("algal mailbox receive {}", text_at(&mailbox, "receive")), 0);
        sandbox.run("algal process schedule", 0);
        assert_eq!(status(&inspect(&sandbox)), "complete");
        sandbox.run("algal process verify notice", 0);
    }
}
