//! `--watch`: checking again when something has changed.
//!
//! An event only says that it is time to look. What changed is decided by fingerprints, so lost, doubled and
//! reordered events do no harm, and neither does the way in which an editor saves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use algal_compiler::{Compiler, ReadError, Sources};
use algal_contract::{Error, ErrorCode};
use algal_project::Root;
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Args, Plan};
use crate::exit::{Failure, Result};
use crate::report::{self, Style};
use crate::terminal::{self, Format, count};

/// A save is several events. It is over after this much silence,
const QUIET: Duration = Duration::from_millis(40);
/// but steady writing does not put the check off for longer than this.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) fn run(args: &Args, style: Style) -> Result {
    let mut folders = Folders::new(args.baseline.as_deref())?;
    let roots = Roots::default();
    let mut last: Option<std::result::Result<Plan, Error>> = None;
    loop {
        let plan = match args.plan() {
            Ok(plan) => Ok(plan),
            Err(Failure::Other(error)) if last.is_some() => Err(error),
            Err(failure) => return Err(failure),
        };
        // Both are evaluated: the compilers must see every change.
        if roots.refresh() | (last.as_ref() != Some(&plan)) {
            match &plan {
                Ok(plan) => _ = args.report(plan, &|root| roots.compiler(root), style)?,
                Err(error) => report::failure(&error.clone().into(), style.format().unwrap_or(Format::Text)),
            }
            let files = plan.as_ref().map_or("for changes".into(), |plan| count(plan.files(), "file"));
            terminal::note(format_args!("watching {files}; Ctrl-C stops\n\n"));
        }
        let mut wanted = roots.files();
        wanted.extend(
            args.paths.iter().chain(&args.baseline).filter_map(|path| std::path::absolute(path).ok()),
        );
        let mut wanted: BTreeSet<PathBuf> = wanted.iter().filter_map(|file| nearest_folder(file)).collect();
        if let Ok(Plan { sources, .. }) = &plan {
            let configs = sources.entries.iter().filter_map(|entry| entry.config.as_ref());
            wanted
                .extend(sources.folders.iter().cloned().chain(configs.map(|config| config.folder().into())));
        }
        last = Some(plan);
        // A folder may have changed before its watch began, so a new one calls for another look at once.
        if !folders.watch(wanted)? {
            folders.wait()?;
        }
    }
}

/// The folder in which `file`, or the first missing folder on the way to it, would appear.
fn nearest_folder(file: &Path) -> Option<PathBuf> {
    dunce::canonicalize(file.ancestors().find(|folder| folder.is_dir())?).ok()
}

/// Folders are watched one by one, so that an ignored tree such as `target` costs nothing.
struct Folders {
    watcher: RecommendedWatcher,
    events: Receiver<Event>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    fn new(baseline: Option<&Path>) -> Result<Folders> {
        let baseline = baseline.and_then(Path::file_name).map(ToOwned::to_owned);
        let matters = move |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default();
            let endings = [".algal", ".dl", ".csv", ".json", ".jsonl", ".toml", "ignore"];
            endings.iter().any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
                || Some(name) == baseline.as_deref()
                || !path.is_file()
        };
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, or an overflow that names no path, anything may have changed.
            let event = event.unwrap_or_default();
            if !event.kind.is_access() && (event.paths.is_empty() || event.paths.iter().any(&matters)) {
                _ = sender.send(event);
            }
        });
        Ok(Folders { watcher: watcher.map_err(cannot_watch)?, events, watched: BTreeSet::new() })
    }

    /// Tells whether any of them is new.
    fn watch(&mut self, mut folders: BTreeSet<PathBuf>) -> Result<bool> {
        folders.retain(|folder| !self.watched.contains(folder));
        for folder in &folders {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => _ = self.watched.insert(folder.clone()),
                Err(_) if !folder.exists() => {}
                Err(error) => return Err(cannot_watch(error)),
            }
        }
        Ok(!folders.is_empty())
    }

    fn wait(&mut self) -> Result<()> {
        let mut next = Some(self.events.recv().map_err(cannot_watch)?);
        let start = Instant::now();
        while let Some(event) = next {
            if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                // A watch does not pass to a new folder of the same name.
                self.watched.retain(|folder| !event.paths.iter().any(|gone| folder.starts_with(gone)));
            }
            next = if start.elapsed() < PATIENCE { self.events.recv_timeout(QUIET).ok() } else { None };
        }
        Ok(())
    }
}

fn cannot_watch(error: impl std::fmt::Display) -> Failure {
    Error::new(ErrorCode::IoFailed, format!("cannot watch for changes: {error}")).into()
}

/// A compiler for each root, kept from one check to the next.
#[derive(Default)]
struct Roots(Mutex<BTreeMap<PathBuf, (Compiler, Fingerprinted)>>);

impl Roots {
    fn compiler(&self, root: &Root) -> Compiler {
        let start = || {
            let sources = Fingerprinted { root: root.clone(), seen: Arc::default() };
            (Compiler::new(sources.clone()), sources)
        };
        locked(&self.0).entry(root.real_path("")).or_insert_with(start).0.clone()
    }

    /// Hands every changed file to its compiler, and tells whether there was one.
    fn refresh(&self) -> bool {
        let mut changed = false;
        for (compiler, sources) in locked(&self.0).values_mut() {
            for key in sources.stale() {
                changed |= compiler.refresh(&key);
            }
        }
        changed
    }

    /// Every file that a compiler has asked for, missing ones included.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for (compiler, sources) in locked(&self.0).values() {
            files.extend(compiler.keys().iter().map(|key| sources.root.real_path(key)));
        }
        files
    }
}

type Fingerprint = std::result::Result<blake3::Hash, ReadError>;

/// A root that remembers what each file held when the compiler read it.
#[derive(Clone)]
struct Fingerprinted {
    root: Root,
    seen: Arc<Mutex<BTreeMap<String, Fingerprint>>>,
}

impl Fingerprinted {
    fn stale(&self) -> Vec<String> {
        let seen = locked(&self.seen);
        let stale = seen.iter().filter(|(key, before)| fingerprint(&self.root.read(key)) != **before);
        stale.map(|(key, _)| key.clone()).collect()
    }
}

impl Sources for Fingerprinted {
    fn read(&self, key: &str) -> std::result::Result<Arc<str>, ReadError> {
        let content = self.root.read(key);
        locked(&self.seen).insert(key.into(), fingerprint(&content));
        content
    }

    fn neighbours(&self, key: &str) -> Vec<String> {
        self.root.neighbours(key)
    }
}

fn fingerprint(content: &std::result::Result<Arc<str>, ReadError>) -> Fingerprint {
    content.clone().map(|text| blake3::hash(text.as_bytes()))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
