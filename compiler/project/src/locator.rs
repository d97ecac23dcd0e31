//! The source-root rule: from the path that a user typed to a root and a key.

use std::collections::HashMap;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use algal_compiler::stdlib;
use algal_options::{Options, OptionsError};

use crate::root::seen_from;
use crate::{CONFIG_FILE, Config, Entry, EntryError, Root};

/// Places files under their source roots. It reads each `algal.toml` once, so a new one is needed to see a change.
#[derive(Debug)]
pub struct Locator {
    source_root: Option<PathBuf>,
    working_directory: Option<Arc<Path>>,
    /// Folders as they were spelled, and with links resolved.
    real_folders: HashMap<PathBuf, Option<PathBuf>>,
    /// The configuration in force in each real folder.
    configs: HashMap<PathBuf, Option<Arc<Config>>>,
}

impl Entry {
    /// [`Locator::locate`] for a single file.
    pub fn locate(file: &Path, source_root: Option<&Path>) -> Result<Entry, EntryError> {
        Locator::new(source_root).locate(file, None)
    }
}

impl Locator {
    /// A locator for which `source_root`, if given, is the root of every file.
    pub fn new(source_root: Option<&Path>) -> Locator {
        Locator {
            source_root: source_root.map(Into::into),
            working_directory: dunce::canonicalize(".").ok().map(Into::into),
            real_folders: HashMap::new(),
            configs: HashMap::new(),
        }
    }

    /// Places `file` under the first of these: the root given to [`new`](Locator::new), the root of the nearest
    /// `algal.toml`, `folder` if the file is in it, and the file's own folder.
    ///
    /// `folder` is a folder argument, or an editor's workspace folder. The file is not opened: a missing one is
    /// for the compiler to report.
    pub fn locate(&mut self, file: &Path, folder: Option<&Path>) -> Result<Entry, EntryError> {
        let (parent, name) = file.parent().zip(file.file_name()).ok_or(EntryError::BadName)?;
        let real_parent = self.real_folder(parent);
        let config = real_parent
            .as_ref()
            .map(|parent| self.config(parent))
            .transpose()
            .map_err(EntryError::Config)?
            .flatten();
        let below = |root: &Path| Some(real_parent.as_ref()?.strip_prefix(root).ok()?.join(name));
        let (root, below) = if let Some(given) = self.source_root.clone() {
            let root = self.real_folder(&given).ok_or_else(|| EntryError::NoRoot(given.clone()))?;
            let below = spelled_below(&root, file).ok_or(EntryError::OutsideRoot(given))?;
            (root, below)
        } else if let Some(root) = config.as_ref().map(|config| config.source_root()) {
            (root.into(), below(root).ok_or_else(|| EntryError::OutsideRoot(self.shown(root)))?)
        } else {
            let folder = folder.and_then(|folder| self.real_folder(folder));
            let in_folder = folder.and_then(|root| below(&root).map(|below| (root, below)));
            in_folder.unwrap_or_else(|| (real_parent.unwrap_or_else(|| parent.into()), name.into()))
        };
        let names: Option<Vec<&str>> = below.iter().map(|name| name.to_str()).collect();
        let key = names.ok_or(EntryError::BadName)?.join("/");
        if stdlib::is_key(&key) {
            return Err(EntryError::LibraryName);
        }
        Ok(Entry { root: Root::new(root).shown_from(self.working_directory.clone()), key, config })
    }

    /// The `algal.toml` in force in a folder.
    pub fn nearest_config(&mut self, folder: &Path) -> Result<Option<Arc<Config>>, OptionsError> {
        self.real_folder(folder).map_or(Ok(None), |folder| self.config(&folder))
    }

    pub(crate) fn real_folder(&mut self, folder: &Path) -> Option<PathBuf> {
        // The final `.` makes the empty path the working directory, and a file an error.
        let resolve = |folder: &PathBuf| dunce::canonicalize(folder.join(".")).ok();
        self.real_folders.entry(folder.into()).or_insert_with_key(resolve).clone()
    }

    pub(crate) fn know_as_real(&mut self, folder: &Path) {
        self.real_folders.insert(folder.into(), Some(folder.into()));
    }

    pub(crate) fn config(&mut self, real_folder: &Path) -> Result<Option<Arc<Config>>, OptionsError> {
        if let Some(known) = self.configs.get(real_folder) {
            return Ok(known.clone());
        }
        let file = real_folder.join(CONFIG_FILE);
        let config = if file.is_file() {
            Some(Arc::new(Options::read(real_folder).and_then(Config::new)?))
        } else {
            real_folder.parent().map(|parent| self.config(parent)).transpose()?.flatten()
        };
        self.configs.insert(real_folder.into(), config.clone());
        Ok(config)
    }

    fn shown(&self, real: &Path) -> PathBuf {
        let shown = seen_from(self.working_directory.as_deref(), real.into());
        if shown.as_os_str().is_empty() { ".".into() } else { shown }
    }
}

/// Links are resolved only down to the root, so that one below it stays in the key and is refused on reading.
fn spelled_below(real_root: &Path, file: &Path) -> Option<PathBuf> {
    let file = path::absolute(file).ok()?;
    let folders = file.ancestors().skip(1);
    let roots = folders.filter(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == real_root));
    roots.filter_map(|folder| without_dots(file.strip_prefix(folder).ok()?)).last()
}

/// Resolves `..` as text, like an import path. `None` if it steps above its start.
fn without_dots(relative: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in relative.components() {
        match part {
            Component::ParentDir => plain.pop().then_some(())?,
            name => plain.push(name),
        }
    }
    Some(plain)
}
