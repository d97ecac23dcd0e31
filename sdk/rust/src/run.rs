//! A run that has ended or is waiting: its receipt, its result, and why it has none.

use std::collections::BTreeSet;
use std::fmt;

use algal_analysis::{Issue, Questions, Values, handled_failures, sent_back_failures};
use algal_contract::receipt::Outcome;
use algal_contract::{Error, ErrorCode, Map, Receipt, Result, Text, Value};
use algal_runtime::Spending;
use serde::de::DeserializeOwned;

use crate::convert::from_value;
use crate::findings::Findings;
use crate::program::Program;

/// A receipt, and the program that it is a run of.
#[derive(Clone, Debug)]
pub struct Run {
    program: Program,
    receipt: Receipt,
    spent: Spending,
}

/// What went wrong in a run, in the words of its source if it has any. It displays as a line for each problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The failures that the run went on from, as after a `try`.
    pub handled: Vec<Problem>,
    /// Why it did not complete, or gave no result.
    pub ending: Option<Problem>,
}

/// One failure or wait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The code in the receipt, if it is a failure.
    pub code: Option<ErrorCode>,
    /// What happened. It may quote values of the run.
    pub message: String,
    /// `PATH:LINE:COLUMN`, if there is source.
    pub place: Option<String>,
    /// The path of the cell in the receipt.
    pub cell: Option<Text>,
    /// What might be done about it.
    pub help: Option<String>,
}

impl Run {
    /// A run that was made earlier. It is not replayed: [`Host::verify`](crate::Host::verify) does that.
    ///
    /// # Errors
    ///
    /// `DIGEST_MISMATCH` if the receipt is of another program.
    pub fn new(program: &Program, receipt: Receipt) -> Result<Run> {
        let (recorded, given) = (receipt.manifest_digest, program.digest());
        if recorded != given {
            let message = format!("the receipt is for {recorded}, but {} is {given}", program.path.display());
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        Ok(Run { program: program.clone(), receipt, spent: Spending::default() })
    }

    pub(crate) fn having_spent(self, spent: Spending) -> Run {
        Run { spent, ..self }
    }

    /// What its live model calls cost just now, also those that were sent early and not used. Answers from the cache,
    /// from an earlier run or from before it was resumed are free. [`Prices::of`](crate::Prices::of) prices a receipt.
    pub fn spent(&self) -> Spending {
        self.spent
    }

    /// What was run.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its record, which verifies offline and from which a suspended run is resumed.
    pub fn receipt(&self) -> &Receipt {
        &self.receipt
    }

    /// The same, to keep.
    pub fn into_receipt(self) -> Receipt {
        self.receipt
    }

    /// How it ended.
    pub fn outcome(&self) -> Outcome {
        self.receipt.outcome
    }

    /// The result. A manifest with several outputs gives an object of them by name.
    ///
    /// # Errors
    ///
    /// If the run did not complete, with the reason and its place; or if the result is no `T`.
    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        let Some(result) = self.result() else {
            let ending = self.diagnosis().and_then(|diagnosis| diagnosis.ending);
            let code = match self.outcome() {
                Outcome::Suspended => ErrorCode::EffectSuspended,
                Outcome::Stuck => ErrorCode::Stuck,
                Outcome::Complete | Outcome::Failed => self
                    .receipt
                    .failure
                    .as_ref()
                    .map_or(ErrorCode::InputMissing, |failure| failure.error.code),
            };
            return Err(Error::new(
                code,
                ending.map_or("the run gave no result".into(), |it| it.to_string()),
            ));
        };
        from_value(&result)
    }

    /// The same as a value, if there is one.
    pub fn result(&self) -> Option<Value> {
        let (outputs, declared) =
            (self.outputs(), self.program.manifest.interface().map(|it| it.outputs.len()));
        match &outputs[..] {
            _ if self.outcome() != Outcome::Complete || outputs.is_empty() => None,
            [(_, only)] if declared == Some(1) => Some((*only).clone()),
            _ => Some(Map::from_iter(outputs).into()),
        }
    }

