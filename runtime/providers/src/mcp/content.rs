//! What a tool's result holds.

use algal_contract::{Value, json};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value as Json;

/// Output ports that get one view of the whole result, whatever its members are called.
const TEXT: &str = "mcp-text";
const JSON: &str = "mcp-json";
pub(super) const BLOCKS: &str = "mcp-content";
/// The word for a block of text.
pub(super) const PLAIN: &str = "some text";

pub(super) fn is_view(port: &str) -> bool {
    [TEXT, JSON, BLOCKS].contains(&port)
}

pub(super) struct Content<'a> {
    result: &'a CallToolResult,
    /// The text of each block that has any. A link's is its address.
    pub(super) texts: Vec<&'a str>,
}

impl<'a> Content<'a> {
    pub(super) fn of(result: &'a CallToolResult) -> Content<'a> {
        Content { result, texts: result.content.iter().filter_map(text_of).collect() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.result.content.is_empty() && self.structured().is_none()
    }

    pub(super) fn structured(&self) -> Option<&'a Json> {
        self.result.structured_content.as_ref().filter(|structured| !structured.is_null())
    }

    pub(super) fn text(&self) -> String {
        self.texts.join("\n")
    }

    /// The base64 of each image and each binary resource.
    pub(super) fn binaries(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.result.content.iter().filter_map(|block| match block {
            ContentBlock::Image(image) => Some(&*image.data),
            ContentBlock::Resource(embedded) => match &embedded.resource {
                ResourceContents::BlobResourceContents { blob, .. } => Some(&**blob),
                _ => None,
            },
            _ => None,
        })
    }

    /// The result as JSON: its structured content, or else its text if that is JSON.
    pub(super) fn whole(&self) -> Option<Json> {
        self.structured().cloned().or_else(|| parse(&self.text()))
    }

    pub(super) fn view(&self, port: &str) -> Json {
        match port {
            TEXT if self.texts.is_empty() => {
                self.structured().map(Json::to_string).unwrap_or_default().into()
            }
            TEXT => self.text().into(),
            JSON => self.whole().unwrap_or_default(),
            _ => serde_json::json!(self.result.content),
        }
    }

    /// The reason in a result that is an error.
    pub(super) fn complaint(&self) -> String {
        match self.view(TEXT) {
            Json::String(text) if !text.trim().is_empty() => text,
            _ => "the MCP server reported an error, and gave no reason".into(),
        }
    }

    /// A word for each block, unless `is_kept` holds of its text or data.
    pub(super) fn kinds_left(&self, is_kept: impl Fn(&str) -> bool) -> Vec<&'static str> {
        let word = |block: &ContentBlock| {
            let (word, data) = match block {
                ContentBlock::Text(_) => (PLAIN, text_of(block)),
                ContentBlock::Image(image) => ("an image", Some(&*image.data)),
                ContentBlock::Audio(audio) => ("the audio", Some(&*audio.data)),
                ContentBlock::ResourceLink(_) => ("a link", text_of(block)),
                ContentBlock::Resource(embedded) => match &embedded.resource {
                    ResourceContents::BlobResourceContents { blob, .. } => {
                        ("a binary resource", Some(&**blob))
                    }
                    _ => ("a resource", text_of(block)),
                },
                _ => ("a block of another kind", None),
            };
            (!data.is_some_and(&is_kept)).then_some(word)
        };
        self.result.content.iter().filter_map(word).collect()
    }
}

/// JSON text, with each whole number that would be rounded as text.
pub(super) fn parse(text: &str) -> Option<Json> {
    serde_json::from_slice(&json::quote_rounded(text.as_bytes())).ok()
}

pub(super) fn value_of(json: &Json) -> Option<Value> {
    json::parse(json.to_string()).ok()
}

fn text_of(block: &ContentBlock) -> Option<&str> {
    match block {
        ContentBlock::Text(text) => Some(&text.text),
        ContentBlock::ResourceLink(link) => Some(&link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => Some(text),
            _ => None,
        },
        _ => None,
    }
}
