//! What the server offers an editor.

use serde_json::json;
use tower_lsp_server::ls_types::*;

use crate::editor::Editor;
use crate::features::{edit, outline};
use crate::lines::Encoding;

pub(crate) fn offered(editor: &Editor) -> ServerCapabilities {
    let triggers = |characters: &str| Some(characters.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions { code_action_kinds: Some(edit::KINDS.into()), ..Default::default() };
    let completion = CompletionOptions { trigger_characters: triggers(".\"/"), ..Default::default() };
    let signature = SignatureHelpOptions { trigger_characters: triggers("({,"), ..Default::default() };
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let links =
        DocumentLinkOptions { resolve_provider: None, work_done_progress_options: Default::default() };
    let tokens = SemanticTokensOptions {
        legend: outline::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(match editor.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        completion_provider: Some(completion),
        signature_help_provider: Some(signature),
        code_action_provider: Some(actions.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        type_definition_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(links),
        semantic_tokens_provider: Some(tokens.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        workspace: Some(workspace()),
        ..Default::default()
    }
}

pub(crate) fn watchers() -> Registration {
    Registration {
        id: "algal-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({
            "watchers": [{ "globPattern": "**/*.algal" }, { "globPattern": "**/*.dl" }, { "globPattern": "**/algal.toml" }],
        })),
    }
}

fn workspace() -> WorkspaceServerCapabilities {
    let filter = |(glob, kind): (&str, _)| FileOperationFilter {
        scheme: Some("file".into()),
        pattern: FileOperationPattern { glob: glob.into(), matches: Some(kind), options: None },
    };
    let patterns = [
        ("**/*.algal", FileOperationPatternKind::File),
        ("**/*.dl", FileOperationPatternKind::File),
        ("**/algal.toml", FileOperationPatternKind::File),
        ("**", FileOperationPatternKind::Folder),
    ];
    let sources = Some(FileOperationRegistrationOptions { filters: patterns.map(filter).into() });
    WorkspaceServerCapabilities {
        workspace_folders: Some(WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        }),
        file_operations: Some(WorkspaceFileOperationsServerCapabilities {
            will_rename: sources.clone(),
            did_rename: sources.clone(),
            did_create: sources.clone(),
            did_delete: sources,
            ..Default::default()
        }),
    }
}
