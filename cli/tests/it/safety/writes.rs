//! A write is never made twice, and never dropped as the repeat of another.

use std::collections::BTreeSet;

use super::*;
use crate::sandbox::at;
use crate::waiting::with_enough_time;

/// Pays until a payment is seen to succeed.
fn insistent() -> String {
    format!(
        "return repeat done from false as boolean until done max_rounds 3 {{\ntry {{ let paid = {PAY}\nyield paid.ok }} catch {{ false }}\n}}"
    )
}

fn keys(sandbox: &Sandbox) -> Vec<String> {
    payments(sandbox).iter().map(|call| text_at(call, "idempotencyKey")).collect()
}

#[test]
fn nothing_handles_a_write_whose_outcome_is_unknown() {
    for (script, cause) in [
        ("sleep 100", "timed out"),
        ("kill -9 0", "terminated by signal"),
        ("sh -c 'kill -9 $$'; exit $?", "exited 137"),
        ("no-such-program", "exited 127"),
        ("timeout 0.01 sleep 100", "exited 124"),
        ("yes", "response unavailable"),
        ("echo Paid.", "not JSON"),
        ("true", "not JSON"),
        ("echo 7", "it answered 7"),
        ("echo {}", "output.ok is missing"),
        (r#"echo '{"ok": "tx-41"}'"#, r#"it answered {"ok":"tx-41"}"#),
        (r#"echo '{"ok": true, "id": 1}'"#, "undeclared output"),
    ] {
        let (sandbox, ran) = with_enough_time(|limit| {
            let sandbox = project(&insistent(), &format!("touch paid; {script}"));
            if cause == "timed out" {
                configure(&sandbox, &format!("timeout_ms = {limit}"));
            }
            let ran = sandbox.run(RUN, 1);
            sandbox.path("paid").exists().then_some((sandbox, ran))
        });
        let (message, keys) = (text_at(&ran.json(), "failure.message"), keys(&sandbox));
        assert_eq!(keys.len(), 1, "{script}");
        assert!(
            message.starts_with(&format!("uncertain write: pay.v1 with the key {}", keys[0])),
            "{message}"
        );
        assert!(message.contains(cause) && ran.stderr.contains("It may have taken effect"), "{message}");
        verifies(&sandbox, &ran.json());
        assert_eq!(sandbox.run("algal resume run.json main.algal", 1).stdout, ran.stdout);
        assert_eq!(payments(&sandbox).len(), 1, "{script}");
    }
}

#[test]
fn nor_one_whose_answer_suits_the_host_and_not_the_source() {
    let sandbox = project(&insistent(), r#"echo '{"ok": "pending"}'"#);
    configure(&sandbox, "outputs = { ok = 'json' }");
    sandbox.write("bundle.json", sandbox.run("algal pack main.algal", 0).stdout);
    let receipt = sandbox.run(RUN, 1).json();
    assert_eq!((text_at(&receipt, "failure.code"), payments(&sandbox).len()), ("TYPE_MISMATCH".into(), 1));
    verifies(&sandbox, &receipt);
    sandbox.run("algal resume run.json main.algal", 1);
    sandbox.run("algal process start a main.algal --arg x=1", 1);
    configure(&sandbox, "inputs = { id = 'json' }");
    sandbox.run("algal run bundle.json --arg x=1", 1);
    assert_eq!(payments(&sandbox).len(), 3);
}

#[test]
fn every_command_stops_at_it() {
    let sandbox = project(&insistent(), "kill -9 0");
    assert_eq!(at(&sandbox.run("algal call main.algal --arg x=1", 1).json(), "uncertain"), true.into());
    let dispatches = [
        ("a", "start a main.algal --arg x=1", 2),
        ("b", "start b main.algal --arg x=1 --no-journal", 2),
        ("c", "tick c", 2),
        ("d", "schedule", 1),
    ];
    for (made, (name, command, exit)) in (2..).zip(dispatches) {
        if !command.starts_with("start") {
            sandbox.run(&format!("algal process create {name} main.algal --arg x=1"), 0);
        }
        sandbox.run(&format!("algal process {command}"), exit);
        assert_eq!((status(&sandbox, name), payments(&sandbox).len()), ("uncertain".into(), made));
        sandbox.refuses(&format!("algal process tick {name}"), "IO_FAILED", &["uncertain"]);
    }
}

#[test]
fn a_failure_that_the_tool_reports_is_handled_and_listed() {
    let sandbox = project(&insistent(), &format!("[ -f failed ] || {{ touch failed; exit 1; }}; {PAID}"));
    let answer = sandbox.run("algal call main.algal --arg x=1", 0).json();
    assert_eq!((at(&answer, "handled").as_list().unwrap().len(), payments(&sandbox).len()), (1, 2));
    assert_eq!(text_at(&answer, "handled.0.code"), "EFFECT_FAILED");
    assert!(text_at(&answer, "handled.0.path").ends_with("/tool-1"));
    assert!(sandbox.run("algal call main.algal --arg x=1", 0).json().get("handled").is_none());
    fs::remove_file(sandbox.path("failed")).unwrap();
    assert_eq!(
        at(&sandbox.run("algal process start a main.algal --arg x=1", 0).json(), "handled"),
        at(&answer, "handled")
    );
}

#[test]
fn each_run_has_keys_of_its_own_and_the_same_receipt() {
    let sandbox = project(&format!("return {PAY}"), PAID);
    assert_eq!(sandbox.run(RUN, 0).stdout, sandbox.run(RUN, 0).stdout);
    sandbox.run("algal call main.algal --arg x=1", 0);
    assert_eq!(BTreeSet::from_iter(keys(&sandbox)).len(), 3);
}

#[test]
fn a_resumed_run_keeps_its_keys() {
    let sandbox = project(&format!("return {PAY}"), "exit 75");
    let [first, second] = [(); 2].map(|()| sandbox.run(RUN, 1).json());
    verifies(&sandbox, &first);
    let again = sandbox.run("algal resume run.json main.algal", 1).json();
    pay_then(&sandbox, PAID);
    for checkpoint in [again, second] {
        verifies(&sandbox, &checkpoint);
        assert_eq!(
            text_at(&sandbox.run("algal resume run.json main.algal", 0).json(), "runtime.version"),
            "0.1.0"
        );
    }
    let keys = keys(&sandbox);
    assert_ne!(keys[0], keys[1]);
    assert_eq!(keys[2..], [0, 0, 1].map(|run| keys[run].clone()));
}

#[test]
fn the_mail_of_a_second_run_is_delivered() {
    let sandbox = Sandbox::new();
    let tool = r#"record Sent { id: text } write tool send(mailbox: cap "mailbox-send", message: json) -> Sent from "mailbox.send.v1""#;
    let program = crate::sandbox::pure(
        r#"(out: cap "mailbox-send") -> Sent"#,
        "call send using { mailbox: out, message: 1 }",
    );
    sandbox.write("main.algal", format!("{tool}\n{program}"));
    let desk = sandbox.run("algal mailbox create desk", 0).json();
    for _ in 0..2 {
        verifies(
            &sandbox,
            &sandbox.run(&format!("algal run main.algal --arg out={}", text_at(&desk, "send")), 0).json(),
        );
        sandbox.run(&format!("algal mailbox receive {}", text_at(&desk, "receive")), 0);
    }
}
