//! What the store knows of a process beside its records: what it waits for, since when, and when to look again.

use algal_contract::{Digest, Error, ErrorCode, Result};
use algal_runtime::Time;
use algal_store::{Address, Tx, params};

use crate::backoff::backoff;
use crate::names::check_name;
use crate::record::Snapshot;

/// A process's row. None of it enters a record or evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// The digest of its newest record.
    pub head: Digest,
    /// That record's status, for searching.
    pub(crate) status: String,
    /// When it began to wait, or ended.
    pub since: Time,
    /// The digest of what the host left with it.
    #[doc(hidden)]
    pub notes: Option<Digest>,
    /// Whether it has been retired.
    pub is_abandoned: bool,
    /// Whether it was stopped in a dispatch whose journal is lacking, so that any write ahead may have been made.
    pub is_unrecorded: bool,
    /// How many more times it may wait for a person, a message or a timer, if someone has chosen a limit.
    pub generations_left: Option<u32>,
    /// What would let it go on.
    pub waits_for: Option<Wait>,
    /// What stood in the way of its latest try.
    pub reason: Option<String>,
    /// When a worker will next look at it unasked.
    pub due_at: Option<Time>,
    /// How many tries in a row have met an obstacle.
    pub tries: u32,
    /// How many changes have been committed.
    pub(crate) version: i64,
}

/// What a process waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// Its first dispatch.
    Start,
    /// A decision.
    Person,
    /// A message, or whatever else its handles stand for.
    Mail,
    /// The end of a sleep.
    Time,
    /// Another try at a call that was not sent, or was refused.
    Retry,
}

impl Wait {
    /// Its word in the store and in events.
    pub fn as_str(self) -> &'static str {
        match self {
            Wait::Start => "start",
            Wait::Person => "person",
            Wait::Mail => "mail",
            Wait::Time => "time",
            Wait::Retry => "retry",
        }
    }

    fn parse(word: &str) -> Option<Wait> {
        [Wait::Start, Wait::Person, Wait::Mail, Wait::Time, Wait::Retry]
            .into_iter()
            .find(|it| it.as_str() == word)
    }
}

impl Standing {
    pub(crate) fn new(head: Digest, status: &str) -> Standing {
        Standing {
            head,
            status: status.into(),
            since: Time::now(),
            notes: None,
            is_abandoned: false,
            is_unrecorded: false,
            generations_left: None,
            waits_for: None,
            reason: None,
            due_at: None,
            tries: 0,
            version: 0,
        }
    }

    pub(crate) fn find(tx: &Tx, name: &str) -> Result<Option<Standing>> {
        check_name("process", name)?;
        let sql = "SELECT head, status, since, notes, is_abandoned, is_unrecorded, generations_left, waits_for, reason,
            due_at, tries, version FROM processes WHERE name = ?";
        type Row = (
            Address,
            String,
            i64,
            Option<Address>,
            bool,
            bool,
            Option<u32>,
            Option<String>,
            Option<String>,
            Option<i64>,
            u32,
            i64,
        );
        Ok(tx.row(sql, [name])?.map(|row: Row| Standing {
            head: row.0.0,
            status: row.1,
            since: Time(row.2),
            notes: row.3.map(|Address(notes)| notes),
            is_abandoned: row.4,
            is_unrecorded: row.5,
            generations_left: row.6,
            waits_for: row.7.as_deref().and_then(Wait::parse),
            reason: row.8,
            due_at: row.9.map(Time),
            tries: row.10,
            version: row.11,
        }))
    }

    /// The same for one that must be there.
    pub(crate) fn of(tx: &Tx, name: &str) -> Result<Standing> {
        Standing::find(tx, name)?.ok_or(()).or_else(|()| {
            Err(match was_pruned(tx, name)? {
                Some(true) => {
                    Error::new(ErrorCode::StoreMiss, format!("the process `{name}` has been pruned"))
                }
                Some(false) => tx.damaged(format_args!(
                    "the process `{name}` has lost its head, and can only be abandoned"
                )),
                None => unknown(name),
            })
        })
    }

    /// Stores it as the next version, unless someone else has stored one since it was read.
    pub(crate) fn save(&mut self, tx: &Tx, name: &str) -> Result<()> {
        let sql = "INSERT INTO processes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            (head, status, since, notes, is_abandoned, is_unrecorded, generations_left, waits_for, reason, due_at, tries, version)
            = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) WHERE version = ?13 - 1";
        self.version += 1;
        let row = params![
            name,
            Address(self.head),
            self.status,
            self.since.0,
            self.notes.map(Address),
            self.is_abandoned,
            self.is_unrecorded,
            self.generations_left,
            self.waits_for.map(Wait::as_str),
            self.reason,
            self.due_at.map(|time| time.0),
            self.tries,
            self.version,
        ];
        let message = || format!("the process `{name}` has been moved on by another command");
        (tx.run(sql, row)? == 1).then_some(()).ok_or_else(|| Error::new(ErrorCode::IoFailed, message()))
    }

    pub(crate) fn move_to(&mut self, head: &Snapshot) {
        (self.head, self.status) = (head.digest, head.record.status.as_str().into());
    }

    /// Counts an obstacle, and has workers stay away for a while. Gives whether the reason is new.
    pub(crate) fn put_off(&mut self, reason: &str, at_least: std::time::Duration) -> bool {
        self.tries = self.tries.saturating_add(1);
        self.due_at = Some(Time::now().after(backoff(self.tries).max(at_least)));
        self.reason.replace(reason.into()).as_deref() != Some(reason)
    }
}

/// `None` for a name that has never been used.
pub(crate) fn was_pruned(tx: &Tx, name: &str) -> Result<Option<bool>> {
    tx.cell("SELECT is_pruned FROM names WHERE name = ?", [name])
}

pub(crate) fn unknown(name: &str) -> Error {
    Error::new(ErrorCode::StoreMiss, format!("there is no process `{name}` in this store"))
}
