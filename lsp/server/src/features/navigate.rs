//! Definitions, references, highlights and import links.

use algal_ide::Link;
use tower_lsp_server::ls_types::*;

use super::cursor;
use crate::project::Reach;
use crate::view::View;
use crate::workspace::Workspace;

pub(crate) fn definition(
    workspace: &mut Workspace,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params, Reach::Imports)?;
    let (analysis, key) = view.parts();
    jump(&view, &analysis.definition(key, offset)?, view.scope.editor.definition_links)
}

pub(crate) fn type_definition(
    workspace: &mut Workspace,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params, Reach::Imports)?;
    let (analysis, key) = view.parts();
    jump(&view, &analysis.type_definition(key, offset)?, view.scope.editor.type_definition_links)
}

pub(crate) fn references(workspace: &mut Workspace, params: ReferenceParams) -> Option<Vec<Location>> {
    let (view, offset) = cursor(workspace, &params.text_document_position, Reach::Everything)?;
    let (analysis, key) = view.parts();
    let found = analysis.references(key, offset, params.context.include_declaration);
    Some(found.iter().filter_map(|location| view.scope.location(location)).collect())
}

pub(crate) fn highlights(
    workspace: &mut Workspace,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let highlights = analysis.highlights(key, offset).into_iter().map(|found| DocumentHighlight {
        range: view.lines.range(found.range),
        kind: Some(if found.is_declaration {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    });
    Some(highlights.collect())
}

pub(crate) fn links(workspace: &mut Workspace, params: DocumentLinkParams) -> Option<Vec<DocumentLink>> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let convert = |link: Link| {
        let target = view.scope.file(&link.target.source)?.uri;
        Some(DocumentLink {
            range: view.lines.range(link.origin),
            target: Some(target),
            tooltip: None,
            data: None,
        })
    };
    Some(analysis.links(key).into_iter().filter_map(convert).collect())
}

fn jump(view: &View, link: &Link, with_origin: bool) -> Option<GotoDefinitionResponse> {
    let target = view.scope.location(&link.target)?;
    if !with_origin {
        return Some(vec![target].into());
    }
    Some(GotoDefinitionResponse::Link(vec![LocationLink {
        origin_selection_range: Some(view.lines.range(link.origin)),
        target_uri: target.uri,
        target_range: target.range,
        target_selection_range: target.range,
    }]))
}
