//! The shapes of names, and the ways in which text is measured and ordered.

use std::cmp::Ordering;

use crate::Digest;

use smol_str::SmolStr;

/// Whether `text` is an id: a lower-case letter, then up to 63 lower-case letters, digits and hyphens.
pub fn is_id(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// A name in source as ports and cell ids spell it.
pub fn kebab(name: &str) -> SmolStr {
    name.chars().map(|c| if c == '_' { '-' } else { c.to_ascii_lowercase() }).collect()
}

/// The class and the digest of a capability's handle, `cap:CLASS:DIGEST`.
pub fn handle_parts(handle: &str) -> Option<(&str, Digest)> {
    let (class, digest) = handle.strip_prefix("cap:")?.split_once(':')?;
    is_id(class).then_some(class).zip(Digest::parse(digest))
}

/// The length of `text` in UTF-16 code units, the measure of most string limits.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest start of `text` that has at most `max` UTF-16 code units.
pub fn cut_to_units(text: &str, max: usize) -> &str {
    let mut units = 0;
    let excess = text.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > max
    });
    excess.map_or(text, |(end, _)| &text[..end])
}

/// Orders text by UTF-16 code units, as JavaScript does.
pub fn utf16_order(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        None => a.len().cmp(&b.len()),
        // UTF-8 agrees, except that U+E000 to U+FFFF come after the surrogate pairs.
        Some((0xEE..=0xEF, 0xF0..)) => Ordering::Greater,
        Some((0xF0.., 0xEE..=0xEF)) => Ordering::Less,
        Some((a, b)) => a.cmp(&b),
    }
}

/// Orders keys as canonical JSON does: index keys by value, then the rest by UTF-16 code units.
#[inline]
pub(crate) fn canonical_order(a: &str, b: &str) -> Ordering {
    match (a.as_bytes(), b.as_bytes()) {
        // Most keys are words, and their first letters tell them apart.
        ([a @ b'A'..=b'z', ..], [b @ b'A'..=b'z', ..]) if a != b => a.cmp(b),
        _ => order_of_any_keys(a, b),
    }
}

fn order_of_any_keys(a: &str, b: &str) -> Ordering {
    match (index_key(a), index_key(b)) {
        (None, None) => utf16_order(a, b),
        (Some(a), Some(b)) => a.cmp(&b),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
    }
}

/// The value of a key that is the plain decimal spelling of 0 to 2^32 − 2.
pub(crate) fn index_key(key: &str) -> Option<u32> {
    match key.as_bytes() {
        b"0" | [b'1'..=b'9', ..] => key.parse().ok().filter(|&index| index != u32::MAX),
        _ => None,
    }
}

/// A cell's id without the number that a new `let` before it would change: `b2-draft` is `b-draft`.
pub fn unnumbered(id: &str) -> String {
    let (number, name) = id.split_at(id.find('-').unwrap_or(0));
    [number.trim_end_matches(|it: char| it.is_ascii_digit()), name].concat()
}
