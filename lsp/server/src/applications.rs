//! Checking the folder of an application as a whole, while its definition or any file in it is open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use algal_compiler::{Diagnostic, ReadError, Sources};
use algal_project::Root;
use tower_lsp_server::ls_types::Uri;

use crate::diagnostics::placed;
use crate::lines::Lines;
use crate::paths::file_uri;
use crate::place::{Name, real_path};
use crate::publish::Report;
use crate::workspace::Workspace;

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
    buffers: BTreeMap<PathBuf, Arc<str>>,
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
    checked: BTreeMap<PathBuf, Files>,
}

impl Applications {
    /// The real path of a file that has the name of a definition.
    pub(crate) fn definition(&self, name: &Name) -> Option<PathBuf> {
        name.path().filter(|path| self.rules.is_some_and(|it| path.ends_with(it.file_name))).map(real_path)
    }
}

/// Checks each folder in which something has changed, and publishes what it finds.
pub(crate) fn update(workspace: &mut Workspace) {
    let Some(rules) = workspace.applications.rules else { return };
    let sources = workspace
        .documents
        .values()
        .filter_map(|it| Some((it.real.as_ref()?.path()?.into(), it.lines.text().clone())));
    let definitions = workspace
        .applications
        .definitions
        .iter()
        .map(|(path, (_, lines))| (path.clone(), lines.text().clone()));
    let buffers: BTreeMap<PathBuf, Arc<str>> = sources.chain(definitions).collect();
    let home = |file: &'_ PathBuf| {
        Some(file.ancestors().skip(1).find(|it| it.join(rules.file_name).is_file())?.to_owned())
    };
    let folders = BTreeSet::from_iter(buffers.keys().filter_map(home));

    let mut before = std::mem::take(&mut workspace.applications.checked);
    for folder in folders {
        let own = buffers
            .iter()
            .filter(|(path, _)| path.starts_with(&folder))
            .map(|(path, text)| (path.clone(), text.clone()));
        let mut files = Files { root: Root::new(&folder), buffers: own.collect(), read: Arc::default() };
        match before.remove(&folder) {
            Some(seen) if seen.is_like(&files) => files = seen,
            _ => {
                let is_ours = files.read(rules.file_name).is_ok_and(|text| (rules.is_definition)(&text));
                let found = if is_ours { (rules.check)(files.clone()) } else { Vec::new() };
                let report = report(workspace, &folder, &files, &found);
                workspace.board.replace(&Name::Path(folder.clone()), report, &workspace.documents);
            }
        }
        workspace.applications.checked.insert(folder, files);
    }
    for folder in before.into_keys() {
        workspace.board.replace(&Name::Path(folder), Report::new(), &workspace.documents);
    }
}

/// An open source file has its own check, which says more.
fn report(workspace: &Workspace, folder: &Path, files: &Files, found: &[Diagnostic]) -> Report {
    let mut report = Report::new();
    for error in found {
        let path = folder.join(&*error.location.source);
        let open = workspace.applications.definitions.get(&path).map(|(uri, _)| uri.clone());
        let Some(uri) = open.or_else(|| file_uri(&path).filter(|_| !files.buffers.contains_key(&path)))
        else {
            continue;
        };
        let text = files.read(&error.location.source).unwrap_or_default();
        let range = Lines::new(text.trim_start_matches('\u{feff}').into(), workspace.editor.encoding)
            .range(error.location.range);
        report.entry(Name::Path(path)).or_insert((uri, Vec::new())).1.push(placed(error, range));
    }
    report
}

impl Files {
    fn content(&self, key: &str) -> Content {
        self.buffers
            .get(&self.root.real_path(key))
            .map_or_else(|| self.root.read(key), |text| Ok(text.clone()))
    }

    /// Whether a check of `now` would find the same.
    fn is_like(&self, now: &Files) -> bool {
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
