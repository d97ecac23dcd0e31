//! Making a long conversation fit, without one attachment pushing out all before it.

use algal::{Value, value};

/// What stays of a long message. The sentence comes before its attachments.
const KEPT_BYTES: usize = 1500;

/// Shortens long messages, the oldest first, until all take no more than `room`. True if they did not fit as they were.
pub(crate) fn shorten(history: &mut [Value], room: usize) -> bool {
    let before: usize = history.iter().map(Value::size).sum();
    let mut size = before;
    for message in history {
        let content = message.get("content").and_then(Value::as_str).unwrap_or_default();
        if size <= room || content.len() <= 2 * KEPT_BYTES {
            continue;
        }
        let (kept, rest) = content.split_at(content.floor_char_boundary(KEPT_BYTES));
        let content = format!("{kept}\n[{} more bytes are left out]", rest.len());
        let short = value!({ "role": message.get("role").cloned().unwrap_or_default(), "content": content });
        size -= message.size() - short.size();
        *message = short;
    }
    before > room
}
