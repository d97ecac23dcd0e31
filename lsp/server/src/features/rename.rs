//! Renaming names and files.

use std::collections::BTreeMap;

use algal_contract::Text;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::{cursor, refusal};
use crate::paths::file_path;
use crate::place::{Home, Name, is_source, key_below, real_path};
use crate::project::Reach;
use crate::view::workspace_edit;
use crate::workspace::Workspace;

pub(crate) fn prepare(
    workspace: &mut Workspace,
    at: TextDocumentPositionParams,
) -> Result<PrepareRenameResponse> {
    let (view, offset) = cursor(workspace, &at, Reach::Imports).ok_or_else(unreadable)?;
    let (analysis, key) = view.parts();
    let range = analysis.prepare_rename(key, offset).map_err(refusal)?;
    Ok(PrepareRenameResponse::Range(view.lines.range(range)))
}

pub(crate) fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<WorkspaceEdit> {
    let (view, offset) =
        cursor(workspace, &params.text_document_position, Reach::Everything).ok_or_else(unreadable)?;
    let (analysis, key) = view.parts();
    let edits = analysis.rename(key, offset, &params.new_name).map_err(refusal)?;
    let edits = view.scope.edits(&edits).ok_or_else(|| refusal("the standard library cannot be changed"))?;
    Ok(workspace_edit(view.scope.editor, edits))
}

/// The imports to rewrite before files or folders move.
pub(crate) fn move_files(workspace: &mut Workspace, params: RenameFilesParams) -> Option<WorkspaceEdit> {
    let mut moves: BTreeMap<Home, Vec<(Text, Text)>> = BTreeMap::new();
    for rename in &params.files {
        for (home, keys) in moved_keys(workspace, rename).unwrap_or_default() {
            moves.entry(home).or_default().push(keys);
        }
    }
    let mut edits = Vec::new();
    for (home, moves) in moves {
        let scope = workspace.scope(&home, Reach::Everything)?;
        edits.extend(scope.edits(&scope.analysis.move_files(&moves))?);
    }
    (!edits.is_empty()).then(|| workspace_edit(&workspace.editor, edits))
}

/// The old and new key of each file that moves within its source root.
fn moved_keys(workspace: &mut Workspace, rename: &FileRename) -> Option<Vec<(Home, (Text, Text))>> {
    let path = |uri: &str| file_path(&uri.parse().ok()?);
    let (old, new) = (path(&rename.old_uri)?, real_path(&path(&rename.new_uri)?));
    let places = if old.is_dir() {
        workspace.places_under(std::slice::from_ref(&old))
    } else {
        vec![workspace.place(&Name::Path(old.clone()))]
    };
    let old = real_path(&old);
    let moved = places.into_iter().filter_map(|place| {
        let Home::Folder(root) = &place.home else { return None };
        // A root that moves as a whole keeps its keys.
        let below =
            root.join(&*place.key).strip_prefix(&old).ok().filter(|_| !root.starts_with(&old))?.to_owned();
        let target: std::path::PathBuf = new.iter().chain(&below).collect();
        let new_key = key_below(root, &target).filter(|_| is_source(&target))?;
        Some((place.home, (place.key, new_key)))
    });
    Some(moved.collect())
}

fn unreadable() -> Error {
    refusal("this file cannot be read, or is too large")
}
