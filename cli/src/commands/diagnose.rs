//! `algal diagnose`, and the same report shown unasked after a run.

use std::io::{self, IsTerminal};

use algal_compiler::{Values, handled_failures};
use algal_contract::receipt::Outcome;
use algal_contract::{Map, Receipt, Value, value};
use algal_process::Status;
use algal_runtime::DiskStore;
use anstream::adapter::strip_str;

use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::process::Process;
use crate::program::Program;
use crate::recorded::{Recorded, RunArgs};
use crate::report::diagnosis::Drawing;
use crate::report::receipt::summary;
use crate::terminal::{Format, count, mask_line};
use crate::{files, terminal};

const LISTED_HANDLED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RunArgs,
    #[command(flatten)]
    destination: Destination,
    /// Show no value that the run recorded
    #[arg(long)]
    no_values: bool,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let mut process = self.recorded.process(&store)?;
        let is_uncertain = |process: &&mut Process| process.head.record.status == Status::Uncertain;
        if let Some(process) =
            process.as_mut().filter(is_uncertain).filter(|_| self.destination.format == Format::Text)
        {
            // Where it stopped is in its journal. Its receipt, if it has one, is of the run before.
            let text = strip_str(&process.describe()?).to_string();
            self.destination.send(Value::default, || text, &process.program.files())?;
            return Ok(Exit::Success);
        }
        let Recorded { receipt, program, uncertainty, is_verified } = self.recorded.load(&store)?;
        uncertainty.iter().for_each(|text| terminal::eprint_styled(text));
        let inputs = [program.files(), vec![self.recorded.run.clone()]].concat();
        let Some((findings, compiler)) = program.compiled() else {
            if self.recorded.has_source_flag() || !(is_verified || process.is_some()) {
                let path = program.path.display();
                return Err(
                    usage(format_args!("--source needs a .algal file, and {path} has no source")).into()
                );
            }
            let mut receipt = receipt;
            if let Some(failure) = receipt.failure.as_mut().filter(|_| self.no_values) {
                failure.error.message = "(hidden)".into();
            }
            let text = || format!("{}\nto see this in the source, add --source FILE", summary(&receipt));
            self.destination.send(|| without_source(&receipt), text, &inputs)?;
            return Ok(Exit::Success);
        };
        let diagnosis = compiler
            .diagnose(&findings.entry, &receipt)
            .map_err(files::about(self.recorded.run.display()))?;
        let values = if self.no_values { Values::Hidden } else { Values::Shown };
        let mut text = Drawing { findings, values }.plain(&diagnosis, receipt.work);
        if let Some(process) = &process
            && !process.processes.is_abandoned(process.name())?
            && let Some(question) = process.processes.question(&process.head.record)?
        {
            text = format!("{}\n{}", text.trim_end(), process.answers(&question));
        }
        self.destination.send(|| diagnosis.to_value(compiler, values), || text, &inputs)?;
        Ok(Exit::Success)
    }
}

/// The report on evidence, or on a process made from a manifest. It names the cell, but no line.
fn without_source(receipt: &Receipt) -> Value {
    let failure = receipt.failure.as_ref();
    let kind = match receipt.outcome {
        Outcome::Complete => None,
        Outcome::Failed => Some("failure"),
        Outcome::Suspended => Some("suspension"),
        Outcome::Stuck => Some("stuck"),
    };
    let issue = |kind: &str| {
        let path = failure.map_or_else(|| receipt.waiting_at(), |failure| failure.path.as_ref());
        Value::from(Map::of_present([
            ("kind", Some(kind.into())),
            ("terminal", Some(true.into())),
            ("code", failure.map(|failure| failure.error.code.to_string().into())),
            ("message", failure.map(|failure| failure.error.message.as_str().into())),
            ("path", path.map(Value::from)),
            ("unresolved", Some("no source was given".into())),
            ("callers", Some(value!([]))),
        ]))
    };
    let issues: Value = kind.into_iter().map(issue).collect();
    value!({
        "contract": "algal.source-diagnostics.v1", "rootManifestDigest": receipt.manifest_digest,
        "receiptDigest": receipt.digest, "outcome": receipt.outcome.as_str(), "verification": "digest-bound",
        "issues": issues,
    })
}

/// Tells someone at a terminal why their run did not finish, and anyone which failures it went on from: with no
/// model at all, a run can complete on its fallbacks.
pub(super) fn volunteer(receipt: &Receipt, program: &Program) {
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
