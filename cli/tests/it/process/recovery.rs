//! What the journal allows after a real kill.

use super::*;
use crate::sandbox::at;

/// A process that was killed while its tool was at work.
fn interrupted(source: &str, flags: &str) -> (Sandbox, Value) {
    let sandbox = project(source);
    tool_then(&sandbox, KILL);
    killed(&sandbox, &format!("{START} {flags}"));
    let head = inspect(&sandbox);
    assert_eq!(status(&head), "uncertain");
    (sandbox, head)
}

fn reading() -> String {
    NOTICE.replace("write tool", "read tool")
}

#[test]
fn an_interrupted_read_is_repeated_with_the_same_key() {
    let (sandbox, head) = interrupted(&reading(), "");
    let text = sandbox.run("algal process inspect notice --format text", 0).stdout;
    assert_holds(&text, &["safe to repeat", "main.algal:7:15", &text_at(&head, "digest")]);
    (0..3).for_each(|_| killed(&sandbox, &recover(&head)));
    tool_then(&sandbox, "");
    let recovered = sandbox.run(&recover(&head), 0).json();
    assert_eq!(recovered.get("digest"), project(&reading()).run(START, 0).json().get("digest"));

    let calls = logged(&sandbox, "posts");
    assert!(calls.len() == 5 && calls.iter().all(|call| *call == calls[0]));
    assert_eq!(logged(&sandbox, "asks").len(), 1);
    let journal = sandbox.run("algal process journal notice", 0).json();
    assert_eq!(at(&journal, "effects.1.record.attempt"), 4.into());
    sandbox.refuses(&recover(&head), "RECEIPT_MISMATCH", &["not an uncertain head"]);
}

#[test]
fn a_chosen_number_of_recoveries_runs_out_until_a_person_gives_more() {
    let (sandbox, head) = interrupted(&reading(), "--max-recoveries 1");
    killed(&sandbox, &recover(&head));
    sandbox.refuses(&recover(&head), "BUDGET_EXHAUSTED", &["recoveries"]);
    assert_eq!(logged(&sandbox, "posts").len(), 2);
    assert_holds(
        &sandbox.run("algal process inspect notice", 0).stderr,
        &["no recovery left", "settle notice --not-done"],
    );
    tool_then(&sandbox, "");
    assert_eq!(status(&sandbox.run("algal process settle notice --not-done", 0).json()), "suspended");
}

#[test]
fn a_tool_may_be_mended_before_a_recovery_but_not_become_a_write() {
    let (sandbox, head) = interrupted(&reading(), "");
    tool_then(&sandbox, "");
    register(&sandbox, "write", "sh post.sh");
    sandbox.refuses(&recover(&head), "INTERFACE_MISMATCH", &["post.v1", "`write` tool"]);
    assert_eq!((inspect(&sandbox), logged(&sandbox, "posts").len()), (head.clone(), 1));
    register(&sandbox, "read", "sh post.sh");
    assert_eq!(status(&sandbox.run(&recover(&head), 0).json()), "suspended");
}

#[test]
fn an_unacknowledged_write_is_explained_at_its_line_and_never_sent_again() {
    let (sandbox, head) = interrupted(NOTICE, "");
    tool_then(&sandbox, "");
    sandbox.write("main.algal", "// All changed.\n");
    for command in ["process inspect", "diagnose"] {
        let text = sandbox.run(&format!("algal {command} notice --format text"), 0).stdout;
        assert_holds(
            &text,
            &["main.algal:7:15", "call post using { line: draft }", "may or may not have happened"],
        );
    }
    sandbox.refuses(&recover(&head), "IO_FAILED", &["tool:post.v1", "never sent again"]);
    sandbox.refuses(&format!("algal process tick notice {HOST}"), "IO_FAILED", &["uncertain"]);
    assert_eq!(at(&sandbox.run(&format!("algal process schedule {HOST}"), 0).json(), "ticks"), 0.into());
    assert_eq!((inspect(&sandbox), posts(&sandbox).len()), (head, 1));
}

#[test]
fn a_write_whose_tool_dies_is_uncertain_too() {
    let sandbox = project(NOTICE);
    tool_then(&sandbox, "kill -9 $$");
    assert_holds(&sandbox.run(START, 2).stderr, &["main.algal:7:15", "no known ending"]);
    sandbox.refuses(&recover(&inspect(&sandbox)), "IO_FAILED", &["never sent again"]);
}

#[test]
fn abandoning_retires_a_process_and_keeps_its_evidence() {
    let (sandbox, head) = interrupted(&reading(), "");
    assert_eq!(sandbox.run("algal process abandon notice", 0).json(), head);
    assert_eq!(sandbox.run("algal process list", 0).stdout, "{\"processes\":[]}\n");
    assert_eq!(at(&sandbox.run("algal process list --all", 0).json(), "processes.0"), head);
    sandbox.refuses(&recover(&head), "IO_FAILED", &["abandoned"]);
    let text = sandbox.run("algal process inspect notice --format text", 0).stdout;
    assert!(text.contains("abandoned") && !text.contains("algal process"), "{text}");
    sandbox.run("algal process export notice --out evidence.json", 0);
    assert_eq!(
        text_at(&sandbox.run("algal process verify-evidence evidence.json", 0).json(), "status"),
        "uncertain"
    );
}
