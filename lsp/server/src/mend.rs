//! Repairs to messages that editors really send and the protocol library would refuse.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

pub(crate) const NEVER_IN_A_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// JSON text with U+FFFD for bytes that are not UTF-8 and for the escape of half a surrogate pair.
pub(crate) fn text(body: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(body).into_owned();
    let unit =
        |text: &str, at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while at < text.len() {
        at += match unit(&text, at) {
            Some(0xd800..0xdc00) if matches!(unit(&text, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                text.replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ if text.as_bytes()[at] == b'\\' => 2,
            _ => 1,
        };
    }
    text
}

pub(crate) fn message(message: &mut Value) {
    let Value::Object(members) = message else { return };
    if members.get("method").is_some_and(|method| method == "shutdown") {
        members.remove("params");
    }
    if let Some(params) = members.get_mut("params") {
        member("params", params);
    }
}

fn member(name: &str, value: &mut Value) {
    match (name, &mut *value) {
        (_, Value::Object(members)) => members.iter_mut().for_each(|(name, value)| member(name, value)),
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| member(name, item)),
        // "The end of the line" is sent as the largest number that the client has. The cast saturates.
        ("line" | "character", Value::Number(number)) => {
            *value = (number.as_f64().unwrap_or_default() as u32).into();
        }
        ("uri" | "rootUri" | "oldUri" | "newUri" | "receipt" | "source", Value::String(uri)) => {
            *uri = utf8_percent_encode(uri, NEVER_IN_A_URI).to_string();
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = super::text(br#""\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d\u0041 \"#);
        assert_eq!(mended, r#""\ud83d\ude00 \ufffd \ufffd \\ud83d \ufffd\u0041 \"#);
    }
}
