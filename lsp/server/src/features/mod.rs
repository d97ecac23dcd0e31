//! Request handlers: from the protocol's parameters to a feature of `algal-ide`, and from its result back.

pub(crate) mod annotate;
pub(crate) mod arguments;
pub(crate) mod complete;
pub(crate) mod diagram;
pub(crate) mod edit;
pub(crate) mod moves;
pub(crate) mod navigate;
pub(crate) mod outline;
pub(crate) mod receipt;
pub(crate) mod rename;
pub(crate) mod revision;

use algal_compiler::TextSize;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types::{MarkupContent, MarkupKind, TextDocumentPositionParams, error_codes};

use crate::project::Reach;
use crate::view::View;
use crate::workspace::Workspace;

fn cursor<'a>(
    workspace: &'a mut Workspace,
    at: &TextDocumentPositionParams,
    reach: Reach,
) -> Option<(View<'a>, TextSize)> {
    let view = workspace.view(&at.text_document.uri, reach)?;
    let offset = view.lines.offset(at.position);
    Some((view, offset))
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// A sound request that cannot be met, for a reason that the editor shows.
fn refusal(reason: impl Into<String>) -> Error {
    Error {
        code: ErrorCode::ServerError(error_codes::REQUEST_FAILED),
        message: reason.into().into(),
        data: None,
    }
}
