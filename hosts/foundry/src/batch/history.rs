//! What the store knows of the earlier batches that wrote the same output.

use std::fs;
use std::path::{Path, PathBuf};

use algal::process::{Mailboxes, Time};
use algal::store::{Database, Logbook};
use algal::{Digest, Error, ErrorCode, Map, Receipt, Result, Value, files, value};

use super::{Batch, Ending, State};

const CONTRACT: &str = "algal.batch.v1";

/// What a batch does about the rows that ended in an earlier one with the same output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rerun {
    /// It keeps them all, and is refused if the program or a model has changed.
    #[default]
    GoOn,
    /// It runs again those that failed and had made no write. Either may have changed.
    RetryFailed,
    /// It forgets them all, and so makes their writes again.
    Restart,
}

pub(super) struct History {
    logbook: Logbook,
    /// Tells its processes, and so their writes, from those of any other batch.
    id: String,
}

impl History {
    /// A program that can write has `inputs`, a digest of what its rows are known by.
    pub(super) fn open(
        Batch { host, program, out, rerun, elsewhere, .. }: &Batch,
        inputs: Option<Digest>,
    ) -> Result<History> {
        let store = host.store()?;
        let refuse = |why: &str| Error::new(ErrorCode::IoFailed, format!("{}: {why}", out.display()));
        store.check_writable()?;
        if inputs.is_some() && out.exists() && !out.is_file() {
            return Err(refuse("a batch that can write needs a file to go on from"));
        }
        if out
            .extension()
            .is_some_and(|it| ["xlsx", "xls", "ods"].iter().any(|own| it.eq_ignore_ascii_case(own)))
        {
            return Err(refuse("no workbook can be written; name a .csv file"));
        }
        let name = format!("batch {}", place(out, &store)?.display());
        let mut logbook = store.logbook(&name)?.ok_or_else(|| refuse("another batch is writing it"))?;
        // Removing the output is a way to start afresh.
        let length =
            fs::metadata(out).ok().filter(|it| it.is_file() && *rerun != Rerun::Restart).map(|it| it.len());
        let earlier = logbook.heading()?.filter(|_| length.is_some());
        let text = |name| earlier.as_ref()?.get(name)?.as_str();
        let (known_by, digest) = (inputs.map_or(Value::Null, Value::from), program.digest());
        let keeper = elsewhere.map(|it| it.identity());
        let models = if elsewhere.is_some() { Map::new() } else { host.models_by_route(program)? };
        let heading = |id: &str| {
            let always = [
                ("contract", CONTRACT.into()),
                ("id", id.into()),
                ("inputs", known_by.clone()),
                ("models", Value::from(&models)),
                ("program", digest.into()),
            ];
            Value::from(Map::from_iter(
                always.into_iter().chain(keeper.map(|it| ("keeper", Value::from(it)))),
            ))
        };
        let Some(id) = text("id").map(String::from) else {
            if length > Some(0) {
                return Err(refuse(
                    "it exists, and is the output of no batch in this store; name another, or add --restart to replace it",
                ));
            }
            let id = Mailboxes::random()?.hex()[..16].to_owned();
            logbook.start_over(&heading(&id))?;
            return Ok(History { logbook, id });
        };
        if text("inputs").is_some() && text("keeper") != keeper {
            return Err(refuse(
                "its rows were begun somewhere else, so each write would be made again; go on with it there, or add --restart",
            ));
        }
        if text("inputs").and_then(Digest::parse).is_some_and(|before| Some(before) != inputs) {
            return Err(refuse(
                "its rows were run with other parameters, columns or --arg values, so each write would be made again; put those back, or add --restart",
            ));
        }
        if text("program").and_then(Digest::parse) != Some(program.digest())
            && *rerun == Rerun::GoOn
            && logbook.count() > 0
        {
            return Err(refuse(
                "its rows were run by another version of the program; add --retry-failed to keep those that completed, or --restart to run them all again",
            ));
        }
        let (now, history) = (heading(&id), History { logbook, id });
        let before = earlier.as_ref().and_then(|it| it.get("models")?.as_map());
        let changed =
            models.iter().find_map(|(route, now)| Some((before?.get(route).filter(|it| *it != now)?, now)));
        if let Some((was, is)) = changed.filter(|_| *rerun == Rerun::GoOn && history.has_results()) {
            return Err(refuse(&format!(
                "its rows were answered by {was}, and the model is now {is}; add --retry-failed to keep those that completed, or --restart to run them all again"
            )));
        }
        if earlier.as_ref() != Some(&now) {
            history.logbook.set_heading(&now)?;
        }
        Ok(history)
    }

    fn has_results(&self) -> bool {
        self.logbook
            .keys()
            .any(|key| matches!(self.ending(key), Ok(Some(it)) if it.outcome == State::Complete))
    }

    /// How many rows were on record when it was opened.
    pub(super) fn noted(&self) -> u64 {
        self.logbook.count()
    }

    pub(super) fn ending(&self, key: Digest) -> Result<Option<Ending>> {
        let damaged = |note: &Value| {
            Error::new(ErrorCode::IoFailed, format!("the store's note of a row is damaged: {note:.200}"))
        };
        self.logbook.note(key)?.map(|note| Ending::from_note(&note).ok_or_else(|| damaged(&note))).transpose()
    }

    /// Gives the ending its receipt's address, once both are on the disk.
    pub(super) fn keep(&self, key: Digest, receipt: &Receipt, mut ending: Ending) -> Result<Ending> {
        self.logbook.keep(key, receipt, |address| {
            ending.receipt = Some(address);
            ending.to_note()
        })?;
        Ok(ending)
    }

    /// When the process of this name was first handed to someone else, which is now if it never was.
    pub(super) fn first_sent(&self, name: &str) -> Result<Time> {
        let key = Value::from(name).digest();
        let noted = self.logbook.note(key)?.and_then(|it| Time::parse(it.get("sent")?.as_str()?));
        let now = Time::now();
        noted.map_or_else(|| self.logbook.jot(key, &value!({ "sent": now.to_string() })).map(|()| now), Ok)
    }

    pub(super) fn process_name(&self, key: Digest) -> String {
        format!("batch-{}-{}", self.id, &key.hex()[..16])
    }
}

/// The way from the store to the output, so that the two can be moved together.
fn place(out: &Path, store: &Database) -> Result<PathBuf> {
    let out = files::resolve(out).map_err(files::unwritable(out))?;
    let root = store.root().and_then(|root| dunce::canonicalize(root).ok());
    Ok(root.and_then(|root| pathdiff::diff_paths(&out, root)).unwrap_or(out))
}
