//! What the server knows of applications: their rules, their open definitions, and their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use algal_compiler::{Diagnostic, ReadError, Sources};
use algal_project::Root;
use tower_lsp_server::ls_types::Uri;

use crate::lines::Lines;
use crate::place::{Name, real_path};

type Content = Result<Arc<str>, ReadError>;

/// What an application is. It stands above this crate, so whoever starts the server says.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The name of the file that defines one.
    pub file_name: &'static str,
    /// Whether a file of that name is not another tool's.
    pub is_definition: fn(&str) -> bool,
    /// The errors among the files of its folder.
    pub check: fn(Files) -> Vec<Diagnostic>,
}

/// The files below a folder, with open buffers in place of what is saved.
#[derive(Clone)]
pub struct Files {
    root: Root,
    pub(crate) buffers: BTreeMap<PathBuf, Arc<str>>,
    read: Arc<Mutex<BTreeMap<String, Content>>>,
}

/// Open definitions are no source, so they get diagnostics and no other feature.
#[derive(Default)]
pub(crate) struct Applications {
    pub(crate) rules: Option<Rules>,
    /// By their real paths.
    pub(crate) definitions: BTreeMap<PathBuf, (Uri, Lines)>,
    pub(crate) is_due: bool,
    /// What the last check of each folder saw.
    pub(crate) checked: BTreeMap<PathBuf, Files>,
}

impl Applications {
    /// The real path of a file that has the name of a definition.
    pub(crate) fn definition(&self, name: &Name) -> Option<PathBuf> {
        name.path().filter(|path| self.rules.is_some_and(|it| path.ends_with(it.file_name))).map(real_path)
    }
}

impl Files {
    pub(crate) fn new(folder: &Path, buffers: BTreeMap<PathBuf, Arc<str>>) -> Files {
        Files { root: Root::new(folder), buffers, read: Arc::default() }
    }

    fn content(&self, key: &str) -> Content {
        self.buffers
            .get(&self.root.real_path(key))
            .map_or_else(|| self.root.read(key), |text| Ok(text.clone()))
    }

    /// Whether a check of `now` would find the same.
    pub(crate) fn is_like(&self, now: &Files) -> bool {
        let read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        self.buffers.keys().eq(now.buffers.keys())
            && read.iter().all(|(key, content)| now.content(key) == *content)
    }
}

impl Sources for Files {
    fn read(&self, key: &str) -> Content {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        read.entry(key.into()).or_insert_with(|| self.content(key)).clone()
    }
}
