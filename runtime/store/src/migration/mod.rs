//! `algal.store.v1`, a tree of JSON files, read once into the tables.
//!
//! Nothing is judged here. A damaged file comes along as it is, to be reported by whatever reads it, so that it keeps
//! nothing else from opening.

mod mail;
mod processes;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use algal_contract::names::is_id;
use algal_contract::{Digest, Result, Value, json, receipt};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ToSql, params};
use walkdir::WalkDir;

use crate::file_lock::FileLock;
use crate::layout::{ASIDE, OLD_FOLDERS};
use crate::objects::SHELVES;
use crate::{Address, Tx, failed, privacy};

pub(crate) struct OldStore {
    root: PathBuf,
    /// By their paths below the root, with `/`, and whether each is surely the store's.
    files: BTreeMap<String, bool>,
}

/// A file's content, which need not be UTF-8.
struct Raw(Vec<u8>);

impl OldStore {
    /// `is_marked` if `format.json` has said that the folder is a store.
    pub(crate) fn find(root: &Path, is_marked: bool) -> Result<OldStore> {
        let (mut files, is_shared) = (BTreeMap::new(), privacy::is_shared(root));
        for folder in OLD_FOLDERS.map(|name| root.join(name)).iter().filter(|folder| folder.is_dir()) {
            for entry in WalkDir::new(folder).follow_links(true).max_depth(5) {
                let entry = entry.map_err(|error| failed("read", folder, error))?;
                let below = entry.path().strip_prefix(root).unwrap_or(entry.path()).iter();
                let parts: Vec<&str> = below.map(|part| part.to_str().unwrap_or_default()).collect();
                // A project that shares the folder may have a `runs` or a `slots` of its own.
                if entry.file_type().is_file()
                    && (is_known(&parts) || (!is_shared && parts.ends_with(&[".gitignore"])))
                {
                    files.insert(parts.join("/"), is_marked || !is_shared || parts[0] != "slots");
                }
            }
        }
        Ok(OldStore { root: root.into(), files })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Refuses while an older version is in the middle of a dispatch.
    pub(crate) fn check_idle(root: &Path) -> Result<()> {
        let mut locks =
            fs::read_dir(root.join("locks")).into_iter().flatten().flatten().map(|entry| entry.path());
        locks.find(|path| path.is_file() && FileLock::is_held(path)).map_or(Ok(()), |held| {
            let why = format_args!(
                "an older version of ALGAL holds {}; try again once it has ended",
                held.display()
            );
            Err(failed("migrate", root, why))
        })
    }

    pub(crate) fn import(&self, tx: &Tx) -> Result<()> {
        for (shelf, folder) in SHELVES {
            for (digest, path) in self.by_digest(folder) {
                tx.file_under(shelf, digest, &self.raw(path)?, true)?;
            }
        }
        for (key, path) in self.by_digest("effects") {
            tx.run("INSERT INTO cached_answers VALUES (?, ?)", params![Address(key), self.raw(path)?])?;
        }
        for (name, path) in self.stems("slots") {
            tx.run("INSERT INTO slots VALUES (?, ?)", params![name, self.raw(path)?])?;
        }
        self.import_mail(tx)?;
        self.import_processes(tx)
    }

    pub(crate) fn set_aside(&self) -> Result<()> {
        let aside = self.root.join(ASIDE);
        let mut moved = self.files.iter().filter(|(_, is_own)| **is_own).map(|(path, _)| path).peekable();
        if moved.peek().is_some() {
            fs::create_dir_all(&aside).map_err(|error| failed("create", &aside, error))?;
            privacy::hide(&aside);
        }
        for path in moved {
            let (from, to) = (self.root.join(path), aside.join(path));
            let made = fs::create_dir_all(to.parent().unwrap_or(&aside)).and_then(|()| crate::step());
            made.and_then(|()| fs::rename(&from, &to)).map_err(|error| failed("move", &from, error))?;
        }
        for folder in OLD_FOLDERS.map(|name| self.root.join(name)).iter().filter(|_| aside.exists()) {
            // Only an empty one can be removed.
            let folders = WalkDir::new(folder).contents_first(true).into_iter().flatten();
            folders.for_each(|entry| _ = fs::remove_dir(entry.path()));
        }
        Ok(())
    }

    /// The paths below a folder, from there.
    fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &str)> {
        let prefix = format!("{folder}/");
        let paths = self.files.range(prefix.clone()..).map(|(path, _)| path.as_str());
        paths.map_while(move |path| Some((path.strip_prefix(&prefix)?, path)))
    }

