//! Processes: their heads, notes, decisions and latest journals, and what the tables know of their waits.

use algal_contract::{Digest, Result, Value};
use algal_runtime::{Shelf, Store};
use rusqlite::params;

use super::{OldStore, digest, text};
use crate::{Address, Tx};

/// Those of `create` and `start`. Any other was somebody's choice.
const DEFAULT_GENERATIONS: [u64; 2] = [16, 64];
const DEFAULT_RECOVERIES: u64 = 2;

impl OldStore {
    pub(super) fn import_processes(&self, tx: &Tx) -> Result<()> {
        for name in self.folders("processes") {
            let folder = format!("processes/{name}");
            // The head was written last, so without more than these the creation never finished.
            let is_early =
                |file: &str| file == "notes.json" || file.starts_with('.') || file.starts_with("owners/");
            if !self.below(&folder).all(|(file, _)| is_early(file)) {
                tx.run("INSERT OR IGNORE INTO names (name) VALUES (?)", [name])?;
            }
            if let Some(head) = digest(&self.json(&format!("{folder}/head.json"))?, "record") {
                self.import_process(tx, name, head)?;
            }
        }
        // One that has run keeps its name, even if its folder has been taken away.
        let ran = "INSERT OR IGNORE INTO names SELECT body ->> 'name', TRUE FROM objects WHERE shelf = 'values'
            AND CASE WHEN json_valid(body) THEN body ->> 'contract' = 'algal.process.v1' AND body ->> 'generation' > 0 END";
        tx.run(ran, [])?;
        // The files do not say who else has stored a manifest or a value, so those stay for good.
        let own = "UPDATE objects SET is_pinned = FALSE WHERE EXISTS (SELECT 1 FROM holds WHERE object = id)
            AND (shelf = 'runs' OR CASE WHEN json_valid(body) THEN body ->> 'contract' GLOB 'algal.process*'
                OR body ->> 'contract' GLOB 'algal.effect*' ELSE TRUE END)";
        tx.run(own, []).map(drop)
    }

    fn import_process(&self, tx: &Tx, name: &str, head: Digest) -> Result<()> {
        let file = |below: &str| format!("processes/{name}/{below}");
        let record = object(tx, Shelf::Values, Some(head));
        let (status, is_abandoned) = (text(&record, "status"), self.has(&file("abandoned.json")));
        let [most, used] = ["maxGenerations", "generation"].map(|key| count(&record, key));
        let generations_left = (!DEFAULT_GENERATIONS.contains(&most)).then(|| {
            // A dispatch uses up its generation when it ends.
            (most + u64::from(status == "uncertain")).saturating_sub(used) as u32
        });
        let handles = record.get("wake").and_then(Value::as_list).cloned().unwrap_or_default();
        let waits_for = match status {
            _ if is_abandoned || generations_left == Some(0) => None,
            "ready" => Some("start"),
            "suspended" if !handles.is_empty() => Some("mail"),
            "suspended" if question(tx, &record).is_some() => Some("person"),
            "suspended" => Some("retry"),
            _ => None,
        };
        let is_running = status == "uncertain" && !is_abandoned;
        let since = (self.written_at(&file("head.json")) / 1_000_000) as i64;
        let due_at = (is_running || matches!(waits_for, Some("start" | "retry"))).then_some(since);
        let notes = Some(self.json(&file("notes.json"))?).filter(|notes| !notes.is_null());
        let notes = notes.map(|notes| tx.hold(name, Shelf::Values, &notes)).transpose()?.map(Address);
        let intent = if status == "uncertain" { Some(head) } else { digest(&record, "previous") };
        let has_journal =
            intent.map(|intent| self.import_journal(tx, name, intent)).transpose()? == Some(true);
        let is_unrecorded = status == "uncertain" && !has_journal;
        tx.run(
            "INSERT INTO processes (name, head, status, since, notes, is_abandoned, is_unrecorded, generations_left,
                waits_for, due_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![name, Address(head), status, since, notes, is_abandoned, is_unrecorded, generations_left, waits_for, due_at],
        )?;
        for handle in handles.iter().filter(|_| waits_for == Some("mail")) {
            tx.run(
                "INSERT OR IGNORE INTO waiters VALUES (?, ?)",
                [handle.as_str().unwrap_or_default(), name],
            )?;
        }
        for (proposal, path) in self.by_digest(&file("decisions")) {
            tx.run(
                "INSERT INTO decisions VALUES (?, ?, ?)",
                params![name, Address(proposal), self.raw(path)?],
            )?;
        }
        for (digest, record) in chain(tx, Some(head)) {
            tx.add_holder(name, Shelf::Values, digest)?;
            let parts =
                [(Shelf::Runs, super::digest(&record, "receipt")), (Shelf::Values, question(tx, &record))];
            parts
                .into_iter()
                .try_for_each(|(shelf, part)| part.map_or(Ok(()), |it| tx.add_holder(name, shelf, it)))?;
        }
        for (_, path) in self.below(&file("journals")).filter(|(below, _)| below.contains("/entries/")) {
            for (digest, _) in chain(tx, digest(&self.json(path)?, "record")) {
                tx.add_holder(name, Shelf::Values, digest)?;
            }
        }
        Ok(())
    }

