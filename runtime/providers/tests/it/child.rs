//! What the tests of commands and of MCP servers share.

use std::path::Path;

use algal_contract::admit::ToolSignature;
use algal_contract::{Value, value};
use algal_providers::{Launch, Secrets};

pub(crate) fn launch(script: &str, folder: &Path) -> Launch {
    let (script, folder) = (script.into(), Some(folder.into()));
    Launch { script, folder, required: Vec::new(), withheld: Vec::new(), secrets: Secrets::default() }
}

/// No inputs, and the one output `said`.
pub(crate) fn signature(effect: &str) -> ToolSignature {
    let document = value!({ "inputs": {}, "outputs": { "said": "text" }, "effect": effect, "cost": 1, "maxOutputBytes": 99 });
    ToolSignature::parse(&document, &"signature").unwrap()
}

pub(crate) fn call(tool: &str) -> Value {
    value!({ "id": "call", "kind": "tool", "tool": tool })
}
