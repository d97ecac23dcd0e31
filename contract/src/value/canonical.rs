//! The one spelling of a value. Its key order is JavaScript's, not RFC 8785's, so no library writes it.

use std::fmt::Write;

use crate::Value;

pub(crate) fn write(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Number(number) => match small_whole(*number) {
            Some(whole) => out.push_str(itoa::Buffer::new().format(whole)),
            None => out.push_str(spell_number(*number, &mut ryu_js::Buffer::new())),
        },
        Value::Text(text) => write_text(text, out),
        Value::List(list) => {
            out.push('[');
            for (index, item) in list.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write(item, out);
            }
            out.push(']');
        }
        Value::Map(map) => {
            out.push('{');
            for (index, (key, member)) in map.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_text(key, out);
                out.push(':');
                write(member, out);
            }
            out.push('}');
        }
    }
}

pub(crate) fn write_text(text: &str, out: &mut String) {
    out.push('"');
    if has_escapes(text) {
        for character in text.chars() {
            match short_escape(character) {
                Some(escape) => out.push_str(escape),
                // Writing to a `String` cannot fail.
                None if character < ' ' => _ = write!(out, "\\u{:04x}", u32::from(character)),
                None => out.push(character),
            }
        }
    } else {
        out.push_str(text);
    }
    out.push('"');
}

pub(crate) fn number_size(number: f64) -> usize {
    match small_whole(number) {
        Some(whole) => whole.checked_ilog10().unwrap_or(0) as usize + 1,
        None => spell_number(number, &mut ryu_js::Buffer::new()).len(),
    }
}

/// Most numbers are, and finding the shortest spelling of a double takes ten times as long.
fn small_whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|whole| f64::from(*whole) == number)
}

pub(crate) fn text_size(text: &str) -> usize {
    let growth = |byte: u8| match short_escape(byte.into()) {
        Some(_) => 1,
        None if byte < b' ' => 5,
        None => 0,
    };
    let escapes = if has_escapes(text) { text.bytes().map(growth).sum() } else { 0 };
    text.len() + 2 + escapes
}

fn spell_number(number: f64, buffer: &mut ryu_js::Buffer) -> &str {
    if number.is_finite() { buffer.format_finite(number) } else { "null" }
}

/// Has no early exit, so that it vectorises. Keys are too short for that, and a table is then quicker.
#[inline]
fn has_escapes(text: &str) -> bool {
    const fn is_escaped(byte: u8) -> bool {
        (byte < b' ') | (byte == b'"') | (byte == b'\\')
    }
    static ESCAPED: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = is_escaped(byte as u8);
            byte += 1;
        }
        table
    };
    if text.len() < 16 {
        return text.bytes().any(|byte| ESCAPED[usize::from(byte)]);
    }
    text.bytes().fold(false, |found, byte| found | is_escaped(byte))
}

fn short_escape(character: char) -> Option<&'static str> {
    Some(match character {
        '"' => "\\\"",
        '\\' => "\\\\",
        '\u{8}' => "\\b",
        '\t' => "\\t",
        '\n' => "\\n",
        '\u{c}' => "\\f",
        '\r' => "\\r",
        _ => return None,
    })
}
