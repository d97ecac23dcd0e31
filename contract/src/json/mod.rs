//! Reading JSON text.

mod digits;

pub(crate) use digits::is_rounded_in_full;
pub use digits::{is_rounded, parse_exact, parse_keeping_digits, quote_rounded};

use crate::{Error, ErrorCode, Result, Value};

/// The most values in one document, containers included: a little more than a receipt may hold.
///
/// A limit on bytes is not enough, since a value takes up to a hundred times more room in memory than as text.
pub const MAX_VALUES: usize = 1 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Reads strict JSON, after dropping one leading byte order mark.
///
/// Numbers are rounded exactly to the nearest double, and of two members with one key the later wins.
///
/// # Errors
///
/// `PARSE_FAILED`, with the line and column, for malformed text, an unpaired surrogate, a number too
/// large for a double, or 128 levels of nesting. The same code for more than [`MAX_VALUES`] values.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Value> {
    parse_bytes(text.as_ref())
}

fn parse_bytes(text: &[u8]) -> Result<Value> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if holds_more_than(MAX_VALUES, text) {
        return Err(Error::new(
            ErrorCode::ParseFailed,
            format!("more than the limit of {MAX_VALUES} JSON values"),
        ));
    }
    // Checking the encoding once is quicker than for each string, but only the slow way says where it is wrong.
    let parsed = str::from_utf8(text).map_or_else(|_| serde_json::from_slice(text), serde_json::from_str);
    parsed.map_err(|error| {
        let cause = usual_mistake(text, &error).map(|cause| format!("; {cause}")).unwrap_or_default();
        Error::new(ErrorCode::ParseFailed, format!("invalid JSON: {}{cause}", explain(&error)))
    })
}

/// Counts without building anything. Each value but the outermost follows a comma or an opening bracket.
fn holds_more_than(limit: usize, text: &[u8]) -> bool {
    if text.len() <= limit {
        return false;
    }
    let (mut values, mut in_text, mut is_due) = (0, false, true);
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if in_text => _ = bytes.next(),
            _ if in_text => in_text = *byte != b'"',
            b' ' | b'\t' | b'\r' | b'\n' => {}
            b']' | b'}' => is_due = false,
            _ => {
                values += usize::from(is_due);
                if values > limit {
                    return true;
                }
                (in_text, is_due) = (*byte == b'"', matches!(byte, b',' | b'[' | b'{'));
            }
        }
    }
    false
}

/// Rewords the messages of serde_json that do not name their cause.
fn explain(error: &serde_json::Error) -> String {
    const UNPAIRED: &str = "a \\u escape is an unpaired surrogate";
    error
        .to_string()
        .replace("lone leading surrogate in hex escape", UNPAIRED)
        .replace("unexpected end of hex escape", UNPAIRED)
        .replace("recursion limit exceeded", "nested more than 127 levels deep")
        .replace("EOF while parsing", "the text ends inside")
        .replace("invalid unicode code point", "not UTF-8")
}

/// What people and their editors put in JSON by mistake. It never quotes the text, which may be secret.
fn usual_mistake(text: &[u8], error: &serde_json::Error) -> Option<&'static str> {
    if text.trim_ascii().is_empty() {
        return Some("it is empty");
    }
    let line = text.split(|byte| *byte == b'\n').nth(error.line().checked_sub(1)?)?;
    Some(match line.get(error.column().checked_sub(1)?..)? {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16, so save it as UTF-8",
        [b'/', b'/' | b'*', ..] | [b'#', ..] => "JSON has no comments",
        [b'`', b'`', b'`', ..] => "remove the Markdown fence around it",
        [b'\'', ..] | [0xe2, 0x80, 0x98 | 0x99 | 0x9c | 0x9d, ..] => "JSON needs straight double quotes",
        [0xc2, 0xa0, ..] => "that is a no-break space",
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => "JSON has no NaN or Infinity",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_counted_exactly() {
        for text in [
            "123",
            "[ ]",
            "[0,0,0]",
            "[[], [ ], {}, [[]]]",
            r#"{"a":{}, "b" : [true, null], "c": {"d": "e"}}"#,
            r#"["[,{", "\",[", "\\", ",", {",": ","}]"#,
        ] {
            let values = parse(text).unwrap().measures().nodes as usize;
            assert!(!holds_more_than(values, text.as_bytes()), "{text}");
            assert!(holds_more_than(values - 1, text.as_bytes()), "{text}");
        }
    }
}
