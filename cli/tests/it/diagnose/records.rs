//! Runs of the `inbox` example that end in other ways. Scripted answers can neither suspend a run nor report an
//! executor's error, so those receipts are rewritten from one that ran out of answers.

use algal_contract::receipt::{CellRecord, EventKind, Outcome, Receipt, Status};
use algal_contract::{Error, ErrorCode, Map, value};

use super::{DIVISION, failed_division, rewrite, without_trailing_spaces};
use crate::sandbox::{INBOX, Sandbox, at, text_at};

/// A sandbox whose `run.json` got one answer, and failed for want of a second.
fn unanswered() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("one.json", value!({ "b1-body": ["Dear guest"] }).canonical());
    let line = format!("algal run {INBOX} --args examples/inbox/args.json --responses one.json");
    sandbox.write("run.json", sandbox.run(&line, 1).stdout);
    sandbox
}

fn text(sandbox: &Sandbox, flags: &str) -> String {
    let line = format!("algal diagnose run.json --source {INBOX} --format text {flags}");
    without_trailing_spaces(&sandbox.run(&line, 0).stdout)
}

/// Makes the last attempt, and all that failed with it, fail with `error`.
fn fail_with(receipt: &mut Receipt, error: &Error) {
    receipt.effects.last_mut().unwrap().result = Err(error.clone());
    receipt.failure.as_mut().unwrap().error = error.clone();
    receipt
        .cells
        .values_mut()
        .filter_map(|record| record.failure.as_mut())
        .for_each(|it| *it = error.clone());
}

#[test]
fn scripted_answers_run_out() {
    insta::assert_snapshot!(text(&unanswered(), ""));
}

#[test]
fn there_is_no_executor() {
    let sandbox = Sandbox::with_examples();
    sandbox.record_with_no_executor(INBOX, "--args examples/inbox/args.json");
    assert!(text(&sandbox, "").starts_with("error[EFFECT_UNBOUND]: this `generate` needs a model"));
}

#[test]
fn a_handled_failure_is_listed_once() {
    let sandbox = unanswered();
    rewrite(&sandbox, |receipt| {
        fail_with(receipt, &Error::new(ErrorCode::EffectFailed, "HTTP 503 for key hunter2"));
        let result = receipt.cells.entry("result".into()).or_insert(CellRecord::new(Status::Committed));
        result.outputs = Some(Map::new().with("out", "fallback"));
        (receipt.outcome, receipt.failure) = (Outcome::Complete, None);
    });
    insta::assert_snapshot!(text(&sandbox, ""));
    assert!(!text(&sandbox, "--no-values").contains("hunter2"));
    assert_eq!(
        at(&sandbox.run(&format!("algal diagnose run.json --source {INBOX}"), 0).json(), "issues"),
        value!([])
    );
}

#[test]
fn an_executors_message_is_clipped_or_hidden_in_json() {
    let sandbox = unanswered();
    rewrite(&sandbox, |receipt| fail_with(receipt, &Error::new(ErrorCode::EffectFailed, "m".repeat(600))));
    let message = |flags| {
        let report = sandbox.run(&format!("algal diagnose run.json --source {INBOX} {flags}"), 0).json();
        text_at(&report, "issues.0.message")
    };
    assert_eq!(message(""), "m".repeat(511) + "…");
    assert_eq!(message("--no-values"), "<hidden>");
}

#[test]
fn a_suspended_run_says_what_it_waits_for() {
    let sandbox = unanswered();
    let mut deepest = None;
    rewrite(&sandbox, |receipt| {
        fail_with(receipt, &Error::new(ErrorCode::EffectSuspended, "queued for review"));
        for record in receipt.cells.values_mut().filter(|record| record.status == Status::Failed) {
            (record.status, record.failure) = (Status::Suspended, None);
        }
        for event in receipt.events.iter_mut().filter(|event| event.kind == EventKind::CellFail) {
            event.kind = EventKind::CellSuspend;
        }
        receipt.outcome = Outcome::Suspended;
        deepest = receipt.failure.take().unwrap().path;
    });
    insta::assert_snapshot!(text(&sandbox, ""));
    let issue = at(&sandbox.run(&format!("algal diagnose run.json --source {INBOX}"), 0).json(), "issues.0");
    assert_eq!((text_at(&issue, "kind"), issue.get("code")), ("suspension".into(), None));
    assert_eq!(text_at(&issue, "path"), deepest.unwrap());
}

#[test]
fn a_failure_that_the_recorded_values_do_not_explain_is_left_as_recorded() {
    let sandbox = failed_division();
    let message = r#"expr {"code":"EXPR_NUM","op":"div"}"#;
    rewrite(&sandbox, |receipt| receipt.failure.as_mut().unwrap().error.message = message.into());
    let line = format!("algal diagnose run.json --source {DIVISION} --format text");
    let report = sandbox.run(&line, 0).stdout;
    assert!(
        report.starts_with(&format!("error[EXPR_FAILED]: {message}\n")) && !report.contains("this is"),
        "{report}"
    );
}
