//! `algal/revision`: a word that changes whenever a diagram or a receipt's marks may have to.
//!
//! The editor asks for it again and again. Its own events would miss a folder that moves, and a file outside the
//! workspace.

use std::hash::{DefaultHasher, Hash, Hasher};

use algal_analysis::Questions;
use serde::Deserialize;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;

use crate::disk;
use crate::paths::file_path;
use crate::project::Reach;
use crate::workspace::Workspace;

#[derive(Deserialize)]
pub(crate) struct Params {
    source: Uri,
    receipt: Option<Uri>,
}

pub(crate) fn now(workspace: &mut Workspace, params: Params) -> Result<String> {
    workspace.catch_up();
    let mut hasher = DefaultHasher::new();
    if let Some(view) = workspace.view(&params.source, Reach::Imports) {
        let (analysis, key) = view.parts();
        for key in analysis.compiler.imported_keys(key) {
            (key.as_str(), analysis.compiler.text(&key)).hash(&mut hasher);
        }
    }
    let receipt = params.receipt.as_ref().and_then(file_path).and_then(|path| dunce::canonicalize(path).ok());
    receipt.and_then(|path| disk::look(&path)).hash(&mut hasher);
    Ok(format!("{:016x}", hasher.finish()))
}
