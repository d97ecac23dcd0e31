//! What the editor can do.

use serde_json::json;
use tower_lsp_server::ls_types::{ClientCapabilities, PositionEncodingKind};

use crate::lines::Encoding;

/// The editor's capabilities that change an answer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Editor {
    pub(crate) encoding: Encoding,
    pub(crate) snippets: bool,
    pub(crate) definition_links: bool,
    pub(crate) type_definition_links: bool,
    pub(crate) nested_symbols: bool,
    pub(crate) parameter_offsets: bool,
    pub(crate) versioned_edits: bool,
    pub(crate) watches_files: bool,
    pub(crate) refreshes_inlay_hints: bool,
    pub(crate) refreshes_lenses: bool,
}

impl Editor {
    pub(crate) fn of(capabilities: &ClientCapabilities) -> Editor {
        let encodings = capabilities.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let has_utf8 = encodings.is_some_and(|encodings| encodings.contains(&PositionEncodingKind::UTF8));
        let tree = json!(capabilities);
        let has = |path| tree.pointer(path).is_some_and(|value| value == true);
        Editor {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            definition_links: has("/textDocument/definition/linkSupport"),
            type_definition_links: has("/textDocument/typeDefinition/linkSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_inlay_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
        }
    }
}
