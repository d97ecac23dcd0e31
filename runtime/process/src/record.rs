//! `algal.process.v1`: one link in a process's chain.

use std::fmt;

use algal_contract::names::handle_parts;
use algal_contract::names::is_id;
use algal_contract::receipt::{MAX_ARGS_BYTES, MAX_VALUES, MAX_WAKE, Outcome};
use algal_contract::{Digest, Map, Receipt, Result, Text, Value, value};
use serde::{Deserialize, Deserializer};

use crate::document::{self, check_size, malformed, member};

const CONTRACT: &str = "algal.process.v1";

/// The state of a process at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Record {
    /// The process.
    #[serde(deserialize_with = "member::name")]
    pub name: Text,
    /// Its root manifest.
    pub manifest_digest: Digest,
    /// Its arguments, by input cell and port.
    #[serde(deserialize_with = "args")]
    pub args: Map,
    /// How often it may be dispatched.
    #[serde(deserialize_with = "member::count::<_, 1, { Record::MAX_GENERATIONS }>")]
    pub max_generations: u64,
    /// How often it has been.
    #[serde(deserialize_with = "member::count::<_, 0, { Record::MAX_GENERATIONS }>")]
    pub generation: u64,
    /// Where it stands.
    #[serde(deserialize_with = "status")]
    pub status: Status,
    /// The handles that it waits on, sorted.
    #[serde(deserialize_with = "wake")]
    pub wake: Vec<Text>,
    /// The record before.
    pub previous: Option<Digest>,
    /// The address of its latest receipt.
    pub receipt: Option<Digest>,
    /// Why it was dispatched: `start`, `manual` or a handle.
    #[serde(default, deserialize_with = "cause")]
    pub cause: Option<Text>,
}

/// Where a process stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has not run.
    Ready,
    /// It is running, or was stopped while it ran.
    Uncertain,
    /// Its latest run ended so.
    Ran(Outcome),
}

/// A record and its digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The record's digest.
    pub digest: Digest,
    /// The record.
    pub record: Record,
}

impl Status {
    /// It waits, and can be continued.
    pub const SUSPENDED: Status = Status::Ran(Outcome::Suspended);

    /// The word that a record uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Status::Ready => "ready",
            Status::Uncertain => "uncertain",
            Status::Ran(outcome) => outcome.as_str(),
        }
    }

    fn parse(word: &Value) -> Option<Status> {
        let outcomes =
            [Outcome::Suspended, Outcome::Complete, Outcome::Failed, Outcome::Stuck].map(Status::Ran);
        [Status::Ready, Status::Uncertain]
            .into_iter()
            .chain(outcomes)
            .find(|status| word.as_str() == Some(status.as_str()))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Record {
    /// The most that a process may be allowed.
    pub const MAX_GENERATIONS: u64 = 64;

    /// Checks a record as far as that needs no other.
    pub(crate) fn parse(document: &Value) -> Result<Record> {
        let record: Record = document::read(document, CONTRACT)?;
        check_size("the arguments of a process", &Value::from(&record.args), MAX_ARGS_BYTES, MAX_VALUES)?;
        if record.generation > record.max_generations {
            let most = record.max_generations;
            return Err(malformed(format!(
                "{CONTRACT}: `generation` must be a whole number from 0 to {most}"
            )));
        }
        let is_first = record.generation == 0;
        let is_sound = [record.status == Status::Ready, record.previous.is_none(), record.cause.is_none()]
            == [is_first; 3]
            && match record.status {
                Status::Ready => record.receipt.is_none() && record.wake.is_empty(),
                Status::Uncertain => true,
                status => record.receipt.is_some() && (status == Status::SUSPENDED || record.wake.is_empty()),
            };
        let message = || {
            format!(
                "the fields of this record do not fit generation {} and the status {}",
                record.generation, record.status
            )
        };
        if is_sound { Ok(record) } else { Err(malformed(message())) }
    }

    /// The document.
    pub fn to_value(&self) -> Value {
        Map::of_present([
            ("args", Some((&self.args).into())),
            ("cause", self.cause.as_ref().map(Value::from)),
            ("contract", Some(CONTRACT.into())),
            ("generation", Some(self.generation.into())),
            ("manifestDigest", Some(self.manifest_digest.into())),
            ("maxGenerations", Some(self.max_generations.into())),
            ("name", Some((&self.name).into())),
            ("previous", self.previous.map(Value::from)),
            ("receipt", self.receipt.map(Value::from)),
            ("status", Some(self.status.as_str().into())),
            ("wake", Some(self.wake.iter().collect())),
        ])
        .into()
    }
}

impl Snapshot {
    pub(crate) fn of(record: Record) -> Snapshot {
        Snapshot { digest: record.to_value().digest(), record }
    }

    /// `{digest, process}`.
    pub fn to_value(&self) -> Value {
        value!({ "digest": self.digest, "process": self.record.to_value() })
    }

    /// The record that says that a dispatch has begun.
    pub(crate) fn intent(&self, cause: &str) -> Record {
        let (generation, previous) = (self.record.generation + 1, Some(self.digest));
        Record {
            generation,
            previous,
            status: Status::Uncertain,
            cause: Some(cause.into()),
            ..self.record.clone()
        }
    }

    /// The record that says how the dispatch of this intent ended.
    pub(crate) fn outcome(&self, receipt: &Receipt, address: Digest) -> Record {
        let suspensions = receipt.effects.iter().filter(|effect| effect.is_suspension());
        let mut wake: Vec<Text> = suspensions.flat_map(|effect| effect.wake.clone()).collect();
        wake.sort();
        wake.dedup();
        let (status, previous) = (Status::Ran(receipt.outcome), Some(self.digest));
        Record { status, previous, receipt: Some(address), wake, ..self.record.clone() }
    }
}

fn args<'de, D: Deserializer<'de>>(input: D) -> Result<Map, D::Error> {
    let is_named = |map: &Map| map.keys().all(|key| is_id(key));
    let is_args =
        |cells: &&Map| is_named(cells) && cells.values().all(|ports| ports.as_map().is_some_and(is_named));
    member::checked(input, "{CELL: {PORT: value}}", |args| args.as_map().filter(is_args).cloned())
}

fn status<'de, D: Deserializer<'de>>(input: D) -> Result<Status, D::Error> {
    member::checked(input, "a status", Status::parse)
}

fn wake<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Text>, D::Error> {
    member::sorted(input, MAX_WAKE, |handle| handle_parts(handle).map(|_| handle.clone()))
}

fn cause<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Text>, D::Error> {
    let is_cause =
        |cause: &&Text| ["start", "manual"].contains(&cause.as_str()) || handle_parts(cause).is_some();
    member::checked(input, "`start`, `manual` or a handle", |cause| cause.as_text().filter(is_cause).cloned())
        .map(Some)
}