    /// Each `STEM.json` in a folder, and its path.
    fn stems(&self, folder: &str) -> impl Iterator<Item = (&str, &str)> {
        self.below(folder).filter_map(|(name, path)| Some((name.strip_suffix(".json")?, path)))
    }

    fn by_digest(&self, folder: &str) -> impl Iterator<Item = (Digest, &str)> {
        self.stems(folder).filter_map(|(stem, path)| Some((Digest::from_hex(stem)?, path)))
    }

    /// The names of the folders in a folder.
    fn folders(&self, folder: &str) -> Vec<&str> {
        let mut names =
            Vec::from_iter(self.below(folder).filter_map(|(below, _)| Some(below.split_once('/')?.0)));
        names.dedup();
        names
    }

    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// A file that is absent, or larger than version 1 would read, is empty.
    fn raw(&self, path: &str) -> Result<Raw> {
        let path = self.root.join(path);
        match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Raw(Vec::new())),
            Ok(found) if found.len() > receipt::MAX_BYTES as u64 => Ok(Raw(Vec::new())),
            _ => fs::read(&path).map(Raw).map_err(|error| failed("read", &path, error)),
        }
    }

    /// A file that is absent or damaged is null.
    fn json(&self, path: &str) -> Result<Value> {
        Ok(json::parse(self.raw(path)?.0).unwrap_or_default())
    }

    /// When it was last written, in nanoseconds since 1970.
    fn written_at(&self, path: &str) -> u128 {
        let time =
            fs::metadata(self.root.join(path)).and_then(|found| found.modified()).unwrap_or(UNIX_EPOCH);
        time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
    }
}

/// Whether a store of version 1, ours or the reference's, has a file at this path.
fn is_known(parts: &[&str]) -> bool {
    let is_object = |name: &str| name.strip_suffix(".json").and_then(Digest::from_hex).is_some();
    let is_lock =
        |name: &str| name == ".lock" || name.starts_with(".owner.sqlite") || name.starts_with(".tmp");
    match *parts {
        [_, .., name] if is_lock(name) => true,
        [_, .., "owners", name] => is_object(name),
        ["capabilities" | "effects" | "manifests" | "runs" | "values", name] => is_object(name),
        ["slots", name] => name.strip_suffix(".json").is_some_and(is_id),
        ["locks", "processes" | "mailboxes"] => true,
        ["locks", name] => {
            is_id(name.strip_prefix("process-").or(name.strip_prefix("mailbox-")).unwrap_or(""))
        }
        ["mailboxes", name, "config.json"] => is_id(name),
        ["mailboxes", name, "messages" | "pending" | "consumed", file] => is_id(name) && is_object(file),
        ["processes", name, "head.json" | "notes.json" | "abandoned.json" | ".creating.json"] => is_id(name),
        ["processes", name, "decisions", file] => is_id(name) && is_object(file),
        ["processes", name, "journals", intent, ..] => is_id(name) && Digest::from_hex(intent).is_some(),
        _ => false,
    }
}

fn text<'a>(document: &'a Value, key: &str) -> &'a str {
    document.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn digest(document: &Value, key: &str) -> Option<Digest> {
    Digest::parse(text(document, key))
}

impl ToSql for Raw {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        ValueRef::Text(&self.0).to_sql(parameter)
    }
}
