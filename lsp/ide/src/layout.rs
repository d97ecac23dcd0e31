//! What lies around a token: its neighbours, and the white space on its line.

use algal_compiler::TextSize;
use algal_syntax::{SyntaxKind as K, SyntaxToken};

pub(crate) fn previous(token: &SyntaxToken) -> Option<SyntaxToken> {
    std::iter::successors(token.prev_token(), SyntaxToken::prev_token).find(|token| !token.kind().is_trivia())
}

pub(crate) fn next(token: &SyntaxToken) -> Option<SyntaxToken> {
    std::iter::successors(token.next_token(), SyntaxToken::next_token).find(|token| !token.kind().is_trivia())
}

/// The end of `token`, or of the comments that follow it on its line.
pub(crate) fn end_of_remark(token: &SyntaxToken) -> TextSize {
    let after = std::iter::successors(token.next_token(), SyntaxToken::next_token);
    let on_line = after.take_while(|it| it.kind().is_trivia() && !it.text().contains('\n'));
    let last = on_line.filter(|it| it.kind() != K::Whitespace).last().unwrap_or_else(|| token.clone());
    // A comment takes the CR of a CRLF with it.
    last.text_range().start() + TextSize::of(last.text().trim_end_matches('\r'))
}

/// The line end and indentation before `offset`, or a space if something else precedes it on its line.
pub(crate) fn line_break_before(text: &str, offset: TextSize) -> &str {
    let before = &text[..offset.into()];
    let above = before.trim_end_matches([' ', '\t']).strip_suffix('\n');
    above.map_or(" ", |above| &before[above.strip_suffix('\r').unwrap_or(above).len()..])
}
