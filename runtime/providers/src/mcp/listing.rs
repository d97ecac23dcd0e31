//! What a server publishes about a tool.

use rmcp::model::Tool;
use serde_json::Value as Json;

use crate::Secrets;

/// One tool of a server, in the server's words.
#[derive(Clone)]
pub struct McpListing {
    /// What the server calls it.
    pub name: String,
    /// What it does. It may be empty.
    pub description: String,
    /// Whether it changes nothing, if the server says.
    pub is_read_only: Option<bool>,
    /// Whether the server says that it may destroy something.
    pub is_destructive: bool,
    /// The JSON schema of its parameters.
    pub input_schema: Json,
    /// That of its structured content.
    pub output_schema: Option<Json>,
}

impl McpListing {
    pub(super) fn new(tool: Tool) -> McpListing {
        let hints = tool.annotations.unwrap_or_default();
        McpListing {
            name: tool.name.into(),
            description: tool.description.map(String::from).or(tool.title).unwrap_or_default(),
            is_read_only: hints.read_only_hint,
            is_destructive: hints.destructive_hint == Some(true) && hints.read_only_hint != Some(true),
            input_schema: Json::Object((*tool.input_schema).clone()),
            output_schema: tool.output_schema.map(|schema| Json::Object((*schema).clone())),
        }
    }

    /// The same, fit to be shown or saved.
    pub(super) fn redacted(&self, secrets: &Secrets) -> McpListing {
        let schema =
            |schema: &Json| serde_json::from_str(&secrets.redact(&schema.to_string())).unwrap_or_default();
        McpListing {
            name: secrets.redact(&self.name),
            description: secrets.redact(&self.description),
            input_schema: schema(&self.input_schema),
            output_schema: self.output_schema.as_ref().map(schema),
            ..*self
        }
    }
}
