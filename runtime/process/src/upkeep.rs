//! Removing the processes that have ended, and checking all that are kept.

use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result, Text, json};
use algal_runtime::Time;
use algal_store::params;

use crate::journal::Journal;
use crate::mailbox::Mailboxes;
use crate::processes::{Processes, Selection};
use crate::record::Status;
use crate::standing::Standing;

/// So many go in one transaction, which keeps other writers waiting for some milliseconds.
const AT_A_TIME: usize = 200;

/// How a process has ended. One that waits or is uncertain has not, unless it was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the first three are statuses")]
pub enum Ended {
    Complete,
    Failed,
    Stuck,
    /// Whatever its status.
    Abandoned,
}

impl Ended {
    /// Every way.
    pub const ALL: [Ended; 4] = [Ended::Complete, Ended::Failed, Ended::Stuck, Ended::Abandoned];

    /// Its word.
    pub fn as_str(self) -> &'static str {
        match self {
            Ended::Complete => "complete",
            Ended::Failed => "failed",
            Ended::Stuck => "stuck",
            Ended::Abandoned => "abandoned",
        }
    }
}

impl Processes {
    /// Those that ended in one of these ways, at least `age` ago, by name.
    pub fn ended(&self, ways: &[Ended], age: Duration) -> Result<Vec<(Text, Ended, Time)>> {
        // Its head must say so too, or damage to its row could cost a process that waits.
        let sql = "SELECT name, since FROM processes WHERE iif(is_abandoned, 'abandoned', status) = ? AND since <= ?
            AND (is_abandoned OR status = (SELECT CASE WHEN json_valid(body) THEN body ->> 'status' END
                FROM objects WHERE shelf = 'values' AND digest = head))";
        let (mut ended, latest) = (Vec::new(), Time::now().before(age));
        for way in ways {
            let found: Vec<(String, i64)> =
                self.store.read(|tx| tx.rows(sql, params![way.as_str(), latest.0]))?;
            ended.extend(found.into_iter().map(|(name, since)| (Text::from(name), *way, Time(since))));
        }
        ended.sort_by(|a, b| a.0.cmp(&b.0));
        ended.dedup();
        Ok(ended)
    }

    /// Removes those of these that have ended, and keeps their names from being used again. A collection then frees
    /// what they held.
    pub fn prune(&self, names: &[Text]) -> Result<()> {
        let ended = "DELETE FROM processes WHERE name = ? AND (is_abandoned OR status IN ('complete', 'failed', 'stuck'))";
        names.chunks(AT_A_TIME).try_for_each(|names| {
            self.store.write(|tx| {
                for name in names.iter().map(Text::as_str) {
                    if tx.run(ended, [name])? == 0 {
                        continue;
                    }
                    tx.run("INSERT OR REPLACE INTO names VALUES (?, TRUE)", [name])?;
                    for table in ["journals", "journal_entries", "early_answers", "decisions", "events"] {
                        tx.run(&format!("DELETE FROM {table} WHERE process = ?"), [name])?;
                    }
                    crate::limit::forget(tx, name)?;
                }
                Ok(())
            })
        })
    }

    /// All that is wrong with the store, and how many processes it has. It replays nothing, and holds up no writer.
    pub fn check(&self) -> Result<(usize, Vec<Error>)> {
        let mut problems = self.store.problems()?;
        let unnamed =
            "SELECT name FROM processes WHERE name NOT IN (SELECT name FROM names WHERE NOT is_pruned)";
        problems.extend(self.store.read(|tx| {
            let lost =
                |name: &String| tx.damaged(format_args!("the name of the process `{name}` has been lost"));
            Ok(Vec::from_iter(tx.cells(unnamed, [])?.iter().map(lost)))
        })?);
        let names = self.names(Selection::All, "", u32::MAX)?;
        for name in &names {
            // It may have been pruned since it was listed.
            let is_kept = || self.store.read(|tx| crate::standing::was_pruned(tx, name)) != Ok(Some(true));
            problems.extend(self.check_one(name).err().filter(|_| is_kept()));
        }
        problems.extend(Mailboxes::new(self.store.clone()).problems()?);
        Ok((names.len(), problems))
    }

    fn check_one(&self, name: &str) -> Result<()> {
        let (standing, chain) = self.load(name)?;
        let record = &chain.head().record;
        self.manifest(record)?;
        self.notes(&standing).map_err(crate::processes::about(name))?;
        self.question(record)?;
        self.look(name, |tx, now: Standing| {
            let damaged = |what: &str| Err(tx.damaged(format_args!("the process `{name}` {what}")));
            let decisions =
                tx.cells::<Vec<u8>>("SELECT CAST(body AS BLOB) FROM decisions WHERE process = ?", [name])?;
            let is_running = now == standing && record.status == Status::Uncertain && !now.is_unrecorded;
            let journal = if is_running {
                Some(Journal::interrupted(tx, chain.head())?)
            } else {
                Journal::latest(tx, name)?
            };
            match journal.and_then(|journal| journal.damage) {
                Some(damage) => Err(Error { code: ErrorCode::IoFailed, ..damage }),
                None if standing.status != record.status.as_str() => {
                    damaged("is listed under another status than its head's")
                }
                None if decisions.iter().any(|body| json::parse(body).is_err()) => {
                    damaged("has a decision that cannot be read")
                }
                None => Ok(()),
            }
        })
    }
}
