//! Files and folders that move or go: the imports to rewrite before, and the files to check after.
//!
//! This works on whole paths and not on keys, since a move can cross from one source root into another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use algal_analysis::Questions;
use algal_contract::Text;
use algal_ide::FileEdit;
use algal_project::CONFIG_FILE;
use tower_lsp_server::ls_types::{RenameFilesParams, WorkspaceEdit};

use crate::paths::file_path;
use crate::place::{Home, Name, real_path};
use crate::project::Reach;
use crate::view::workspace_edit;
use crate::workspace::Workspace;

pub(crate) fn rewrite_imports(workspace: &mut Workspace, params: RenameFilesParams) -> Option<WorkspaceEdit> {
    let ends = params.files.iter().filter_map(|file| path_of(&file.old_uri).zip(path_of(&file.new_uri)));
    let (old, new): (Vec<_>, Vec<_>) = ends.unzip();
    let whole = |path: &PathBuf| slashed(&real_path(path));
    let moves: Vec<(Text, Text)> = old.iter().map(whole).zip(new.iter().map(whole)).collect();
    let mut edits = Vec::new();
    for (path, (home, source)) in sources(workspace, &[old, new].concat()) {
        let scope = workspace.scope(&home, Reach::Imports)?;
        let own = scope.analysis.moved_imports(&source, &slashed(&path), &moves);
        if !own.is_empty() {
            edits.extend(scope.edits(&[FileEdit { source, edits: own }])?);
        }
    }
    (!edits.is_empty()).then(|| workspace_edit(&workspace.editor, edits))
}

/// After files or folders have come to `paths` or gone from there, checks the sources that this may have broken.
pub(crate) fn check_around(workspace: &mut Workspace, paths: impl Iterator<Item = PathBuf>) {
    workspace.catch_up();
    // An `algal.toml` decides the source root of all that lies below its folder.
    let reach =
        |path: PathBuf| if path.ends_with(CONFIG_FILE) { path.parent().map(Into::into) } else { Some(path) };
    let paths: Vec<PathBuf> = paths.filter_map(reach).collect();
    if paths.is_empty() {
        return;
    }
    let touched: BTreeSet<Text> = paths.iter().map(|path| slashed(&real_path(path))).collect();
    let is_touched = |path: &Text| {
        touched.contains(path) || path.match_indices('/').any(|(end, _)| touched.contains(&path[..end]))
    };
    for (path, (home, key)) in sources(workspace, &paths) {
        let Some(scope) = workspace.scope(&home, Reach::Imports) else { continue };
        let path = slashed(&path);
        let imports = scope.analysis.imported_paths(&key, &path);
        if (is_touched(&path) || imports.iter().any(|(_, target)| is_touched(target)))
            && let Some(file) = scope.file(&key)
        {
            workspace.suspect(Name::of(&file.uri));
        }
    }
}

/// Each source that may lie at or below `paths` or import from there, by its real path, with a project that reads it.
fn sources(workspace: &mut Workspace, paths: &[PathBuf]) -> BTreeMap<PathBuf, (Home, Text)> {
    let mut places = workspace.places_under(&[paths, &workspace.folders].concat());
    places.extend(workspace.documents.values().map(|open| open.place.clone()));
    workspace.catch_up_everywhere();
    let mut projects: BTreeMap<Home, BTreeSet<Text>> = BTreeMap::new();
    for place in places {
        projects.entry(place.home).or_default().insert(place.key);
    }
    let paths: Vec<PathBuf> = paths.iter().map(|path| real_path(path)).collect();
    let mut sources = BTreeMap::new();
    for (home, keys) in projects {
        let Home::Folder(root) = &home else { continue };
        // A source root can reach above the workspace folders.
        let reach =
            if paths.iter().any(|path| path.starts_with(root)) { Reach::Everything } else { Reach::Imports };
        let Some(scope) = workspace.scope(&home, reach) else { continue };
        let entries = keys.iter().chain(&*scope.analysis.files);
        for key in entries.flat_map(|key| scope.analysis.compiler.imported_keys(key)) {
            if let Some(Name::Path(path)) = home.real_name(&key) {
                sources.entry(path).or_insert_with(|| (home.clone(), key));
            }
        }
    }
    sources
}

pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    file_path(&uri.parse().ok()?)
}

/// With `/` between its names, as an import has them.
fn slashed(path: &Path) -> Text {
    let names = path.components().filter(|part| *part != Component::RootDir);
    names.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/").into()
}
