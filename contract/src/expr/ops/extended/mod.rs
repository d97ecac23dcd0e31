//! The operators that only `algal.expr.ext.v1` has, and those that it does in another way.

mod checks;
mod comparing;
mod dates;
mod lists;
mod parsing;
mod patterns;
mod pieces;
mod rewriting;

pub(super) use comparing::OPERATORS as REPLACED;

use super::Operator;

pub(super) const ADDED: [&[Operator]; 7] = [
    rewriting::OPERATORS,
    pieces::OPERATORS,
    patterns::OPERATORS,
    parsing::OPERATORS,
    lists::OPERATORS,
    dates::OPERATORS,
    checks::OPERATORS,
];

/// Unicode's `White_Space`, written out so that no compiler's tables decide it.
fn is_white_space(character: char) -> bool {
    matches!(character, '\t'..='\r' | ' ' | '\u{85}' | '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}')
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(|character| is_white_space(character) || character == '\u{feff}')
}
