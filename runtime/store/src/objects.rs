//! Objects by digest, and slots by name.

use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, json};
use algal_runtime::durable::check_slot_name;
use algal_runtime::{Shelf, Store};
use rusqlite::{ToSql, params};

use crate::{Address, Tx};

pub(crate) const SHELVES: [(Shelf, &str); 3] =
    [(Shelf::Manifests, "manifests"), (Shelf::Runs, "runs"), (Shelf::Values, "values")];

fn word(shelf: Shelf) -> &'static str {
    SHELVES.iter().find(|(own, _)| *own == shelf).expect("every shelf is listed").1
}

impl Tx<'_> {
    /// Keeps an object for good.
    pub fn pin(&self, shelf: Shelf, object: &Value) -> Result<Digest> {
        self.keep(shelf, object, true)
    }

    /// Keeps an object for as long as this process is kept.
    pub fn hold(&self, process: &str, shelf: Shelf, object: &Value) -> Result<Digest> {
        let digest = self.keep(shelf, object, false)?;
        self.add_holder(process, shelf, digest).map(|()| digest)
    }

    /// Has a process let go of an object, which is removed unless it is pinned or another holds it.
    pub fn release(&self, process: &str, shelf: Shelf, digest: Digest) -> Result<()> {
        let (one, object) = ("shelf = ?1 AND digest = ?2", params![word(shelf), Address(digest)]);
        let hold =
            format!("DELETE FROM holds WHERE object = (SELECT id FROM objects WHERE {one}) AND process = ?3");
        self.run(&hold, params![word(shelf), Address(digest), process])?;
        let unheld = "NOT is_pinned AND NOT EXISTS (SELECT 1 FROM holds WHERE object = id)";
        self.run(&format!("DELETE FROM objects WHERE {one} AND {unheld}"), object).map(drop)
    }

    /// Overwrites a slot.
    pub fn write_slot(&self, name: &str, value: &Value) -> Result<()> {
        check_slot_name(name)?;
        self.pin_images_in(value)?;
        self.run("INSERT OR REPLACE INTO slots VALUES (?, ?)", params![name, value.canonical()]).map(drop)
    }

    fn keep(&self, shelf: Shelf, object: &Value, is_pinned: bool) -> Result<Digest> {
        let text = object.canonical();
        let digest = Digest::of_bytes(text.as_bytes());
        self.file_under(shelf, digest, &text, is_pinned).map(|()| digest)
    }

    pub(crate) fn file_under(
        &self,
        shelf: Shelf,
        digest: Digest,
        body: &dyn ToSql,
        is_pinned: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO objects (shelf, digest, is_pinned, body) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET body = excluded.body, is_pinned = max(is_pinned, excluded.is_pinned)
            WHERE body != excluded.body OR is_pinned < excluded.is_pinned";
        self.run(sql, params![word(shelf), Address(digest), is_pinned, body]).map(drop)
    }

    pub(crate) fn add_holder(&self, process: &str, shelf: Shelf, digest: Digest) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO holds SELECT id, ? FROM objects WHERE shelf = ? AND digest = ?";
        self.run(sql, params![process, word(shelf), Address(digest)]).map(drop)
    }
}

/// Like the rest of a transaction, its writes fail to last unless it is one that writes.
impl Store for Tx<'_> {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        let sql = "SELECT CAST(body AS BLOB) FROM objects WHERE shelf = ? AND digest = ?";
        let Some(bytes) = self.cell::<Vec<u8>>(sql, params![word(shelf), Address(digest)])? else {
            return Ok(None);
        };
        let damaged = |cause: String| {
            let what = format!("{digest}, among its {}: {cause}", word(shelf));
            Error { code: ErrorCode::DigestMismatch, ..self.damaged(what) }
        };
        let object = json::parse(bytes).map_err(|error| damaged(error.message))?;
        match object.digest() {
            actual if actual == digest => Ok(Some(object)),
            actual => Err(damaged(format!("it hashes to {actual}"))),
        }
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        self.pin(shelf, object)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        let found =
            self.cells("SELECT digest FROM objects WHERE shelf = ? ORDER BY digest", [word(shelf)])?;
        Ok(found.into_iter().map(|Address(digest)| digest).collect())
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        check_slot_name(name)?;
        let found = self.cell::<Vec<u8>>("SELECT CAST(body AS BLOB) FROM slots WHERE name = ?", [name])?;
        let damaged = |error: Error| self.damaged(format_args!("the slot `{name}`: {}", error.message));
        found.map(json::parse).transpose().map_err(damaged)
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        self.write_slot(name, value)
    }

    fn slots(&self) -> Result<Vec<Text>> {
        Ok(self
            .cells::<String>("SELECT name FROM slots ORDER BY name", [])?
            .into_iter()
            .map(Text::from)
            .collect())
    }
}
