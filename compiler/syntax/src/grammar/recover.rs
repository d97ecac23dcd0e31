//! Required tokens, and what to say and do when one is not there.

use super::look::{is_word, only_starts_expr};
use super::state::State;
use crate::limits::MAX_NAME_LENGTH;
use crate::{ErrorKind, SyntaxError, SyntaxKind as K};

/// Symbols that join two halves of something, and are easily taken for each other.
fn is_joiner(kind: K) -> bool {
    matches!(kind, K::Colon | K::Eq | K::EqEq | K::Arrow | K::FatArrow)
}

pub(super) fn quoted(kind: K) -> String {
    format!("`{}`", kind.text().unwrap_or_default())
}

/// The shape of the construct that a keyword belongs to.
fn usage(keyword: K) -> Option<&'static str> {
    Some(match keyword {
        K::ElseKw => "an `if` always has a value, so it needs both blocks: `if c { a } else { b }`",
        K::CatchKw => "a `try` needs a fallback: `try { a } catch { b }`",
        K::UsingKw => "`using` introduces the input, as in `generate \"Reply.\" using email`",
        K::MaxItemsKw => "every `each` states its bound, as in `max_items 8`",
        K::MaxRoundsKw => "every `repeat` states its bound, as in `max_rounds 3`",
        K::Arrow => "the result type follows the parameters, as in `(email: text) -> text`",
        K::LParen => "the parameters go in parentheses; write `()` if there are none",
        _ => return None,
    })
}

