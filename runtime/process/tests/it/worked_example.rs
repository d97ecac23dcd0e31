//! One process from its creation to its evidence, with the digests that the reference implementation gives.

use algal_contract::{Digest, Manifest, value};
use algal_process::evidence::Evidence;
use algal_process::{BuiltIn, Dispatch, Mailboxes, Plan, Processes, Seeker};
use algal_runtime::{Runtime, Store};
use algal_store::Database;

#[track_caller]
fn assert_digest(found: impl ToString, hex: &str) {
    assert!(found.to_string().trim_matches('"').ends_with(&format!("sha256:{hex}")), "{}", found.to_string());
}

#[test]
fn frost_watch() {
    let mut store = Database::in_memory();
    let (mailboxes, processes) = (Mailboxes::new(store.clone()), Processes::new(store.clone()));
    let repeated = |digit: &str| Digest::from_hex(&digit.repeat(64)).unwrap();
    let [alerts, replies] =
        ["alerts", "replies"].map(|name| mailboxes.create(name, 64, 65_536, repeated("0")).unwrap());
    assert_digest(&alerts.send, "82c840f46d2c34195e7cbecae12c2f85f6eaeee85dd37a1a81510bc6c9042d9c");
    assert_digest(&replies.receive, "cf69df9b12bfa5ef594681a4305e8f7b28f0920c72968a8cc843e312185389bf");

    let handle = |class: &str| value!({ "type": "cap", "capability": class });
    let edge = |from: &str, cell: &str, port: &str| value!({ "from": { "cell": "in", "port": from }, "to": { "cell": cell, "port": port } });
    let manifest = Manifest::parse(&value!({
        "contract": "algal.organism.v1", "key": "organism:frost-watch", "name": "Frost watch",
        "cells": [
            { "id": "in", "kind": "input", "outputs": { "alert": "json", "inbox": handle("mailbox-receive"), "outbox": handle("mailbox-send") } },
            { "id": "ask", "kind": "tool", "tool": "mailbox.send.v1" },
            { "id": "wait", "kind": "tool", "tool": "mailbox.receive.v1" },
        ],
        "edges": [edge("outbox", "ask", "mailbox"), edge("alert", "ask", "message"), edge("inbox", "wait", "mailbox")],
    }))
    .unwrap();
    assert_digest(
        store.put_manifest(&manifest).unwrap(),
        "8fae8fc7f7ead6fa54d9bdf845ccbea29dad558c9aceea48459ef9918b208388",
    );
    let args =
        value!({ "in": { "alert": { "celsius": -2 }, "inbox": &replies.receive, "outbox": &alerts.send } });
    let plan = Plan::new("orchard", &manifest, args.as_map().unwrap(), 4, true).unwrap();
    processes.claim_new(plan, Vec::new()).unwrap().save().unwrap();

    let dispatch = |woken_by| {
        let (runtime, how) = (
            BuiltIn::connect(Runtime::new(), Some(&mailboxes)),
            Dispatch { woken_by, ..Dispatch::default() },
        );
        let moved = processes.claim("orchard").unwrap().dispatch(runtime, &how).unwrap();
        processes.receipt(&moved.head.record).unwrap().unwrap()
    };
    let first = dispatch(None);
    assert_digest(first.digest, "bca41b67a27147dbd4b63057e7ea0cf1be004237f50ea18907bda210d1d89424");
    assert_digest(first.address(), "d339b42109b037c81ba8d5f62f3fc0663aab836276b9717012493bcfe312ddc9");
    assert_digest(
        first.output("ask", "id").unwrap(),
        "a2f863d9a43c2b99f7590044d627ed9c31f13e6d269343aa37bf696d7a9fbc19",
    );
    let journal = processes.journal("orchard").unwrap();
    let entry = &journal.get("effects").unwrap().as_list().unwrap()[0];
    assert_digest(
        entry.get("digest").unwrap(),
        "b65d04dce25c49c96f8549e9fd74ca776e5e9ed100759385ed6a876853997ee8",
    );

    assert!(processes.due(Seeker::Pass, 9).unwrap().is_empty());
    let reply = mailboxes.send(&replies.send, &value!({ "heaters": "on" }), repeated("1")).unwrap();
    assert_digest(reply, "1faf3bfbf8c03f28cac5b7b691bbf723c90896d157cc16ef587d37eee91939eb");
    assert_eq!(processes.due(Seeker::Pass, 9).unwrap(), ["orchard"]);
    assert_digest(
        dispatch(Some(replies.receive.clone())).digest,
        "3a267304830bfb1f65c752f2a95b2bd9503f92a1db488d7099f9e9e06cc97d2f",
    );

    let history = processes.history("orchard").unwrap();
    let expected = [
        "7891cec2eeaace75bf23c636bdef7e411bad5479ac43f899f11bf780966d7fbe",
        "cbed2ae93fddc6a38197c65083c6e418637ce9d4dd66210a744ef726fe629639",
        "4185e2892f414417df53f47e9d537f8b09ac4de942b4eb894d035672dca5dd75",
        "4815202a45b8e0799fcb519d0287a97b5a701cd19f5cf8d3a6f507aa1c0d6f1a",
        "286151b4f9b8cb1adad0fa53136b241c595b7459022c965981424e562056050b",
    ];
    assert_eq!(history.iter().map(|snapshot| snapshot.digest.hex()).collect::<Vec<_>>(), expected);
    let tools = BuiltIn::ALL.into_iter().map(|tool| (tool.name().into(), tool.signature())).collect();
    let evidence = Evidence::verify(&processes.export("orchard", &tools).unwrap()).unwrap();
    assert_digest(evidence.digest, "1a3fb3eae5c93585171197a92e7d1ed36b82db95d6899256018a4ce09ba5e1fe");
}
