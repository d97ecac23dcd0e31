//! Finding JSON among a model's prose, fences and reasoning.

use std::collections::BTreeSet;

use algal_contract::{Value, json};

/// The tags between which models reason unasked.
pub(super) const THOUGHTS: [(&str, &str); 2] = [("<think>", "</think>"), ("[THINK]", "[/THINK]")];
/// Those, and the ones that a task may ask for. In a text they are a part of the answer.
const ALL_THOUGHTS: [(&str, &str); 5] = [
    THOUGHTS[0],
    THOUGHTS[1],
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
];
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

/// The pieces after all reasoning, in order.
pub(super) fn pieces(text: &str) -> Vec<Piece> {
    let (mut found, mut rest, mut broken) = (Vec::new(), text, 0);
    while let Some(at) = rest.find(['{', '[', '<']) {
        rest = &rest[at..];
        if let Some((_, close)) = ALL_THOUGHTS.iter().find(|(open, _)| rest.starts_with(open)) {
            // An answer before more reasoning is a draft.
            found.clear();
            rest = rest.split_once(close).map_or("", |(_, after)| after);
        } else if let Some(after) = ALL_THOUGHTS.iter().find_map(|(_, close)| rest.strip_prefix(close)) {
            // Some chat templates write the opening tag for the model.
            found.clear();
            rest = after;
        } else if !starts_as_json(rest) {
            rest = &rest[1..];
        } else {
            let (piece, length) = piece(rest);
            let closing = ALL_THOUGHTS.iter().filter_map(|(_, close)| rest[..length].find(close)).min();
            rest =
                &rest[closing.filter(|_| piece == Piece::Broken && broken < MAX_BROKEN).unwrap_or(length)..];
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

/// Prose has brackets too, as in `{name}` and `[see below]`.
fn starts_as_json(text: &str) -> bool {
    let next = text[1..].trim_start();
    match text.as_bytes()[0] {
        b'{' => next.is_empty() || next.starts_with(['"', '}']),
        b'[' => {
            next.starts_with(|c: char| c.is_ascii_digit() || "\"{[]-".contains(c))
                || ["true", "false", "null"].iter().any(|word| next.starts_with(word))
        }
        _ => false,
    }
}

/// What stands from the first bracket to its partner, and how long that is. Raw line breaks in strings are accepted.
fn piece(text: &str) -> (Piece, usize) {
    let (mut mended, mut keys, mut repeated) = (String::new(), Vec::<BTreeSet<&str>>::new(), None);
    let (mut opened, mut is_escaped, mut last_string) = (None, false, "");
    for (at, character) in text.char_indices() {
        match (opened, character) {
            (Some(_), '\0'..' ') => {
                mended += &format!("\\u{:04x}", u32::from(character));
                continue;
            }
            (Some(_), _) if is_escaped => is_escaped = false,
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
