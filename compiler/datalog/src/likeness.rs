//! Telling rules from other text, where no one has said which it is.

use crate::lexer::{self, Kind};
use crate::limits::MAX_BYTES;

/// Whether a `.dl` file is in this notation, even with mistakes: it has a query, and no [directive](has_directive).
pub fn is_in_notation(text: &str) -> bool {
    text.len() <= MAX_BYTES
        && lexer::lex(text).iter().any(|token| token.kind == Kind::Ask)
        && !has_directive(text)
}

/// Whether a line starts as `.decl` or `#include` does. Soufflé and others use the same extension.
pub fn has_directive(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').lines().any(|line| {
        let mut start = line.trim_start().chars();
        matches!((start.next(), start.next()), (Some('.' | '#'), Some('a'..='z')))
    })
}

/// Whether a text starts with a `%` comment, a query or a rule, as no `.algal` source can.
pub fn starts_as_rules(text: &str) -> bool {
    let tokens = if text.len() <= MAX_BYTES { lexer::lex(text) } else { Vec::new() };
    let kinds: Vec<Kind> = tokens.iter().take(2).map(|token| token.kind).collect();
    matches!(kinds[..], [Kind::Comment | Kind::Ask, ..] | [Kind::Word, Kind::Open | Kind::If])
}
