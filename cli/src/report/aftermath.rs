//! What is said unasked on standard error, once a run has ended.

use std::io::{self, IsTerminal};

use algal_compiler::{Values, handled_failures};
use algal_contract::Receipt;
use algal_contract::receipt::Outcome;

use super::diagnosis::Drawing;
use crate::program::Program;
use crate::terminal::{self, count, mask_line};

const LISTED_HANDLED: usize = 10;

/// Tells someone at a terminal why their run did not finish, and anyone which failures it went on from: with no
/// model at all, a run can complete on its fallbacks.
pub(crate) fn tell(receipt: &Receipt, program: &Program, hints: &[String]) {
    failures(receipt, program);
    hints.iter().for_each(terminal::note);
}

fn failures(receipt: &Receipt, program: &Program) {
    let explains = receipt.outcome != Outcome::Complete && io::stderr().is_terminal();
    let handled = handled_failures(receipt);
    if !explains && handled.is_empty() {
        return;
    }
    let diagnosed = program.compiled().and_then(|(findings, compiler)| {
        Some((Drawing { findings, values: Values::Shown }, compiler.diagnose(&findings.entry, receipt).ok()?))
    });
    match diagnosed {
        Some((drawing, diagnosis)) if explains => {
            terminal::eprint_styled(&format!("\n{}", drawing.styled(&diagnosis)))
        }
        Some((drawing, diagnosis)) => list(diagnosis.handled.iter().map(|issue| drawing.one_line(issue))),
        None => {
            list(handled.iter().map(|(path, error)| {
                mask_line(&format!("handled[{}]: {} ({path})", error.code, error.message))
            }))
        }
    }
}

fn list(handled: impl ExactSizeIterator<Item = String>) {
    let total = handled.len();
    if total > 0 {
        terminal::warn(format_args!("the run went on after {}", count(total, "failure")));
    }
    handled.take(LISTED_HANDLED).for_each(terminal::note);
    if total > LISTED_HANDLED {
        terminal::note(format_args!("and {} more, which the receipt records", total - LISTED_HANDLED));
    }
}
