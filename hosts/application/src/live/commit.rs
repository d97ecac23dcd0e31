//! Making one change: from the head that is expected, once for each key, and with its intents.

use algal::process::{Mailboxes, Time};
use algal::store::{Advance, Link, Ticket};
use algal::{Digest, Error, ErrorCode, Result, Value, value};
use serde::Serialize;

use super::Application;
use crate::account::Moment;
use crate::kernel::{Head, refuse};
use crate::stored::{Change, Event, Memory};
use crate::transition::{self, apply};

const MAX_KEY_BYTES: usize = 200;

/// What makes a change safe to race and to repeat.
#[derive(Clone, Debug)]
pub struct Operation {
    key: String,
    expected: Option<Digest>,
}

/// What came of an operation.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    /// The state that it led to.
    #[serde(flatten)]
    pub moment: Moment,
    /// Whether the same was asked for under the same key before, so that nothing has changed now.
    #[serde(skip)]
    pub is_repeat: bool,
}

impl Operation {
    /// Without a key, it is like no other. Without a head, it is made on whichever is the latest.
    pub fn new(key: Option<String>, expected: Option<Digest>) -> Result<Operation> {
        let key = match key {
            Some(key) if key.is_empty() || key.len() > MAX_KEY_BYTES || key.contains(char::is_control) => {
                return refuse(format!(
                    "an operation key has from 1 to {MAX_KEY_BYTES} bytes, and no control character"
                ));
            }
            Some(key) => key,
            None => Mailboxes::random()?.hex()[..32].into(),
        };
        Ok(Operation { key, expected })
    }

    /// For a later change of a series that this began, which is made on whichever head is the latest. No key that a
    /// person gives has a tab.
    pub(super) fn later(&self, number: usize) -> Operation {
        Operation { key: format!("{}\t{number}", self.key), expected: None }
    }

    fn ticket(&self, request: &Value, head: Option<Digest>) -> Ticket<'_> {
        let input = value!([request, self.expected.map_or(Value::Null, Value::from)]).digest();
        Ticket { key: &self.key, input, expected: self.expected.or(head) }
    }
}

impl Application {
    pub(super) fn begin(&self, operation: &Operation, revision: Digest) -> Result<Changed> {
        let ticket = operation.ticket(&value!({ "start": revision }), None);
        let advance = match self.chain.obstacle(ticket)? {
            Some(obstacle) => obstacle,
            None => {
                let head = self.draft(operation, None, Event::Start { revision }, Vec::new())?;
                self.commit(ticket, &head)?
            }
        };
        match advance {
            Advance::Stale(Some(head)) if operation.expected.is_none() => {
                refuse(format!("the store already has an application, whose head is {head}"))
            }
            _ => self.conclude(ticket, advance),
        }
    }

    /// Makes the change for the event that `choose` finds at the head.
    pub(super) fn change(
        &self,
        operation: &Operation,
        request: Value,
        mut choose: impl FnMut(&Head) -> Result<Event>,
    ) -> Result<Changed> {
        let draft = |head: &Head| self.draft(operation, Some(head), choose(head)?, Vec::new()).map(Some);
        self.advance(operation, request, draft).map(|changed| changed.expect("there is always a draft"))
    }

    /// Commits the state that `draft` makes from the head, if it makes one. If the operation expects no head and
    /// another writer wins, it starts again from theirs.
    pub(super) fn advance(
        &self,
        operation: &Operation,
        request: Value,
        mut draft: impl FnMut(&Head) -> Result<Option<Head>>,
    ) -> Result<Option<Changed>> {
        loop {
            let head = self.head()?;
            let ticket = operation.ticket(&request, Some(head.digest));
            let advance = match self.chain.obstacle(ticket)? {
                Some(obstacle) => obstacle,
                None if ticket.expected != Some(head.digest) => continue,
                None => match draft(&head)? {
                    Some(next) => self.commit(ticket, &next)?,
                    None => return Ok(None),
                },
            };
            if !matches!((advance, operation.expected), (Advance::Stale(_), None)) {
                return self.conclude(ticket, advance).map(Some);
            }
        }
    }

    /// The next state, with the scopes as they are now.
    pub(super) fn draft(
        &self,
        operation: &Operation,
        head: Option<&Head>,
        event: Event,
        unstarted: Vec<String>,
    ) -> Result<Head> {
        let revision = match (&event, head) {
            (Event::Start { revision } | Event::Activate { revision }, _) => *revision,
            (Event::Rollback {}, Some(head)) => transition::earlier(&head.state)?,
            (_, head) => head.expect("only a start has no head").state.revision,
        };
        let versions = match (&event, head) {
            // The candidate may be what mends a scope that fails.
            (Event::Propose { .. }, Some(head)) => self.kernel.get::<Memory>(head.state.memory)?.versions,
            _ => self.versions(&*self.kernel.edition(revision)?)?,
        };
        let (key, at) = (operation.key.clone(), Time::now().to_string());
        apply(&self.kernel, head, Change { key, at, event, versions, unstarted })
    }

    fn commit(&self, ticket: Ticket, next: &Head) -> Result<Advance> {
        let awaited = Vec::from_iter(next.state.intents.iter().map(|intent| intent.process.as_str()));
        let link = Link { head: next.digest, objects: &self.kernel.take_made(), awaited: &awaited };
        self.chain.advance(ticket, link)
    }

    fn conclude(&self, ticket: Ticket, advance: Advance) -> Result<Changed> {
        let (key, expected) = (ticket.key, ticket.expected.map(|it| it.to_string()).unwrap_or_default());
        let stale = |now: String| {
            Error::new(ErrorCode::DigestMismatch, format!("stale head: expected {expected}, and {now}"))
        };
        match (advance, self.chain.obstacle(ticket)?) {
            (Advance::Made | Advance::Repeated(_), Some(Advance::Repeated(head))) => Ok(Changed {
                moment: Moment::of(&self.kernel, self.kernel.head(head)?)?,
                is_repeat: advance != Advance::Made,
            }),
            (Advance::Stale(Some(head)), _) => Err(stale(format!("it is {head}"))),
            (Advance::Stale(None), _) => Err(stale("the application has not been started".into())),
            _ => refuse(format!("the operation key `{key}` has been used for another change")),
        }
    }
}
