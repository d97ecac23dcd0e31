//! Renaming names.

use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::{cursor, refusal};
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

fn unreadable() -> Error {
    refusal("this file cannot be read, or is too large")
}
