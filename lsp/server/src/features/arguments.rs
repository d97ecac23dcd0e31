//! `algal/arguments`: how to name a file to `algalc`, so that a command reads the program that the editor shows.

use std::path::{Path, PathBuf};

use algal_analysis::Questions;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::TextDocumentIdentifier;

use super::refusal;
use crate::library;
use crate::paths::argument;
use crate::place::{Home, Name};
use crate::project::Reach;
use crate::workspace::Workspace;

pub(crate) fn of_file(workspace: &mut Workspace, file: TextDocumentIdentifier) -> Result<Vec<String>> {
    workspace.catch_up();
    let name = Name::of(&file.uri);
    let path = name.path().ok_or_else(|| refusal("save this file to disk first"))?;
    let place = workspace.place(&name);
    let words = match &place.home {
        // Given a file alone, a command would take that file's folder and not the workspace's.
        Home::Folder(root) if place.entry.is_some_and(|entry| entry.config.is_none()) => {
            below(root, root.join(&*place.key))
        }
        Home::Library => {
            let root = copy_imports(workspace, &place.key);
            below(root.ok_or_else(|| refusal("the standard library cannot be copied to disk"))?, path.into())
        }
        _ => vec![path.into()],
    };
    let words: Option<Vec<String>> = words.iter().map(|word| argument(word)).collect();
    words.ok_or_else(|| refusal("this file's path is not Unicode"))
}

fn below(root: &Path, file: PathBuf) -> Vec<PathBuf> {
    vec![file, "--source-root".into(), root.into()]
}

/// Writes the copies that the library's program `key` needs, and gives their root.
fn copy_imports(workspace: &mut Workspace, key: &str) -> Option<&'static Path> {
    for key in workspace.scope(&Home::Library, Reach::Imports)?.analysis.compiler.imported_keys(key) {
        library::path(&key)?;
    }
    library::FOLDER.as_deref()
}
