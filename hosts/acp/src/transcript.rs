//! A conversation in the store: a chain of `algal.acp-entry.v1` values, each of which names the one before.

use std::time::Duration;

use algal::process::Mailboxes;
use algal::store::{Advance, Chain, Database, Lease, Link, Shelf, Store, Ticket};
use algal::{Digest, Error, ErrorCode, Result, Value, from_value, to_value, value};
use serde::{Deserialize, Serialize};

const CONTRACT: &str = "algal.acp-entry.v1";
const ID_DIGITS: usize = 32;
/// How much of a call's inputs, and of its answer, is shown and kept beside the receipt.
const SHOWN_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Stored {
    contract: String,
    previous: Option<Digest>,
    entry: Entry,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Entry {
    Opened {
        session: String,
    },
    Prompted(String),
    /// It takes the place of an earlier one with the same id.
    Called(Call),
    Ended(Ending),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Call {
    pub(crate) id: String,
    pub(crate) tool: String,
    pub(crate) is_write: bool,
    /// As JSON, and cut short if they are long.
    pub(crate) inputs: String,
    pub(crate) fate: Fate,
    /// The same for its answer or its error.
    pub(crate) result: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Fate {
    /// It was sent, and no answer is on record.
    Unknown,
    /// A person let a coding agent do it, and no more is known.
    Allowed,
    Done,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ending {
    pub(crate) outcome: Outcome,
    /// A run may get to its end all the same, and the editor then shows the turn as cancelled.
    pub(crate) was_cancelled: bool,
    /// There is none if the run could not start, or the store did not take it.
    pub(crate) receipt: Option<Digest>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Outcome {
    Text(String),
    /// Any other result, as its canonical text.
    Json(String),
    Failed(String),
    Cancelled,
}

pub(crate) struct Turn {
    pub(crate) prompt: String,
    pub(crate) calls: Vec<Call>,
    /// There is none while it runs, or after a kill.
    pub(crate) ending: Option<Ending>,
}

pub(crate) struct Transcript {
    pub(crate) id: String,
    pub(crate) turns: Vec<Turn>,
    store: Database,
    chain: Chain,
    head: Option<Digest>,
}

impl Transcript {
    pub(crate) fn begin(store: Database) -> Result<Transcript> {
        let mut transcript = Transcript::named(store, &fresh_id()?);
        transcript.add(Entry::Opened { session: transcript.id.clone() })?;
        Ok(transcript)
    }

    /// `None` if the store has no such conversation.
    pub(crate) fn load(store: Database, id: &str) -> Result<Option<Transcript>> {
        // It becomes part of a file's name.
        if id.len() != ID_DIGITS || !id.bytes().all(|it| it.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let mut transcript = Transcript::named(store, id);
        transcript.catch_up()?;
        Ok(transcript.head.is_some().then_some(transcript))
    }

    /// The sole right to add a turn. It first reads those that another editor has added.
    pub(crate) fn take_floor(&mut self) -> Result<Lease> {
        let lease = self.chain.turn(Duration::ZERO)?.ok_or_else(|| self.in_use())?;
        self.catch_up().map(|()| lease)
    }

    /// It is on the disk when this returns.
    pub(crate) fn add(&mut self, entry: Entry) -> Result<()> {
        let stored = Stored { contract: CONTRACT.into(), previous: self.head, entry };
        let object = to_value(&stored)?;
        let head = object.digest();
        let ticket = Ticket { key: &head.to_string(), input: head, expected: self.head };
        let moved =
            self.chain.advance(ticket, Link { head, objects: &[(Shelf::Values, object)], awaited: &[] });
        match moved.map_err(|error| if error.code == ErrorCode::BudgetExhausted { full() } else { error })? {
            Advance::Made | Advance::Repeated(_) => {}
            Advance::KeyTaken | Advance::Stale(_) => return Err(self.in_use()),
        }
        self.head = Some(head);
        self.apply(stored.entry);
        Ok(())
    }

    /// The messages that a program is given. A turn with no result is left out, unless it may have changed something.
    pub(crate) fn history(&self) -> impl Iterator<Item = Value> {
        let messages = |turn: &Turn| {
            let reply = turn.reply().map(String::from).or_else(|| turn.loose_writes())?;
            Some(
                [("user", turn.prompt.as_str()), ("assistant", &reply)]
                    .map(|(role, content)| value!({ "role": role, "content": content })),
            )
        };
        self.turns.iter().filter_map(messages).flatten()
    }

    /// The writes of all the turns since the last that finished.
    pub(crate) fn loose_writes(&self) -> Option<String> {
        let unfinished = self.turns.rsplit(Turn::has_finished).next().unwrap_or_default();
        unfinished.iter().filter_map(Turn::loose_writes).reduce(|all, more| all + "\n" + &more)
    }

    fn named(store: Database, id: &str) -> Transcript {
        Transcript {
            id: id.into(),
            turns: Vec::new(),
            chain: store.chain(&format!("acp-{id}")),
            store,
            head: None,
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        let (head, mut entries) = (self.chain.head()?, Vec::new());
        let mut next = head;
        while let Some(digest) = next.filter(|_| next != self.head) {
            let object = self.store.get(Shelf::Values, digest)?;
            let stored =
                object.and_then(|it| from_value::<Stored>(&it).ok()).filter(|it| it.contract == CONTRACT);
            let Stored { previous, entry, .. } = stored.ok_or_else(|| {
                let message = format!("the conversation {} is damaged: {digest} is no {CONTRACT}", self.id);
                Error::new(ErrorCode::StoreMiss, message)
            })?;
            entries.push(entry);
            next = previous;
        }
        entries.into_iter().rev().for_each(|entry| self.apply(entry));
        self.head = head;
        Ok(())
    }

    fn apply(&mut self, entry: Entry) {
        match (entry, self.turns.last_mut()) {
            (Entry::Opened { .. }, _) => self.turns.clear(),
            (Entry::Prompted(prompt), _) => self.turns.push(Turn { prompt, calls: Vec::new(), ending: None }),
            (Entry::Called(call), Some(turn)) => {
                turn.calls.pop_if(|last| last.id == call.id);
                turn.calls.push(call);
            }
            (Entry::Ended(ending), Some(turn)) => turn.ending = Some(ending),
            (_, None) => {}
        }
    }

    fn in_use(&self) -> Error {
        Error::new(
            ErrorCode::IoFailed,
            format!("another editor is running a prompt in the conversation {}", self.id),
        )
    }
}

impl Turn {
    fn reply(&self) -> Option<&str> {
        match &self.ending.as_ref()?.outcome {
            Outcome::Text(reply) | Outcome::Json(reply) => Some(reply),
            Outcome::Failed(_) | Outcome::Cancelled => None,
        }
    }

    fn has_finished(&self) -> bool {
        self.reply().is_some() && self.ending.as_ref().is_some_and(|ending| !ending.was_cancelled)
    }

    /// An account of what it may have changed, if it did not finish.
    pub(crate) fn loose_writes(&self) -> Option<String> {
        let line = |Call { tool, inputs, fate, .. }: &Call| match fate {
            Fate::Done => Some(format!("\n{tool} took effect, with {inputs}")),
            Fate::Unknown | Fate::Allowed => {
                Some(format!("\n{tool} may or may not have taken effect, with {inputs}"))
            }
            Fate::Failed => None,
        };
        let lines: String = self.calls.iter().filter(|call| call.is_write).filter_map(line).collect();
        (!self.has_finished() && !lines.is_empty())
            .then(|| format!("This turn did not finish, and had already sent these writes:{lines}"))
    }
}

fn full() -> Error {
    let message =
        format!("the conversation has reached its limit of {} GiB; begin a new one", Chain::MAX_BYTES >> 30);
    Error::new(ErrorCode::BudgetExhausted, message)
}

pub(crate) fn fresh_id() -> Result<String> {
    Ok(Mailboxes::random()?.hex()[..ID_DIGITS].into())
}

pub(crate) fn clipped(mut text: String) -> String {
    if text.len() > SHOWN_BYTES {
        text.truncate(text.floor_char_boundary(SHOWN_BYTES));
        text.push('…');
    }
    text
}
