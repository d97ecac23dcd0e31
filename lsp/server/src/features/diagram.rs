//! `algal/diagram`: the picture of a file as it stands in the editor.

use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;

use super::refusal;
use crate::project::Reach;
use crate::workspace::Workspace;

#[derive(Deserialize)]
pub(crate) struct Params {
    uri: Uri,
    /// Every cell, in place of what the author wrote.
    #[serde(default)]
    exact: bool,
}

#[derive(Serialize)]
pub(crate) struct Picture {
    svg: String,
}

pub(crate) fn draw(workspace: &mut Workspace, params: Params) -> Result<Picture> {
    let view =
        workspace.view(&params.uri, Reach::Imports).ok_or_else(|| refusal("the file cannot be read"))?;
    let (analysis, key) = view.parts();
    Ok(Picture { svg: analysis.diagram(key, params.exact).map_err(refusal)? })
}
