//! What became of one row.

use algal::{Digest, Error, Map, Outcome, Run, Value};

use super::Rerun;
use crate::result::{self, Failure};

/// What became of one row.
#[derive(Clone, Debug)]
pub struct Ending {
    /// In a word.
    pub outcome: State,
    /// Its result, or why it has none.
    pub result: Result<Value, Failure>,
    /// The address of its receipt in the store. A row that was never run has none.
    pub receipt: Option<Digest>,
    /// The process that ran it, if the program can write or wait.
    pub process: Option<String>,
    /// Whether it has made a write, or may have.
    pub has_written: bool,
}

/// How a row ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// With a result.
    Complete,
    /// With none. So does a row that cannot be read.
    Failed,
    /// It waits, as for an approval.
    Suspended,
    /// Nobody knows whether one of its writes was made.
    Uncertain,
}

impl State {
    const ALL: [State; 4] = [State::Complete, State::Failed, State::Suspended, State::Uncertain];

    /// As the output has it.
    pub fn as_str(self) -> &'static str {
        match self {
            State::Complete => "complete",
            State::Failed => "failed",
            State::Suspended => "suspended",
            State::Uncertain => "uncertain",
        }
    }
}

impl Ending {
    pub(super) fn of(run: &Run) -> Ending {
        let result = result::of(run);
        let outcome = match result {
            Ok(_) => State::Complete,
            Err(_) if run.outcome() == Outcome::Suspended => State::Suspended,
            Err(_) => State::Failed,
        };
        Ending { outcome, result, receipt: None, process: None, has_written: false }
    }

    pub(super) fn refused(error: Error) -> Ending {
        let result = Err(error.into());
        Ending { outcome: State::Failed, result, receipt: None, process: None, has_written: false }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.outcome == State::Failed
    }

    /// Whether a later batch leaves the row as it is.
    pub(super) fn stands(&self, rerun: Rerun) -> bool {
        self.outcome == State::Complete
            || (self.has_failed() && (rerun != Rerun::RetryFailed || self.has_written))
    }

    /// The members that a line of output has, less `row`.
    pub(super) fn members(&self) -> Map {
        let failure =
            |Failure { code, message }: &Failure| algal::value!({ "code": code, "message": message });
        Map::of_present([
            ("failure", self.result.as_ref().err().map(failure)),
            ("outcome", Some(self.outcome.as_str().into())),
            ("process", self.process.as_ref().map(Value::from)),
            ("receipt", Some(self.receipt.map_or(Value::Null, Value::from))),
            ("result", self.result.clone().ok()),
        ])
    }

    pub(super) fn to_note(&self) -> Value {
        let members = self.members();
        if self.has_written { members.with("hasWritten", true) } else { members }.into()
    }

    pub(super) fn from_note(note: &Value) -> Option<Ending> {
        let text = |name| note.get(name).and_then(Value::as_str);
        Some(Ending {
            outcome: State::ALL.into_iter().find(|it| Some(it.as_str()) == text("outcome"))?,
            result: match note.get("result") {
                Some(result) => Ok(result.clone()),
                None => Err(algal::from_value(note.get("failure")?).ok()?),
            },
            receipt: text("receipt").and_then(Digest::parse),
            process: text("process").map(String::from),
            has_written: note.get("hasWritten").is_some(),
        })
    }
}
