//! One compiler, reading open buffers in place of the files that they stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_compiler::{Compiler, ReadError, Sources};
use algal_contract::Text;
use algal_project::Root;

use crate::disk::{Listing, Stamp};
use crate::place::{Home, key_below};

/// Keeps suggestions quick when the source root is as large as a home folder.
const SUGGESTION_LIMIT: usize = 20_000;

/// How much of a project a request must know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// A file and what it imports.
    Imports,
    /// The names of other files too, to suggest them.
    Names,
    /// Every file, as it is now.
    Everything,
}

pub(crate) struct Project {
    pub(crate) compiler: Compiler,
    /// The source root as the editor spells it, which may be through a link.
    pub(crate) spelled: Option<PathBuf>,
    overlay: Overlay,
    listing: Option<(Listing, Vec<Text>)>,
}

#[derive(Clone)]
struct Overlay {
    root: Option<Root>,
    files: Arc<Mutex<Files>>,
}

#[derive(Default)]
struct Files {
    buffers: BTreeMap<Text, Arc<str>>,
    /// The files that were read from disk, missing ones included.
    read: BTreeMap<Text, Stamp>,
}

impl Project {
    /// `member` is the path of one of its files, as the editor spells it.
    pub(crate) fn new(home: &Home, member: Option<&Path>) -> Project {
        let root = if let Home::Folder(root) = home { Some(root) } else { None };
        let spelled = root.map(|root| {
            let mut folders = member.into_iter().flat_map(Path::ancestors);
            folders
                .find(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == *root))
                .unwrap_or(root)
                .into()
        });
        let overlay = Overlay { root: root.map(Root::new), files: Arc::default() };
        Project { compiler: Compiler::new(overlay.clone()), spelled, overlay, listing: None }
    }

    /// Puts a buffer over the file `key`, or takes it away. Tells whether the compiler sees a change.
    pub(crate) fn set_buffer(&mut self, key: &Text, text: Option<&Arc<str>>) -> bool {
        let mut files = self.overlay.files();
        files.read.remove(key);
        match text {
            Some(text) => files.buffers.insert(key.clone(), text.clone()),
            None => files.buffers.remove(key),
        };
        drop(files);
        self.compiler.refresh(key)
    }

    /// Reads again what has changed on disk, and tells whether anything had.
    pub(crate) fn catch_up(&mut self) -> bool {
        let files = self.overlay.files();
        let stale = files.read.iter().filter(|(_, stamp)| stamp.may_have_changed());
        let stale: Vec<Text> = stale.map(|(key, _)| key.clone()).collect();
        drop(files);
        stale.iter().filter(|key| self.compiler.refresh(key)).count() > 0
    }

    /// The keys of its files, sorted. Those that are open or imported count even where a search would not look.
    pub(crate) fn keys(&mut self, reach: Reach) -> Arc<[Text]> {
        let mut keys: BTreeSet<Text> = self.overlay.files().buffers.keys().cloned().collect();
        let Some(root) = self.overlay.root.as_ref().filter(|_| reach != Reach::Imports) else {
            return keys.into_iter().collect();
        };
        if reach == Reach::Everything || self.listing.as_ref().is_none_or(|(old, _)| old.may_have_changed()) {
            let root = root.real_path("");
            let listing =
                Listing::of(&root, if reach == Reach::Names { SUGGESTION_LIMIT } else { usize::MAX });
            let listed = listing.files.iter().filter_map(|file| key_below(&root, file)).collect();
            self.listing = Some((listing, listed));
        }
        keys.extend(self.listing.iter().flat_map(|(_, listed)| listed).cloned());
        if reach == Reach::Everything {
            keys.extend(self.compiler.keys().into_iter().filter(|key| self.compiler.text(key).is_some()));
        }
        keys.into_iter().collect()
    }
}

impl Overlay {
    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sources for Overlay {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        let mut files = self.files();
        if let Some(text) = files.buffers.get(key) {
            return Ok(text.clone());
        }
        let root = self.root.as_ref().ok_or(ReadError::Missing)?;
        files.read.insert(key.into(), Stamp::take(root.real_path(key)));
        root.read(key)
    }

    fn neighbours(&self, key: &str) -> Vec<String> {
        self.root.as_ref().map(|root| root.neighbours(key)).unwrap_or_default()
    }
}
