//! Code actions and formatting.

use algal_ide::{Action, ActionKind, FileEdit};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::refusal;
use crate::diagnostics;
use crate::project::Reach;
use crate::view::workspace_edit;
use crate::workspace::Workspace;

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.algal");
pub(crate) const KINDS: [CodeActionKind; 3] =
    [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_EXTRACT, FIX_ALL];

pub(crate) fn actions(workspace: &mut Workspace, params: CodeActionParams) -> Option<CodeActionResponse> {
    let view = workspace.view(&params.text_document.uri, Reach::Names)?;
    let (analysis, key) = view.parts();
    // The editor's own list may be out of date, and has no fixes in it.
    let mut found = diagnostics::check(&analysis.compiler, &view.place);
    found.retain(|diagnostic| diagnostic.location.source == key);
    let convert = |action: Action| {
        let kind = match action.kind {
            ActionKind::QuickFix => CodeActionKind::QUICKFIX,
            ActionKind::Extract => CodeActionKind::REFACTOR_EXTRACT,
            ActionKind::FixAll => FIX_ALL,
        };
        if params.context.only.as_ref().is_some_and(|only| !only.iter().any(|wanted| covers(wanted, &kind))) {
            return None;
        }
        let edits = view.scope.edits(&[FileEdit { source: key.into(), edits: action.edits }])?;
        let fixed = action.fixes.and_then(|fixed| diagnostics::convert(&view.scope, &fixed));
        Some(CodeActionOrCommand::CodeAction(CodeAction {
            title: action.title,
            kind: Some(kind),
            diagnostics: fixed.map(|fixed| vec![fixed]),
            edit: Some(workspace_edit(view.scope.editor, edits)),
            is_preferred: action.preferred.then_some(true),
            ..Default::default()
        }))
    };
    Some(
        analysis
            .actions(key, view.lines.span(params.range), &found)
            .into_iter()
            .filter_map(convert)
            .collect(),
    )
}

pub(crate) fn format(workspace: &mut Workspace, params: DocumentFormattingParams) -> Result<Vec<TextEdit>> {
    let Some(view) = workspace.view(&params.text_document.uri, Reach::Imports) else { return Ok(Vec::new()) };
    let (analysis, key) = view.parts();
    Ok(view.lines.edits(&analysis.format(key).map_err(refusal)?))
}

/// Kinds nest at their dots.
fn covers(wanted: &CodeActionKind, kind: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(wanted.as_str());
    wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
