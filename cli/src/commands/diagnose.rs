//! `algal diagnose`.

use algal::process::Status;
use algal::store::Database;
use algal_analysis::{Questions, Values};
use algal_contract::receipt::Outcome;
use algal_contract::{Map, Receipt, Value, value};
use anstream::adapter::strip_str;

use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::recorded::{Recorded, RunArgs};
use crate::report::diagnosis::Drawing;
use crate::report::receipt::summary;
use crate::terminal::Format;
use crate::{files, process, terminal};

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
    pub(crate) fn run(self, store: Database) -> Result {
        let process = self.recorded.process(&store)?;
        let uncertain = process.as_ref().filter(|process| process.status() == Status::Uncertain);
        if let Some(process) = uncertain.filter(|_| self.destination.format == Format::Text) {
            // Where it stopped is in its journal. Its receipt, if it has one, is of the run before.
            let text = strip_str(&process::describe(process)?).to_string();
            self.destination.send(&(), || text, &process.program().files())?;
            return Ok(Exit::Success);
        }
        let Recorded { receipt, program, uncertainty, is_verified } = self.recorded.load(&store)?;
        uncertainty.iter().for_each(|text| terminal::eprint_styled(text));
        let inputs = [program.files(), vec![self.recorded.run.clone()]].concat();
        let Some((findings, compiler)) = program.compiled() else {
            if self.recorded.has_source_flag() || !(is_verified || process.is_some()) {
                let path = program.path().display();
                return Err(
                    usage(format_args!("--source needs a .algal file, and {path} has no source")).into()
                );
            }
            let mut receipt = receipt;
            if let Some(failure) = receipt.failure.as_mut().filter(|_| self.no_values) {
                failure.error.message = "(hidden)".into();
            }
            let text = || format!("{}\nto see this in the source, add --source FILE", summary(&receipt));
            self.destination.send(&without_source(&receipt), text, &inputs)?;
            return Ok(Exit::Success);
        };
        let mut diagnosis = compiler
            .diagnose(&findings.entry, &receipt)
            .map_err(files::about(self.recorded.run.display()))?;
        let values = if self.no_values { Values::Hidden } else { Values::Shown };
        let mut answers = String::new();
        if let Some(process) = &process
            && !process.is_abandoned()
            && let Some(question) = process.question()?
        {
            // The usual help is to resume with a scripted answer, which a process does not take.
            diagnosis.ending.iter_mut().for_each(|issue| issue.cause.help = None);
            answers = process::answers(process, &question);
        }
        let text = Drawing { findings, values }.plain(&diagnosis, &receipt) + &answers;
        self.destination.send(&diagnosis.to_value(&compiler, values), || text, &inputs)?;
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