    /// Whether the dispatch kept one. An entry that cannot be read is counted and left out, which marks it as damaged.
    fn import_journal(&self, tx: &Tx, name: &str, intent: Digest) -> Result<bool> {
        let folder = format!("processes/{name}/journals/{}", intent.hex());
        let header = self.json(&format!("{folder}/header.json"))?;
        let resumes =
            digest(&object(tx, Shelf::Values, Some(intent)), "previous").filter(|_| !header.is_null());
        let Some(resumes) = resumes else { return Ok(false) };
        let (mut entries, mut bytes) = (0, 0);
        for (stem, path) in self.stems(&format!("{folder}/entries")) {
            let Ok(ordinal) = stem.parse::<u16>() else { continue };
            let records = chain(tx, digest(&self.json(path)?, "record"));
            entries = u32::from(ordinal) + 1;
            bytes += records.iter().map(|(_, record)| record.size() as i64).sum::<i64>();
            if let Some((digest, record)) = records.first().filter(|(_, record)| !record.is_null()) {
                let row = params![name, ordinal, Address(*digest), record.canonical()];
                tx.run("INSERT OR IGNORE INTO journal_entries VALUES (?, ?, ?, ?)", row)?;
            }
        }
        let recoveries = self.stems(&format!("{folder}/recoveries")).count() as u32;
        let is_capped = count(&header, "maxRecoveries") != DEFAULT_RECOVERIES;
        let row = params![name, header.canonical(), Address(resumes), is_capped, recoveries, entries, bytes];
        tx.run("INSERT INTO journals VALUES (?, ?, ?, ?, ?, ?, ?)", row).map(|_| true)
    }
}

/// One that is absent or damaged is null.
fn object(tx: &Tx, shelf: Shelf, digest: Option<Digest>) -> Value {
    digest.and_then(|digest| tx.get(shelf, digest).ok()?).unwrap_or_default()
}

/// A record, and those before it.
fn chain(tx: &Tx, newest: Option<Digest>) -> Vec<(Digest, Value)> {
    let read = |at: Option<Digest>| Some((at?, object(tx, Shelf::Values, at)));
    std::iter::successors(read(newest), |(_, record)| read(digest(record, "previous"))).collect()
}

/// The request that a record's receipt ends at, if that was put to a person.
fn question(tx: &Tx, record: &Value) -> Option<Digest> {
    let receipt = object(tx, Shelf::Runs, digest(record, "receipt"));
    let last = receipt.get("effects")?.as_list()?.last()?;
    digest(last, "requestDigest").filter(|_| text(last, "executor") == "approval")
}

fn count(document: &Value, key: &str) -> u64 {
    document.get(key).and_then(Value::as_u64).unwrap_or(0)
}