    /// The values that the manifest's interface names, as far as the run produced them. If it names none, they are
    /// the outputs of the cells that feed nothing, each as `CELL.PORT`.
    pub fn outputs(&self) -> Vec<(String, &Value)> {
        let (manifest, receipt) = (&self.program.manifest, &self.receipt);
        if manifest.interface().is_some_and(|interface| !interface.outputs.is_empty()) {
            return self.interface_outputs();
        }
        let mut ends = Vec::new();
        for cell in manifest.cells() {
            let feeds_nothing = manifest.edges().iter().all(|edge| edge.from.cell != cell.id);
            let outputs = receipt.cells.get(&cell.id).and_then(|record| record.outputs.as_ref());
            if let Some(outputs) = outputs.filter(|_| feeds_nothing) {
                ends.extend(outputs.iter().map(|(port, value)| (format!("{}.{port}", cell.id), value)));
            }
        }
        ends
    }

    /// Only those that the interface names.
    pub fn interface_outputs(&self) -> Vec<(String, &Value)> {
        let outputs = self.program.manifest.interface().into_iter().flat_map(|interface| &interface.outputs);
        outputs
            .filter_map(|(name, at)| Some((name.to_string(), self.receipt.output(&at.cell, &at.port)?)))
            .collect()
    }

    /// What went wrong, if anything did.
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        let in_source = self.program.compiled().and_then(|(files, compiler)| {
            let found = compiler.diagnose(&files.entry, &self.receipt).ok()?;
            let problem = |issue| Problem::in_source(issue, files);
            Some(Diagnosis {
                handled: found.handled.into_iter().map(problem).collect(),
                ending: found.ending.map(problem),
            })
        });
        Some(in_source.unwrap_or_else(|| self.as_recorded()))
            .filter(|it| it.ending.is_some() || !it.handled.is_empty())
    }

    /// The key of each effect that a script had no answer for, whether that ended the run or a `try` caught it.
    pub fn unscripted(&self) -> Vec<String> {
        let receipt = &self.receipt;
        let is_unscripted = |error: &Error| {
            error.code == ErrorCode::EffectUnbound
                && receipt
                    .effects
                    .iter()
                    .any(|it| it.executor == "scripted" && it.result.as_ref().err() == Some(error))
        };
        let fatal =
            receipt.failure.iter().filter_map(|failure| Some((failure.path.as_ref()?, &failure.error)));
        let failures = fatal
            .chain(handled_failures(receipt))
            .chain(sent_back_failures(receipt))
            .filter(|(_, error)| is_unscripted(error));
        // The items of an `each` share their cells.
        let mut seen = BTreeSet::new();
        failures
            .map(|(path, _)| self.program.script_key(path))
            .filter(|key| seen.insert(key.clone()))
            .collect()
    }

    fn as_recorded(&self) -> Diagnosis {
        let receipt = &self.receipt;
        let failed = |cell: Option<&Text>, error: &Error| Problem {
            code: Some(error.code),
            ..Problem::plain(cell, &error.message)
        };
        let ending = match (receipt.outcome, &receipt.failure) {
            (_, Some(failure)) => Some(failed(failure.path.as_ref(), &failure.error)),
            (Outcome::Complete, None) => None,
            (Outcome::Suspended, None) => Some(Problem::plain(receipt.waiting_at(), why_suspended(receipt))),
            (Outcome::Stuck | Outcome::Failed, None) => Some(Problem::plain(None, "no cell can run")),
        };
        let handled = handled_failures(receipt).into_iter().map(|(path, error)| failed(Some(path), error));
        Diagnosis { handled: handled.collect(), ending }
    }
}

pub(crate) fn why_suspended(receipt: &Receipt) -> &'static str {
    if receipt.is_out_of_allowance() {
        "stopped by the limit on cost or calls"
    } else {
        "waiting for an answer"
    }
}

pub(crate) fn cell_id(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, id)| id)
}

impl Problem {
    fn in_source(Issue { error, path, cause, .. }: Issue, files: &Findings) -> Problem {
        Problem {
            code: error.map(|error| error.code),
            message: cause.headline.to_text(Values::Shown),
            place: cause.focus.map(|focus| files.place(&focus)),
            cell: path,
            help: cause.help,
        }
    }

    fn plain(cell: Option<&Text>, message: &str) -> Problem {
        Problem { code: None, message: message.into(), place: None, cell: cell.cloned(), help: None }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.place, &self.cell) {
            (Some(place), _) => write!(formatter, "{place}: {}", self.message),
            (None, Some(cell)) => write!(formatter, "cell `{cell}`: {}", self.message),
            (None, None) => formatter.write_str(&self.message),
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handled = self.handled.iter().map(|problem| format!("{problem} (handled)"));
        let lines: Vec<_> = handled.chain(self.ending.iter().map(Problem::to_string)).collect();
        formatter.write_str(&lines.join("\n"))
    }
}