impl State<'_> {
    /// The current token, for a message.
    pub(super) fn found(&self) -> String {
        match self.nth(0) {
            K::Eof => "the end of the file".into(),
            K::String | K::StringStart => "a string".into(),
            K::StringMiddle | K::StringEnd => "`)`".into(),
            K::Number if self.spelling().len() > MAX_NAME_LENGTH => "a number".into(),
            _ if self.spelling().len() > MAX_NAME_LENGTH => "a name".into(),
            _ => format!("`{}`", self.spelling()),
        }
    }

    pub(super) fn expected(&self, what: &str) -> SyntaxError {
        let error = self.error(ErrorKind::Expected, format!("expected {what}, found {}", self.found()));
        // What is missing belongs on an earlier line than the token that reveals it.
        if self.position() > 0 && (self.peek(0).starts_line || self.at(K::Eof)) {
            return error.related(self.previous().range, "it should follow this");
        }
        error
    }

    pub(super) fn missing(&mut self, what: &str) {
        self.report_and_mute(|s| s.expected(what));
    }

    /// Takes the current token as the `kind` that it stands for.
    pub(super) fn substitute(&mut self, kind: K) {
        self.report(|s| {
            let error =
                s.error(ErrorKind::Expected, format!("expected {}, found {}", quoted(kind), s.found()));
            error.replace(kind.text().unwrap_or_default())
        });
        self.bump_as(kind);
    }

    /// Drops a token that is simply one too many.
    pub(super) fn remove(&mut self, message: &str) {
        self.report(|s| {
            s.error(ErrorKind::Unexpected, message).fix(format!("Remove {}", s.found()), s.peek(0).range, "")
        });
        self.skip(1);
    }

    pub(super) fn stray_semicolons(&mut self) -> bool {
        let count = (0..).take_while(|&ahead| self.nth(ahead) == K::Semicolon).count();
        if count > 0 {
            let range = self.peek(0).range.cover(self.peek(count - 1).range);
            self.report(|s| {
                s.error(ErrorKind::Unexpected, "no `;` belongs here").fix("Remove `;`", range, "")
            });
            self.skip(count);
        }
        count > 0
    }

    /// Takes `kind`, or what stands for it. Otherwise reports it missing and returns false.
    pub(super) fn expect(&mut self, kind: K) -> bool {
        if self.eat(kind) {
            return true;
        }
        let distance = self.distance_on_line(kind);
        if (is_joiner(kind) && is_joiner(self.nth(0))) || (distance.is_none() && self.at_misspelt(kind)) {
            self.substitute(kind);
            return true;
        }
        let error = |s: &Self| SyntaxError { help: usage(kind).map(Into::into), ..s.expected(&quoted(kind)) };
        if let Some(distance) = distance {
            self.report_and_mute(error);
            self.skip(distance);
            return self.eat(kind);
        }
        if is_joiner(kind) && self.at_second_half() {
            let gap = if kind == K::Colon { "" } else { " " };
            let text = format!("{gap}{}", kind.text().unwrap_or_default());
            self.report(|s| error(s).insert(s.previous_end(), &text));
        } else {
            self.report_and_mute(error);
        }
        false
    }

    /// Whether a value or type follows on the same line.
    fn at_second_half(&self) -> bool {
        let kind = self.nth(0);
        let starts =
            only_starts_expr(kind) || matches!(kind, K::TextKw | K::JsonKw | K::LBracket | K::LParen);
        // In `program p() {`, the type is missing too.
        let is_body = kind == K::LBrace && self.previous().kind == K::RParen;
        starts && !is_body && !self.peek(0).starts_line && !self.at_boundary()
    }

    /// How far off `kind` is, if only a few plain tokens on this line come before it.
    pub(super) fn distance_on_line(&self, kind: K) -> Option<usize> {
        let is_plain = |ahead: usize| {
            let token = self.peek(ahead);
            let is_operand = is_word(token.kind) || matches!(token.kind, K::Number | K::String);
            let is_operator = token.kind.precedence().is_some() || matches!(token.kind, K::Dot | K::Question);
            (is_operand || is_operator)
                && !token.starts_line
                && !self.is_statement(ahead)
                && !self.is_item(ahead)
        };
        // Further off, a keyword or brace may well belong to the next construct.
        let reach = if is_joiner(kind) || kind == K::LParen { 4 } else { 1 };
        (1..=reach).take_while(|&ahead| is_plain(ahead - 1)).find(|&ahead| self.nth(ahead) == kind)
    }

    /// Takes a string or number in a place that allows no other expression.
    pub(super) fn literal(&mut self, kind: K, what: &str) {
        if self.at(kind) {
            return self.bump_node(K::Literal, kind);
        }
        let is_computed = self.at(K::StringStart) || (self.at_name() && !self.peek(0).starts_line);
        self.report_and_mute(|s| match s.nth(0) {
            K::StringStart if kind == K::String => {
                s.error(ErrorKind::Expected, format!("{what} cannot hold `\\(...)`"))
            }
            K::Minus if kind == K::Number => {
                s.error(ErrorKind::Expected, format!("{what} cannot be negative"))
            }
            _ if kind == K::String => s.expected(&format!("{what} in double quotes")),
            _ if is_computed => {
                s.expected(what).help("write it in digits: it must be known before the program runs")
            }
            _ => s.expected(what),
        });
        match self.nth(0) {
            K::StringStart => self.skip(self.interpolated_length()),
            K::Minus if self.nth(1) == K::Number => self.skip(2),
            K::Ident | K::String | K::Number if !self.peek(0).starts_line => self.skip(1),
            _ => {}
        }
    }

    /// Reports and skips tokens that begin nothing.
    pub(super) fn unexpected(&mut self, count: usize, help: &str) {
        self.report_and_mute(|s| {
            let help = match (s.previous().kind, s.nth(0)) {
                (_, K::Question) => "to choose between two values, write `if c { a } else { b }`",
                (K::Ident, K::LParen) => {
                    "there are no methods; a function takes its operand, as in `len(items)`"
                }
                _ => help,
            };
            s.error(ErrorKind::Unexpected, format!("did not expect {} here", s.found())).help(help)
        });
        self.skip(count.max(1));
    }

    /// Reports a limit on depth and skips the rest of what passed it.
    pub(super) fn too_deep(&mut self, message: String, help: &str) {
        self.report_and_mute(|s| s.error(ErrorKind::Limit, message).help(help));
        self.skip(self.distance_to_end(None, false));
    }
}
