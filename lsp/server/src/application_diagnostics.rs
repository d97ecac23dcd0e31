//! Checking the folder of an application as a whole, while its definition or any file in it is open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_compiler::{Diagnostic, Sources};

use crate::applications::Files;
use crate::diagnostics::placed;
use crate::lines::Lines;
use crate::paths::file_uri;
use crate::place::Name;
use crate::publish::Report;
use crate::workspace::Workspace;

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
        let mut files = Files::new(&folder, own.collect());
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
