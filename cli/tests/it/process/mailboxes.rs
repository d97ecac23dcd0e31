//! `algal mailbox`.

use algal_contract::value;

use super::*;
use crate::sandbox::at;

fn send(sandbox: &Sandbox, mailbox: &Value, message: &str, key: u8) -> String {
    sandbox.write("message.json", message);
    format!("algal mailbox send {} message.json --idempotency-key sha256:{key:064}", text_at(mailbox, "send"))
}

#[test]
fn messages_come_once_and_in_key_order() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    let receive = format!("algal mailbox receive {}", text_at(&mailbox, "receive"));
    let later = sandbox.run(&send(&sandbox, &mailbox, "\"later\"", 2), 0).json();
    sandbox.run(&send(&sandbox, &mailbox, "\"sooner\"", 1), 0);
    let hashed = value!({
        "contract": "algal.mailbox-message.v1", "idempotencyKey": format!("sha256:{:064}", 2), "mailbox": "desk", "value": "later",
    });
    assert_eq!(later, value!({ "id": hashed.digest() }));
    assert_eq!(sandbox.run(&format!("{receive} --format text"), 0).stdout, "sooner\n");
    assert_eq!(sandbox.run(&receive, 0).json(), value!({ "id": hashed.digest(), "message": "later" }));
    assert_eq!(sandbox.run(&send(&sandbox, &mailbox, "\"later\"", 2), 0).json(), later);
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
