//! What an editor shows over and beside the text: hover, inlay hints, lenses, folds and selections.

use algal_ide::FoldKind;
use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::{cursor, markdown};
use crate::project::Reach;
use crate::workspace::Workspace;

pub(crate) fn hover(workspace: &mut Workspace, params: HoverParams) -> Option<Hover> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let hover = analysis.hover(key, offset)?;
    Some(Hover {
        contents: HoverContents::Markup(markdown(hover.markdown)),
        range: Some(view.lines.range(hover.range)),
    })
}

pub(crate) fn inlay_hints(workspace: &mut Workspace, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let visible = view.lines.span(params.range);
    let hints = analysis.inlay_hints(key).into_iter().filter(|hint| visible.contains_inclusive(hint.offset));
    let convert = |hint: algal_ide::InlayHint| InlayHint {
        position: view.lines.position(hint.offset),
        kind: hint.is_type.then_some(InlayHintKind::TYPE),
        padding_left: Some(!hint.label.starts_with([':', ' '])),
        label: hint.label.into(),
        padding_right: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    Some(hints.map(convert).collect())
}

pub(crate) fn lenses(workspace: &mut Workspace, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let uri = params.text_document.uri;
    let view = workspace.view(&uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let convert = |lens: algal_ide::Lens| {
        let (command, arguments) = match lens.test {
            Some(title) => ("algal.runTest", vec![json!(uri), json!(title)]),
            None => ("algal.showBounds", vec![json!(uri)]),
        };
        let command = Command::new(lens.title, command.into(), Some(arguments));
        CodeLens { range: view.lines.range(lens.range), command: Some(command), data: None }
    };
    Some(analysis.lenses(key).into_iter().map(convert).collect())
}

pub(crate) fn folds(workspace: &mut Workspace, params: FoldingRangeParams) -> Option<Vec<FoldingRange>> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let convert = |fold: algal_ide::Fold| {
        let Range { start, end } = view.lines.range(fold.range);
        let kind = match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
        };
        // Folds hide whole lines, and the one that closes a bracket may open the next.
        let closes = view.lines.line(end.line as usize).trim_start().starts_with(['}', ']', ')']);
        let end_line = end.line.saturating_sub(u32::from(kind.is_none() && closes));
        (end_line > start.line).then(|| FoldingRange {
            start_line: start.line,
            end_line,
            kind,
            ..Default::default()
        })
    };
    Some(analysis.folds(key).into_iter().filter_map(convert).collect())
}

pub(crate) fn selections(
    workspace: &mut Workspace,
    params: SelectionRangeParams,
) -> Option<Vec<SelectionRange>> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let chain = |position| {
        let outermost_first = analysis.selections(key, view.lines.offset(position)).into_iter().rev();
        let nested = outermost_first.fold(None, |parent: Option<SelectionRange>, range| {
            Some(SelectionRange { range: view.lines.range(range), parent: parent.map(Box::new) })
        });
        nested.unwrap_or(SelectionRange { range: Range::new(position, position), parent: None })
    };
    Some(params.positions.into_iter().map(chain).collect())
}
