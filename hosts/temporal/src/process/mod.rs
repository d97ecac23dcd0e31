//! The one workflow that runs any program: its state, and what clients can ask and tell it.

mod driver;
mod flight;
pub mod replay;
mod status;

use std::collections::BTreeMap;

use algal::process::Time;
use algal::relay::{Errand, Letter, Relay, Turn};
use algal::{Digest, Error, ErrorCode, Program, Value};
use temporalio_common::data_converters::RawValue;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult};

use crate::limits::{NOTE_BYTES, PIECE_BYTES};
use crate::programs;
use crate::protocol::{Decide, Document, Piece, REPEATED, Settle, Start, Status, signalled, spelled};

type Verdict = Result<(), Box<dyn std::error::Error + Send + Sync>>;

#[workflow]
pub struct ProcessWorkflow {
    relay: Relay,
    /// The digest of its parcel, and that compiled. Only names and places come from this, never a decision.
    program: (Digest, Program),
    jobs: usize,
    under_way: BTreeMap<Turn, Errand>,
    /// The latest time that it has seen. A validator is told none.
    now: Time,
    has_news: bool,
    /// Why its input makes no process, as only another client's could.
    fault: Option<Error>,
}

#[workflow_methods]
impl ProcessWorkflow {
    #[init]
    fn new(context: &WorkflowContextView, start: Start) -> Self {
        let now = driver::time(context.start_time());
        let (course, fault) = match start.course(context.workflow_id()) {
            Ok(course) => (course, None),
            Err(fault) => (algal::relay::Course::blank(), Some(fault)),
        };
        let (relay, program, jobs) =
            (Relay::new(course, now), programs::open(&start.program), start.jobs.clamp(1, 64));
        ProcessWorkflow { relay, program, jobs, under_way: BTreeMap::new(), now, has_news: false, fault }
    }

    #[run(name = "algal.process")]
    pub async fn run(context: &mut WorkflowContext<Self>) -> WorkflowResult<Value> {
        driver::drive(context).await
    }

    #[update_validator(decide)]
    fn check_decision(&self, _: &WorkflowContextView, decide: &Decide) -> Verdict {
        check_words([&decide.by, &decide.note])?;
        let is_new = self.relay.awaits(decide.proposal, decide.signed().what, self.now).map_err(spelled)?;
        if is_new { Ok(()) } else { Err(REPEATED.into()) }
    }

    /// It gives the refusal of a decision that has come too late.
    #[update]
    pub fn decide(&mut self, context: &mut SyncWorkflowContext<Self>, decide: Decide) -> Option<String> {
        self.has_news = true;
        self.relay
            .decide(decide.proposal, &decide.signed(), driver::time(context.workflow_time()))
            .err()
            .map(spelled)
    }

    #[update_validator(settle)]
    fn check_settlement(&self, _: &WorkflowContextView, settle: &Settle) -> Verdict {
        check_words([&settle.by, &settle.note])?;
        Ok(self.relay.check_settlement(Some(settle.key), &settle.signed(), self.now).map_err(spelled)?)
    }

    #[update]
    pub fn settle(&mut self, context: &mut SyncWorkflowContext<Self>, settle: Settle) -> Option<String> {
        self.has_news = true;
        self.relay
            .settle(Some(settle.key), &settle.signed(), driver::time(context.workflow_time()))
            .err()
            .map(spelled)
    }

    #[signal]
    pub fn mail(&mut self, _: &mut SyncWorkflowContext<Self>, letter: RawValue) {
        if let Some(letter) = signalled::<Letter>(&letter) {
            self.has_news = true;
            self.relay.deliver(letter);
        }
    }

    /// Whether the letter with this mailbox, key and id has yet to come. A signal cannot be refused, so a sender asks.
    #[query]
    pub fn expects(&self, _: &WorkflowContextView, letter: [Digest; 3]) -> Expectation {
        let [mailbox, key, id] = letter;
        self.relay.expects(mailbox, key, id).map_err(spelled)
    }

    /// For Temporal's own tools. Ours read it in pieces.
    #[query]
    pub fn status(&self, _: &WorkflowContextView) -> Status {
        status::of(&self.relay, &self.program.1)
    }

    /// A document, from a byte on.
    #[query]
    pub fn read(&self, _: &WorkflowContextView, wanted: (Document, usize)) -> Piece {
        let whole = match &wanted.0 {
            Document::Status => serde_json::to_string(&status::of(&self.relay, &self.program.1)),
            Document::Errand(turn) => serde_json::to_string(&self.under_way.get(turn)),
        };
        let whole = whole.expect("each has a form in JSON");
        let rest = whole.get(wanted.1..).unwrap_or_default();
        let text = rest[..rest.floor_char_boundary(PIECE_BYTES)].into();
        Piece { text, length: whole.len(), digest: Digest::of_bytes(whole.as_bytes()) }
    }
}

/// Under this name, the SDK does not take its error for that of the query.
type Expectation = Result<bool, String>;

fn check_words(words: [&Option<String>; 2]) -> Verdict {
    match words.into_iter().flatten().any(|it| it.len() > NOTE_BYTES) {
        true => Err(spelled(Error::new(
            ErrorCode::BudgetExhausted,
            format!("a name or a note may have {NOTE_BYTES} bytes"),
        ))
        .into()),
        false => Ok(()),
    }
}
