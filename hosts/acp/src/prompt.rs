//! An editor's prompt as the one text that a program gets.

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use algal::{Error, ErrorCode, Result, Value};

use crate::markdown::{escaped, fenced};

/// What a port holds.
const MAX_BYTES: usize = 256 << 10;

/// Editors cut a sentence into blocks at each mention of a file. So a mention stays in its place as a link, and the
/// contents that come with it follow the sentence. No link is opened.
pub(crate) fn text_of(blocks: &[ContentBlock]) -> Result<String> {
    let (mut text, mut attached, mut is_after_text) = (String::new(), String::new(), false);
    let link = |name: &str, uri: &str| format!("[{}]({uri})", escaped(name));
    let mention = |uri: &str| link(uri.rsplit('/').find(|part| !part.is_empty()).unwrap_or(uri), uri);
    for block in blocks {
        let piece = match block {
            ContentBlock::Text(words) if is_after_text => format!("\n{}", words.text),
            ContentBlock::Text(words) => words.text.clone(),
            ContentBlock::ResourceLink(resource) => link(&resource.name, &resource.uri),
            ContentBlock::Resource(embedded) => match &embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    attached += &format!("\n\n{}:\n{}", file.uri, fenced("", &file.text));
                    mention(&file.uri)
                }
                EmbeddedResourceResource::BlobResourceContents(file) => {
                    attached += &format!("\n\n{} is not text, and is left out.", file.uri);
                    mention(&file.uri)
                }
                _ => return Err(not_text()),
            },
            _ => return Err(not_text()),
        };
        text += &piece;
        is_after_text = matches!(block, ContentBlock::Text(_));
    }
    text += &attached;
    let size = Value::from(text.as_str()).size();
    if size > MAX_BYTES {
        let message = format!(
            "the prompt has {size} bytes as JSON, with what is attached, and the limit is {MAX_BYTES}"
        );
        return Err(Error::new(ErrorCode::BudgetExhausted, message));
    }
    if text.trim().is_empty() {
        Err(Error::new(ErrorCode::ParseFailed, "the prompt is empty"))
    } else {
        Ok(text)
    }
}

fn not_text() -> Error {
    Error::new(ErrorCode::ParseFailed, "a prompt can hold text, links and files, and no image or sound")
}
