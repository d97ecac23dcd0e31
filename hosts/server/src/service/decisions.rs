//! What only a person gives a process: a decision, or a settlement.

use std::thread::sleep;
use std::time::{Duration, Instant};

use algal::client::Fate;
use algal::process::{Decision, Process, ProcessError};
use algal::{Digest, ErrorCode, Value, client, value};
use serde::{Deserialize, Deserializer};

use super::Service;
use crate::access::Caller;
use crate::refusal::{Refusal, Result};

const MOST_NOTE_CHARACTERS: usize = 4_000;
/// For another who holds the process to let go, or to show what they have decided.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DecisionRequest {
    proposal: Digest,
    decision: Verdict,
    note: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Approve,
    Deny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SettlementRequest {
    key: Digest,
    outcome: Fate,
    #[serde(default, deserialize_with = "even_null")]
    output: Option<Value>,
    note: Option<String>,
}

fn even_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

impl Service {
    /// It returns when the process has ended or waits again.
    pub(crate) fn decide(&self, caller: &Caller, name: &str, request: DecisionRequest) -> Result<Value> {
        let DecisionRequest { proposal, decision, note } = request;
        let (decision, event) = match decision {
            Verdict::Approve => (Decision::Approve, "approved"),
            Verdict::Deny => (Decision::Deny, "denied"),
        };
        let (signed, before) = (caller.sign(decision, checked(note)?), self.open(name)?);
        let is_on_record = || -> Result<bool> {
            let about_it = Some(&Value::from(proposal));
            Ok(before.events()?.iter().any(|it| it.kind == event && it.details.get("proposal") == about_it))
        };
        let until = Instant::now() + PATIENCE;
        let (process, is_new) = loop {
            // Whoever gave it first may still hold the process.
            if is_on_record()? {
                break (self.open(name)?, false);
            }
            match self.processes.decide(name, proposal, signed.clone()) {
                Ok(decided) => break (decided.process, decided.is_new),
                Err(stopped)
                    if stopped.process.is_none()
                        && stopped.error.code == ErrorCode::IoFailed
                        && Instant::now() < until =>
                {
                    sleep(PATIENCE / 20);
                }
                Err(stopped) => break (self.after(name, stopped)?, true),
            }
        };
        Ok(value!({ "isNew": is_new, "process": client::process(&process)? }))
    }

    pub(crate) fn settle(&self, caller: &Caller, name: &str, request: SettlementRequest) -> Result<Value> {
        let misplaced = || Refusal::invalid("`output` goes with the outcome `done`, and with no other");
        let settlement = request.outcome.settlement(request.output).ok_or_else(misplaced)?;
        self.open(name)?;
        let settled =
            self.processes.settle(name, Some(request.key), caller.sign(settlement, checked(request.note)?));
        let process = settled.or_else(|stopped| self.after(name, stopped))?;
        Ok(value!({ "process": client::process(&process)? }))
    }

    /// If the dispatch had begun, the person's word is on record, and the process shows what became of it.
    fn after(&self, name: &str, stopped: ProcessError) -> Result<Process> {
        let is_held = || self.open(name).is_ok_and(|it| it.is_running() || it.has_ended());
        match stopped {
            ProcessError { unstored: Some(receipt), error, .. } => {
                Err(Refusal::from(error).with_receipt(receipt.to_value()))
            }
            ProcessError { process: Some(process), .. } => Ok(*process),
            ProcessError { error, .. } if error.code == ErrorCode::IoFailed && is_held() => {
                Err(Refusal::conflict(error.message))
            }
            ProcessError { error, .. } => Err(error.into()),
        }
    }
}

fn checked(note: Option<String>) -> Result<Option<String>> {
    match note.as_ref().is_some_and(|it| it.chars().count() > MOST_NOTE_CHARACTERS) {
        true => Err(Refusal::invalid(format!("`note` has more than {MOST_NOTE_CHARACTERS} characters"))),
        false => Ok(note),
    }
}
