//! What has happened to processes, in order. Each event commits with the change that it tells of.

use algal_contract::{Map, Result, Text, Value};
use algal_runtime::Time;
use algal_store::{Json, Tx, params};

/// Something that happened to a process.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessEvent {
    /// It grows with each event of the store.
    pub id: i64,
    /// The process's name.
    pub process: Text,
    /// When it was recorded.
    pub at: Time,
    /// Such as `created`, `called`, `waiting`, `approved`, `settled` or `complete`.
    pub kind: Text,
    /// What else there is to say, such as `by` or `reason`.
    pub details: Map,
}

/// An act of a person's, such as a decision, with who it was and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attributed<T> {
    /// The act.
    pub what: T,
    /// Who. This is taken on trust.
    pub by: Option<String>,
    /// Why.
    pub note: Option<String>,
}

impl<T> From<T> for Attributed<T> {
    fn from(what: T) -> Attributed<T> {
        Attributed { what, by: None, note: None }
    }
}

impl<T> Attributed<T> {
    pub(crate) fn members(&self) -> Map {
        Map::of_present([
            ("by", self.by.as_ref().map(Value::from)),
            ("note", self.note.as_ref().map(Value::from)),
        ])
    }
}

impl ProcessEvent {
    /// `{id, at, process, event}`, and its details.
    pub fn to_value(&self) -> Value {
        let own = self.details.with("id", self.id).with("at", self.at.to_string());
        own.with("process", &self.process).with("event", &self.kind).into()
    }
}

pub(crate) fn add(tx: &Tx, process: &str, kind: &str, details: &Value) -> Result<()> {
    let row = params![process, Time::now().0, kind, details.canonical()];
    tx.run("INSERT INTO events (process, at, kind, body) VALUES (?, ?, ?, ?)", row).map(drop)
}

/// Up to `most` of those after the id `after`, of one process or of all.
pub(crate) fn after(tx: &Tx, process: Option<&str>, after: i64, most: u32) -> Result<Vec<ProcessEvent>> {
    let chosen = if process.is_some() { "process = ?" } else { "? IS NULL" };
    let sql = format!(
        "SELECT id, process, at, kind, body FROM events WHERE {chosen} AND id > ? ORDER BY id LIMIT ?"
    );
    let event = |(id, process, at, kind, Json(details)): (_, String, _, String, _)| ProcessEvent {
        id,
        process: process.into(),
        at: Time(at),
        kind: kind.into(),
        details: details.as_map().cloned().unwrap_or_default(),
    };
    Ok(tx.rows(&sql, params![process, after, most])?.into_iter().map(event).collect())
}

/// The id that the newest `count` come after.
pub(crate) fn before_last(tx: &Tx, count: u32) -> Result<i64> {
    Ok(tx.cell("SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?", [count])?.unwrap_or(0))
}
