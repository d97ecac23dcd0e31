//! Finding JSON among a model's prose, fences and reasoning.

use std::collections::BTreeSet;

use algal_contract::{Value, json};

use super::thought::{self, Passed, TAG_STARTS};

/// Each broken piece may be read to the end of the reply.
const MAX_BROKEN: usize = 64;

/// An object or a list that stands outside any other.
#[derive(Debug, PartialEq)]
pub(super) enum Piece {
    Whole(Value),
    /// It is JSON, but this field is in one object twice.
    Repeats(String),
    /// It starts as JSON does, but is cut short or malformed.
    Broken,
}

/// The pieces after all reasoning, in order. Unless a list is wanted, one of numbers is prose, as `[0, 10)` is.
pub(super) fn pieces(text: &str, wants_list: bool) -> Vec<Piece> {
    let (mut found, mut rest, mut broken) = (Vec::new(), text, 0);
    while let Some(at) = rest.find(|c| c == '{' || TAG_STARTS.contains(&c)) {
        rest = &rest[at..];
        if let Some(Passed { rest: after, voids_earlier }) = thought::pass(rest) {
            found.retain(|_| !voids_earlier);
            rest = after;
        } else if !starts_as_json(rest, wants_list) || is_mark(&text[..text.len() - rest.len()], rest) {
            rest = &rest[rest.ceil_char_boundary(1)..];
        } else {
            let (piece, length) = piece(rest);
            let may_be_cut = piece == Piece::Broken && broken < MAX_BROKEN;
            let closing = may_be_cut.then(|| thought::first_close(&rest[..length])).flatten();
            rest = &rest[closing.unwrap_or(length)..];
            broken += usize::from(piece == Piece::Broken);
            found.push(piece);
        }
    }
    found
}

/// The one value that the whole text is.
pub(super) fn whole(text: &str) -> Option<Value> {
    if !text.starts_with(['{', '[']) {
        let (Piece::Whole(Value::List(list)), length) = piece(&format!("[{text}]")) else { return None };
        return list.first().filter(|_| list.len() == 1 && length == text.len() + 2).cloned();
    }
    let (Piece::Whole(value), length) = piece(text) else { return None };
    (length == text.len()).then_some(value)
}

/// Prose has brackets too, as in `{name}` and `[see below]`. Bare keys, single quotes and comments are bad JSON.
pub(super) fn starts_as_json(text: &str, wants_list: bool) -> bool {
    let comment = |next: &str| next.starts_with("//") || next.starts_with("/*");
    if let Some(next) = text.strip_prefix('{').map(str::trim_start) {
        let after_key = next.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        return next.is_empty()
            || next.starts_with(['"', '\'', '}'])
            || comment(next)
            || after_key.starts_with(':');
    }
    text.strip_prefix('[').map(str::trim_start).is_some_and(|next| {
        let is_plain = next.starts_with(|c: char| c.is_ascii_digit() || "]-'".contains(c))
            || ["true", "false", "null"].iter().any(|word| next.starts_with(word));
        next.starts_with(['"', '{', '[']) || comment(next) || wants_list && is_plain
    })
}

/// A citation such as `[1]`, or a box to tick, which is a list only where it stands apart from the prose.
fn is_mark(before: &str, text: &str) -> bool {
    let inside =
        text.strip_prefix('[').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' '));
    let Some(after) = inside.and_then(|rest| rest.strip_prefix(']')) else { return false };
    let (before, after) = (before.trim_end_matches([' ', '*']), after.trim_start_matches([' ', '*', '.']));
    let is_announced = before.is_empty() || before.ends_with(['\n', ':', '`', '>']);
    !is_announced || !(after.is_empty() || after.starts_with(['\r', '\n', '`', '<']))
}

/// What stands from the first bracket to its partner, and how long that is. Raw line breaks in strings are accepted.
fn piece(text: &str) -> (Piece, usize) {
    let (mut mended, mut keys, mut repeated) = (String::new(), Vec::<BTreeSet<&str>>::new(), None);
    let (mut opened, mut is_escaped, mut last_string) = (None, false, "");
    for (at, character) in text.char_indices() {
        match (opened, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\0'..' ') => {
                mended += &format!("\\u{:04x}", u32::from(character));
                continue;
            }
            (Some(_), '\\') => is_escaped = true,
            (Some(start), '"') => (opened, last_string) = (None, &text[start..at]),
            (None, '"') => opened = Some(at + 1),
            (None, '{' | '[') => keys.push(BTreeSet::new()),
            (None, '}' | ']') => _ = keys.pop(),
            (None, ':') if keys.last_mut().is_some_and(|seen| !seen.insert(last_string)) => {
                repeated = Some(last_string)
            }
            _ => {}
        }
        mended.push(character);
        if keys.is_empty() {
            let piece = match (json::parse_keeping_digits(mended), repeated) {
                (Ok(value), None) => Piece::Whole(value),
                (Ok(_), Some(name)) => Piece::Repeats(name.into()),
                (Err(_), _) => Piece::Broken,
            };
            return (piece, at + 1);
        }
    }
    (Piece::Broken, text.len())
}
