//! What lies between the tokens that are kept: comments, blank lines, and separators, which are written anew.

use std::collections::VecDeque;

use algal_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken};

/// The space before one token.
#[derive(Default)]
pub(crate) struct Gap {
    /// In source order, which is also the order of [`Place`].
    pub(crate) comments: VecDeque<Comment>,
    /// A blank line comes directly before the token.
    pub(crate) blank: bool,
}

pub(crate) struct Comment {
    /// With LF line ends, and less the indentation of the line on which it starts.
    pub(crate) text: String,
    pub(crate) place: Place,
    pub(crate) blank_before: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// `/* */` after code, before any comma.
    Inline,
    /// `/* */` after a comma, with nothing but comments after it on its line.
    AfterComma,
    /// `/* */` after a comma or an opening bracket, with the next token on its line.
    Leading,
    /// `//` after code.
    LineEnd,
    OwnLine,
}

/// The gap before each token that is not trivia or a separator, and then the gap at the end of the file.
/// A string with interpolations counts as one token.
pub(crate) fn gaps(root: &SyntaxNode) -> Vec<Gap> {
    let mut tokens = Vec::new();
    collect(root, &mut tokens);
    let mut scanner = Scanner { starts_line: true, ..Scanner::default() };
    let mut gaps = Vec::new();
    for token in &tokens {
        match token.kind() {
            K::Whitespace => scanner.whitespace(token.text()),
            K::LineComment | K::BlockComment => scanner.comment(token),
            K::Comma | K::Semicolon => scanner.separator(),
            kind => gaps.push(scanner.finish(Some(kind))),
        }
    }
    gaps.push(scanner.finish(None));
    gaps
}

fn collect(node: &SyntaxNode, tokens: &mut Vec<SyntaxToken>) {
    for child in node.children_with_tokens() {
        match child.as_node() {
            Some(string) if string.kind() == K::InterpolatedExpr => tokens.extend(string.first_token()),
            Some(inner) => collect(inner, tokens),
            None => tokens.extend(child.into_token()),
        }
    }
}

#[derive(Default)]
struct Scanner {
    gap: Gap,
    /// Line ends since the last thing that was not white space.
    line_ends: usize,
    starts_line: bool,
    /// Blanks at the start of the current line.
    indentation: usize,
    after_separator: bool,
    after_bracket: bool,
}

impl Scanner {
    fn whitespace(&mut self, text: &str) {
        if let Some((_, last)) = text.rsplit_once('\n').or(self.starts_line.then_some(("", text))) {
            self.line_ends += text.matches('\n').count();
            (self.starts_line, self.indentation) = (true, last.chars().count());
        }
    }

    fn separator(&mut self) {
        (self.line_ends, self.starts_line, self.after_separator) = (0, false, true);
    }

    fn comment(&mut self, token: &SyntaxToken) {
        let line_is_over = self.gap.comments.back().is_some_and(|last| last.place >= Place::LineEnd);
        let place = match token.kind() {
            _ if self.starts_line || line_is_over || token.text().contains('\n') => Place::OwnLine,
            K::LineComment => Place::LineEnd,
            _ if self.after_separator => Place::AfterComma,
            _ => Place::Inline,
        };
        let lines: Vec<&str> =
            token.text().split('\n').map(|line| outdent(line, self.indentation).trim_end()).collect();
        self.gap.comments.push_back(Comment {
            text: lines.join("\n"),
            place,
            blank_before: self.line_ends > 1,
        });
        (self.line_ends, self.starts_line) = (0, false);
    }

    fn finish(&mut self, next: Option<K>) -> Gap {
        let mut gap = std::mem::take(&mut self.gap);
        gap.blank = self.line_ends > 1;
        let closes = matches!(next, Some(K::RParen | K::RBracket | K::RBrace) | None);
        if !self.starts_line && !closes && gap.comments.iter().all(|comment| comment.place < Place::LineEnd) {
            let describe_next = gap
                .comments
                .iter_mut()
                .filter(|comment| self.after_bracket || comment.place == Place::AfterComma);
            describe_next.for_each(|comment| comment.place = Place::Leading);
        }
        self.after_bracket = matches!(next, Some(K::LParen | K::LBracket | K::LBrace));
        (self.line_ends, self.starts_line, self.after_separator) = (0, false, false);
        gap
    }
}

/// `line` less at most `columns` leading blanks.
fn outdent(line: &str, columns: usize) -> &str {
    &line[line.bytes().take(columns).take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}
