//! Source's text in forms that stay text in both languages.

use std::fmt::Display;

use algal_contract::Value;

/// A string literal.
pub(crate) fn quoted(text: &str) -> String {
    let spelled = |it: char| if is_unseen(it) { format!("\\u{:04x}", u32::from(it)) } else { it.into() };
    Value::from(text).canonical().chars().map(spelled).collect()
}

/// The lines of a comment, with a space for each character that could end one or turn it round.
pub(crate) fn lines(comment: &str) -> Vec<String> {
    comment.trim().split('\n').map(|line| line.replace(is_unseen, " ").trim_end().to_owned()).collect()
}

fn is_unseen(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub(crate) fn joined<T: Display>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// The parts that are there, as paragraphs.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = Option<String>>) -> String {
    joined(parts.into_iter().flatten(), "\n\n")
}
