//! What is said unasked on standard error, once a run has ended.

use std::io::{self, IsTerminal};
use std::path::Path;

use algal::{Program, Run};
use algal_analysis::{Issue, IssueKind, Questions, Values, handled_failures, sent_back_failures};
use algal_contract::receipt::Outcome;
use algal_contract::{Error, ErrorCode, Receipt, Value, value};

use super::diagnosis::Drawing;
use crate::terminal::{self, Format, count, mask_line};

const LISTED: usize = 10;

/// Tells a person why their run did not finish, and anyone which failures it went on from, and of a write that may or
/// may not have happened. `script` is the file of answers, if there was one.
pub(crate) fn tell(run: &Run, script: Option<&Path>, format: Format) {
    let (receipt, program) = (run.receipt(), run.program());
    // Text that goes to a log is read by a person too, who is not helped by the receipt's words for a failure.
    let explains = match receipt.outcome {
        Outcome::Complete => false,
        Outcome::Failed if format == Format::Text => true,
        _ => io::stderr().is_terminal(),
    };
    failures(receipt, program, explains);
    if let Some(script) = script.map(Path::display) {
        for key in run.unscripted().into_iter().take(LISTED) {
            let hint =
                format!("hint: `{key}` has no scripted answer; add an answer under \"{key}\" in {script}");
            let why = if program.has_source() { "" } else { ", since only source has names for effects" };
            terminal::note(mask_line(&(hint + why)));
        }
    }
    if let Some(error) = receipt.uncertain_write() {
        if !explains || !program.has_source() {
            terminal::note(mask_line(&error.message));
        }
        terminal::note(
            "It may have taken effect. Check by other means before you run this again, which would send it anew.",
        );
    }
}

/// `[{path, code, message}]`, if the run went on from any failure.
pub(crate) fn handled(receipt: &Receipt) -> Option<Value> {
    let entry = |(path, error): (_, &Error)| value!({ "path": path, "code": error.code.as_str(), "message": &error.message });
    let handled = handled_failures(receipt);
    (!handled.is_empty()).then(|| handled.into_iter().map(entry).collect())
}

/// Writes out the only record of a run, which has nowhere else to go.
pub(crate) fn rescue(receipt: &Receipt) {
    terminal::note("the receipt could not be kept, so here it is:");
    terminal::eprint_json(&receipt.to_value());
}

fn failures(receipt: &Receipt, program: &Program, explains: bool) {
    let handled = handled_failures(receipt);
    // The receipt's own message for a decision of the wrong form names only an operator.
    let may_be_decision = receipt.failure.as_ref().is_some_and(|it| it.error.code == ErrorCode::ExprFailed);
    if !explains && !may_be_decision && handled.is_empty() && sent_back_failures(receipt).is_empty() {
        return;
    }
    let diagnosed = program.compiled().and_then(|(findings, compiler)| {
        Some((Drawing { findings, values: Values::Shown }, compiler.diagnose(&findings.entry, receipt).ok()?))
    });
    match diagnosed {
        Some((drawing, diagnosis)) if explains => {
            terminal::eprint_styled(&format!("\n{}", drawing.styled(&diagnosis)))
        }
        Some((drawing, diagnosis)) => {
            list(diagnosis.handled.iter().map(|issue| drawing.one_line(issue, "handled")));
            // A refused answer is the loop at work, but a tool that fails may need someone's care.
            let failed_calls = diagnosis.setbacks.iter().filter(|issue| issue.kind == IssueKind::FailedCall);
            failed_calls.take(LISTED).for_each(|issue| terminal::note(drawing.setback(issue)));
            let refused = diagnosis.ending.filter(is_refused_decision);
            refused.iter().for_each(|issue| terminal::note(drawing.one_line(issue, "error")));
        }
        None => {
            list(handled.iter().map(|(path, error)| {
                mask_line(&format!("handled[{}]: {} ({path})", error.code, error.message))
            }))
        }
    }
}

fn is_refused_decision(issue: &Issue) -> bool {
    let site = issue.located.as_ref().and_then(|located| located.site.as_ref());
    site.is_some_and(|site| site.cell.role == "decision-check")
}

fn list(handled: impl ExactSizeIterator<Item = String>) {
    let total = handled.len();
    if total > 0 {
        terminal::warn(format_args!("the run went on after {}", count(total, "failure")));
    }
    handled.take(LISTED).for_each(terminal::note);
    if total > LISTED {
        terminal::note(format_args!("and {} more, which the receipt records", total - LISTED));
    }
}
