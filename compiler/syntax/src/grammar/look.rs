//! Lookahead: what the coming tokens begin.

use super::state::State;
use crate::SyntaxKind as K;

pub(super) fn is_name(kind: K) -> bool {
    kind == K::Ident || kind.is_contextual()
}

pub(super) fn is_word(kind: K) -> bool {
    kind == K::Ident || kind.is_keyword()
}

pub(super) fn is_literal(kind: K) -> bool {
    matches!(kind, K::String | K::Number | K::TrueKw | K::FalseKw | K::NullKw)
}

/// Whether `kind` begins an expression and cannot also continue one, as `-`, `(` and `[` can.
pub(super) fn only_starts_expr(kind: K) -> bool {
    is_name(kind)
        || is_literal(kind)
        || matches!(kind, K::StringStart | K::LBrace | K::Bang)
        || matches!(kind, K::IfKw | K::MatchKw | K::DecideKw | K::GenerateKw | K::CallKw | K::EachKw)
}

pub(super) fn starts_expr(kind: K) -> bool {
    only_starts_expr(kind) || matches!(kind, K::Minus | K::LParen | K::LBracket)
}

impl State<'_> {
    /// Whether a declaration surely begins `ahead` tokens on, or the file ends there.
    pub(super) fn is_item(&self, ahead: usize) -> bool {
        let (first, second) = (self.peek(ahead), self.peek(ahead + 1));
        let leads_line = first.starts_line && !second.starts_line;
        match first.kind {
            K::Eof => true,
            K::ImportKw if second.kind == K::LBrace => leads_line && !self.follows_dot(ahead),
            K::ProgramKw | K::ImportKw => is_name(second.kind) && !self.follows_dot(ahead),
            // One that is indented is more likely meant for the block that it stands in.
            K::FnKw if self.indentation(self.position() + ahead) > 0 => false,
            K::FnKw => leads_line && is_name(second.kind) && self.nth(ahead + 2) == K::LParen,
            K::RecordKw | K::UnionKw => {
                leads_line && is_name(second.kind) && self.nth(ahead + 2) == K::LBrace
            }
            K::ClosedKw => leads_line && second.kind == K::RecordKw,
            K::ReadKw | K::WriteKw => leads_line && second.kind == K::ToolKw,
            K::TestKw => leads_line && second.kind == K::String,
            _ => false,
        }
    }

    /// Whether a statement surely begins `ahead` tokens on.
    pub(super) fn is_statement(&self, ahead: usize) -> bool {
        let (first, second) = (self.peek(ahead), self.peek(ahead + 1));
        let leads_line = || first.starts_line && !second.starts_line && only_starts_expr(second.kind);
        match first.kind {
            K::LetKw | K::ReturnKw => second.kind != K::Colon && !self.follows_dot(ahead),
            K::BudgetKw => second.kind == K::LBrace && !self.follows_dot(ahead),
            K::AssertKw => !self.context.in_test && leads_line() && self.at_assertion(ahead),
            K::YieldKw => self.context.in_statement_block && leads_line(),
            K::AnswerKw | K::ExpectKw => self.context.in_test && leads_line(),
            _ => false,
        }
    }

    /// Whether the word `ahead` tokens on is `assert` with an `else` of its own, and so no mere name.
    pub(super) fn at_assertion(&self, ahead: usize) -> bool {
        if self.nth(ahead) != K::AssertKw || !starts_expr(self.nth(ahead + 1)) {
            return false;
        }
        // An `if` has an `else` too.
        let (mut depth, mut branches) = (0_i32, 0);
        for token in &self.tokens[self.position() + ahead + 1..] {
            match token.kind {
                K::LParen | K::LBracket | K::LBrace | K::StringStart => depth += 1,
                K::RParen | K::RBracket | K::RBrace | K::StringEnd => depth -= 1,
                _ if depth > 0 => {}
                K::IfKw => branches += 1,
                K::ElseKw if branches == 0 => return true,
                K::ElseKw => branches -= 1,
                K::Comma | K::LetKw | K::ReturnKw => return false,
                _ => {}
            }
            if depth < 0 {
                break;
            }
        }
        false
    }

    fn follows_dot(&self, ahead: usize) -> bool {
        let before = ahead.checked_sub(1).map_or(self.previous(), |ahead| self.peek(ahead));
        matches!(before.kind, K::Dot | K::QuestionDot) && before.range.end() == self.peek(ahead).range.start()
    }

    /// Whether a statement or declaration begins here. Nothing unfinished may swallow one.
    pub(super) fn at_boundary(&self) -> bool {
        self.is_item(0) || self.is_statement(0)
    }

    pub(super) fn at_name(&self) -> bool {
        is_name(self.nth(0)) && !self.at_boundary()
    }

    /// Whether a word or string stands here, followed by `separator`.
    pub(super) fn at_key(&self, separator: K) -> bool {
        self.nth(1) == separator && (is_word(self.nth(0)) || self.at(K::String))
    }

    pub(super) fn at_expr(&self) -> bool {
        let is_key = self.at_key(K::Colon) || self.at_key(K::FatArrow);
        (starts_expr(self.nth(0)) || self.at_reserved_value()) && !is_key && !self.at_boundary()
    }

    /// Whether the current word looks like a slip of the fingers for `keyword`.
    pub(super) fn at_misspelt(&self, keyword: K) -> bool {
        let Some(meant) = keyword.text().filter(|_| self.at(K::Ident) && keyword.is_keyword()) else {
            return false;
        };
        let allowed = match meant.len() {
            0..=3 => 0,
            4..=6 => 1,
            _ => 2,
        };
        let found = self.spelling();
        found.len().abs_diff(meant.len()) <= allowed
            && strsim::osa_distance(&found.to_lowercase(), meant) <= allowed
    }

    /// The blanks at the start of the line that holds the token at `position`.
    pub(super) fn indentation(&self, position: usize) -> usize {
        let before = &self.text[..usize::from(self.tokens[position].range.start())];
        let line = before.rsplit('\n').next().unwrap_or_default();
        line.len() - line.trim_start().len()
    }
}
