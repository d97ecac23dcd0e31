//! Completion and signature help.

use algal_ide::{Completion, CompletionKind};
use tower_lsp_server::ls_types::*;

use super::{cursor, markdown};
use crate::project::Reach;
use crate::view::View;
use crate::workspace::Workspace;

pub(crate) fn completions(workspace: &mut Workspace, params: CompletionParams) -> Option<CompletionResponse> {
    let (view, offset) = cursor(workspace, &params.text_document_position, Reach::Names)?;
    let (analysis, key) = view.parts();
    let items = analysis.completions(key, offset).into_iter().enumerate();
    Some(CompletionResponse::Array(items.map(|(rank, completion)| item(&view, rank, completion)).collect()))
}

pub(crate) fn signature(workspace: &mut Workspace, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let (signature, editor) = (analysis.signature(key, offset)?, view.scope.editor);
    let parameter = |bytes: &std::ops::Range<usize>| {
        let label = if editor.parameter_offsets {
            ParameterLabel::LabelOffsets(
                [bytes.start, bytes.end].map(|at| editor.encoding.width(&signature.label[..at])),
            )
        } else {
            ParameterLabel::Simple(signature.label[bytes.clone()].into())
        };
        ParameterInformation { label, documentation: None }
    };
    let parameters: Vec<_> = signature.parameters.iter().map(parameter).collect();
    // Absent, it would mean the first.
    let active_parameter = Some(signature.active.unwrap_or(parameters.len()) as u32);
    let information = SignatureInformation {
        label: signature.label,
        documentation: signature.documentation.map(documentation),
        parameters: Some(parameters),
        active_parameter,
    };
    Some(SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter })
}

fn item(view: &View, rank: usize, completion: Completion) -> CompletionItem {
    let (text, format) = match completion.snippet.filter(|_| view.scope.editor.snippets) {
        Some(snippet) => (snippet, InsertTextFormat::SNIPPET),
        None => (completion.plain, InsertTextFormat::PLAIN_TEXT),
    };
    CompletionItem {
        label: completion.label,
        kind: Some(kind(completion.kind)),
        detail: completion.detail,
        documentation: completion.documentation.map(documentation),
        sort_text: Some(format!("{rank:05}")),
        insert_text_format: Some(format),
        text_edit: Some(TextEdit::new(view.lines.range(completion.range), text).into()),
        additional_text_edits: Some(view.lines.edits(&completion.extra_edits))
            .filter(|edits| !edits.is_empty()),
        ..Default::default()
    }
}

fn documentation(text: String) -> Documentation {
    Documentation::MarkupContent(markdown(text))
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Field => CompletionItemKind::FIELD,
        CompletionKind::Label => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Program => CompletionItemKind::MODULE,
        CompletionKind::Tool => CompletionItemKind::INTERFACE,
        CompletionKind::Type => CompletionItemKind::STRUCT,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
        CompletionKind::File => CompletionItemKind::FILE,
        CompletionKind::Property => CompletionItemKind::PROPERTY,
    }
}
