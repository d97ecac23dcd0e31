//! The salsa database. Its only inputs are files, each read when a query first asks for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_contract::Text;
use salsa::Setter;

use crate::sources::{MAX_FILE_BYTES, ReadError, Sources};

/// One key's text. A missing file is an input too, so that creating it clears the error.
#[salsa::input(debug)]
pub struct File {
    pub key: Text,
    pub content: Result<Arc<str>, ReadError>,
}

impl File {
    /// The text, which is empty when the file cannot be read.
    pub fn text(self, db: &dyn Db) -> &str {
        self.content(db).as_deref().unwrap_or_default()
    }

    /// Whether it is a `.dl` file.
    pub fn holds_rules(self, db: &dyn Db) -> bool {
        crate::sources::is_rules(self.key(db))
    }
}

#[salsa::db]
pub trait Db: salsa::Database {
    fn file(&self, key: &str) -> File;
    fn sources(&self) -> &dyn Sources;
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    sources: Arc<dyn Sources>,
    // salsa never frees an input, so there is one for each key.
    files: Arc<Mutex<HashMap<Text, File>>>,
}

pub(crate) type Observer = Box<dyn Fn(salsa::Event) + Send + Sync>;

impl Database {
    pub(crate) fn new(sources: Arc<dyn Sources>, observer: Option<Observer>) -> Database {
        Database { storage: salsa::Storage::new(observer), sources, files: Arc::default() }
    }

    /// The file `key`, if it has been asked for.
    pub(crate) fn known(&self, key: &str) -> Option<File> {
        self.files().get(key).copied()
    }

    /// Reads `key` again if it was read before, and tells whether its text changed.
    pub(crate) fn refresh(&mut self, key: &str) -> bool {
        let Some(file) = self.known(key) else { return false };
        let content = self.read(key);
        // Setting equal text would still run every query again.
        let changed = *file.content(self) != content;
        if changed {
            drop(file.set_content(self).to(content));
        }
        changed
    }

    /// Every key of the project that has been asked for, sorted.
    pub(crate) fn keys(&self) -> Vec<Text> {
        let mut keys: Vec<Text> =
            self.files().keys().filter(|key| !algal_stdlib::is_key(key)).cloned().collect();
        keys.sort();
        keys
    }

    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        if algal_stdlib::is_key(key) {
            return algal_stdlib::find(key).map(|program| program.text().into()).ok_or(ReadError::Missing);
        }
        let text = self.sources.read(key)?;
        if text.len() > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        Ok(text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), Arc::from))
    }

    fn files(&self) -> MutexGuard<'_, HashMap<Text, File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, key: &str) -> File {
        *self.files().entry(key.into()).or_insert_with_key(|key| File::new(self, key.clone(), self.read(key)))
    }

    fn sources(&self) -> &dyn Sources {
        &*self.sources
    }
}
