//! What a receipt says about a program, as data for terminals, pages and editors to draw.

use algal_compiler::diagnostic::Location;
use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Error, Text};

use super::{Located, Phrase};

/// A receipt, read against the source that it is a run of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The key of the file that was run.
    pub entry: Text,
    /// The digest of its manifest.
    pub manifest_digest: Digest,
    /// The receipt's own digest.
    pub receipt_digest: Digest,
    /// How the run ended.
    pub outcome: Outcome,
    /// Why it gave no result, if it gave none.
    pub ending: Option<Issue>,
    /// The failures that it went on from, in the order in which they happened.
    pub handled: Vec<Issue>,
    /// What used up an agent's turn or an attempt to meet an `ensure`, and the approvals that expired, in order.
    pub setbacks: Vec<Issue>,
}

/// One thing that went wrong, or is still to happen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Issue {
    /// What sort of thing.
    pub kind: IssueKind,
    /// The failure as recorded. Its message may quote a value.
    pub error: Option<Error>,
    /// That message with its values set apart, or a few words when there is no failure.
    pub message: Phrase,
    /// The path of the cell in the receipt.
    pub path: Option<Text>,
    /// Where the path leads, if anywhere.
    pub located: Option<Located>,
    /// What happened, in the terms of the source.
    pub cause: Explanation,
    /// The calls, loops and `try`s on the way to the cause, innermost first.
    pub callers: Vec<Remark>,
}

/// The sorts of [`Issue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IssueKind {
    /// A cell failed, or a budget ran out.
    Failure,
    /// A cell is waiting.
    Suspension,
    /// No cell could run.
    Stuck,
    /// The run is complete, but what gives its result was skipped.
    NoResult,
    /// A model's answer or call was refused, and the model was told.
    SentBack,
    /// A tool or a program that an agent chose failed, and the model was told.
    FailedCall,
    /// An attempt to meet an `ensure` got no answer.
    Retried,
    /// Nobody answered an approval in time.
    Expired,
}

/// An explanation. It says no more than the recorded message when the receipt shows no more.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// What happened, in one line.
    pub headline: Phrase,
    /// The smallest piece of source known to be responsible.
    pub focus: Option<Location>,
    /// Operands with their values, and the declarations that were broken.
    pub remarks: Vec<Remark>,
    /// Further facts.
    pub notes: Vec<Phrase>,
    /// What to do about it.
    pub help: Option<String>,
    /// Where a spent budget went, largest share first.
    pub spending: Vec<Share>,
    /// The calls of functions inside the cell, innermost first. [`Issue::callers`] takes them over.
    pub(super) calls: Vec<Remark>,
}

/// Something said about a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The place.
    pub location: Location,
    /// What is said.
    pub phrase: Phrase,
}

/// What one binding used of a budget, over all the times that it ran.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share {
    /// The binding's name, `return` or `parameters`.
    pub title: Text,
    /// Its value in the source.
    pub location: Location,
    /// How much it used, with all that it called.
    pub amount: u64,
    /// The shares of the bindings in what it called, largest first.
    pub parts: Vec<Share>,
}

impl Explanation {
    pub(super) fn new(headline: impl Into<Phrase>) -> Explanation {
        Explanation { headline: headline.into(), ..Explanation::default() }
    }

    pub(super) fn at(self, focus: Location) -> Explanation {
        Explanation { focus: Some(focus), ..self }
    }

    pub(super) fn remark(mut self, location: Location, phrase: impl Into<Phrase>) -> Explanation {
        self.remarks.push(Remark { location, phrase: phrase.into() });
        self
    }

    pub(super) fn notes(mut self, notes: impl IntoIterator<Item = Phrase>) -> Explanation {
        self.notes.extend(notes);
        self
    }

    pub(super) fn help(self, help: impl Into<String>) -> Explanation {
        Explanation { help: Some(help.into()), ..self }
    }
}
