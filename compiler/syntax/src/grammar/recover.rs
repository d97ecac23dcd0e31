//! Required tokens, and what to say and do when one is not there.

use super::habit::{APPROVE, EACH, REPEAT};
use super::look::{is_word, only_starts_expr};
use super::state::State;
use crate::limits::MAX_NAME_LENGTH;
use crate::{ErrorKind, SyntaxError, SyntaxKind as K, TextRange};

/// Symbols that join two halves of something, and are easily taken for each other.
fn is_joiner(kind: K) -> bool {
    matches!(kind, K::Colon | K::Eq | K::EqEq | K::Arrow | K::FatArrow)
}

pub(super) fn quoted(kind: K) -> String {
    format!("`{}`", kind.text().unwrap_or_default())
}

pub(super) const DECISION_USAGE: &str =
    "a decision lists its labels, each with a description: `as choice { yes: \"…\", no: \"…\" }`";

/// The shape of the construct that a token belongs to. `owner` is the keyword that began it.
fn usage(keyword: K, owner: Option<K>) -> Option<&'static str> {
    Some(match keyword {
        K::UsingKw if owner == Some(K::CallKw) => {
            "the arguments follow `using`, by name: `call helper using { email: email }`"
        }
        K::UsingKw if owner == Some(K::EachKw) => {
            "the other arguments follow `using`; write `using {}` if there are none"
        }
        K::UsingKw if matches!(owner, Some(K::MapKw | K::FilterKw | K::FoldKw)) => {
            "the body follows `using`, as in `map over n in numbers using n * 2`"
        }
        K::UsingKw if owner == Some(K::SortKw) => {
            "the key follows `using`, as in `sort over r in rows using r.score`"
        }
        K::UsingKw if matches!(owner, Some(K::AnyKw | K::AllKw)) => {
            "the condition follows `using`, as in `any over n in numbers using n > 0`"
        }
        K::UsingKw if owner == Some(K::ApproveKw) => APPROVE,
        K::AsKw if owner == Some(K::RepeatKw) => REPEAT,
        K::UntilKw => REPEAT,
        K::InKw if owner == Some(K::EachKw) => EACH,
        K::FromKw if owner == Some(K::ToolKw) => {
            "a tool ends with the host's name for it: `from \"web.search.v1\"`"
        }
        K::Arrow if owner == Some(K::ToolKw) => "a tool gives a record, as in `(query: text) -> Found`",
        K::AsKw if owner == Some(K::DecideKw) => DECISION_USAGE,
        K::Colon if owner == Some(K::DecideKw) => DECISION_USAGE,
        K::LBrace if owner == Some(K::DecideKw) => DECISION_USAGE,
        K::LBrace if owner == Some(K::IfKw) => "both values go in braces: `if c { a } else { b }`",
        K::Colon if matches!(owner, Some(K::ProgramKw | K::RecordKw | K::ToolKw | K::FnKw | K::UnionKw)) => {
            "every parameter and field has a type, as in `email: text`"
        }
        K::Eq => "a `let` gives its name a value, as in `let total = 0`",
        K::FatArrow => "each arm is one label and its value, as in `bug => 1`",
        K::FromKw if owner == Some(K::ImportKw) => {
            "an import names its file: `import helper from \"./helper.algal\"`"
        }
        K::ElseKw if owner == Some(K::AssertKw) => {
            "an `assert` has a message: `assert total >= 0 else \"The total is negative.\"`"
        }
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

    pub(super) fn missing_tool_effect(&mut self) {
        self.report_and_mute(|s| {
            s.expected("`read` or `write`")
                .help("write `read tool` if it only looks, and `write tool` if it changes something")
        });
    }

    /// Takes the current token as the `kind` that it stands for.
    pub(super) fn substitute(&mut self, kind: K) {
        self.report(|s| s.in_place_of(kind));
        self.bump_as(kind);
    }

    pub(super) fn in_place_of(&self, kind: K) -> SyntaxError {
        self.error(ErrorKind::Expected, format!("expected {}, found {}", quoted(kind), self.found()))
            .replace(kind.text().unwrap_or_default())
    }

    /// Drops a token that is simply one too many.
    pub(super) fn remove(&mut self, message: &str) {
        self.report(|s| s.one_too_many(message, s.peek(0).range));
        self.skip(1);
    }

    fn one_too_many(&self, message: &str, range: TextRange) -> SyntaxError {
        self.error(ErrorKind::Unexpected, message).fix(format!("Remove {}", self.found()), range, "")
    }

    /// Drops a word that says nothing here, with the space after it.
    pub(super) fn remove_word(&mut self, message: &str) {
        self.report(|s| {
            let range = s.peek(0).range.cover_offset(s.peek(1).range.start());
            let range = if s.text[range].trim_end() == s.spelling() { range } else { s.peek(0).range };
            s.one_too_many(message, range).certain()
        });
        self.skip(1);
    }

    /// Drops a `:` or `=` that stands between a keyword and the `kind` that belongs after it.
    pub(super) fn needless_joiner(&mut self, kind: K) {
        if matches!(self.nth(0), K::Colon | K::Eq) && self.nth(1) == kind && !self.peek(0).starts_line {
            let message = format!("no {} belongs here", self.found());
            self.report(|s| s.one_too_many(&message, s.peek(0).range).certain());
            self.skip(1);
        }
    }

    /// The nearest keyword before the current token that begins a construct.
    pub(super) fn owner(&self) -> Option<K> {
        let kind = |at: usize| self.tokens.get(at).map_or(K::Eof, |token| token.kind);
        let begins = |&at: &usize| match kind(at) {
            K::CallKw | K::EachKw | K::GenerateKw | K::DecideKw | K::IfKw | K::MatchKw => true,
            K::MapKw | K::FilterKw | K::FoldKw | K::LetKw | K::ReturnKw | K::BudgetKw => true,
            K::ImportKw | K::RecordKw | K::ProgramKw | K::TestKw => true,
            // These are names too, anywhere else.
            K::AnyKw | K::AllKw | K::SortKw => kind(at + 1) == K::OverKw,
            K::RepeatKw => kind(at + 2) == K::FromKw,
            K::ApproveKw | K::AgentKw => kind(at + 1) == K::String,
            K::CatchKw => kind(at.saturating_sub(1)) == K::RBrace,
            K::ToolKw | K::FnKw => kind(at + 2) == K::LParen,
            K::UnionKw => kind(at + 2) == K::LBrace,
            K::AssertKw => self.tokens[at].starts_line,
            _ => false,
        };
        (0..self.position()).rev().find(begins).map(kind)
    }

    pub(super) fn stray_semicolons(&mut self) -> bool {
        let count = (0..).take_while(|&ahead| self.nth(ahead) == K::Semicolon).count();
        if count > 0 {
            let range = self.peek(0).range.cover(self.peek(count - 1).range);
            // In `a; -b` the `;` keeps two values apart.
            let certain = matches!(self.nth(count), K::RBrace | K::Eof | K::LetKw | K::ReturnKw)
                || matches!(self.nth(count), K::ImportKw | K::RecordKw | K::ProgramKw);
            self.report(|s| s.one_too_many("no `;` belongs here", range).certain_if(certain));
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
        let is_other_joiner = is_joiner(kind) && is_joiner(self.nth(0)) && self.nth(1) != K::Colon;
        let is_other_word = self.at_misspelt(kind) || (kind == K::UsingKw && self.at(K::WithKw));
        if is_other_joiner || (distance.is_none() && is_other_word) {
            // `let total: count` may lack its value, and `{ a == b }` or `{ a => b }` may be no record.
            let certain = matches!(
                (self.nth(0), kind),
                (K::Eq, K::Colon) | (K::Colon | K::FatArrow, K::Arrow) | (K::Colon | K::Arrow, K::FatArrow)
            );
            self.report(|s| s.in_place_of(kind).certain_if(certain));
            self.bump_as(kind);
            return true;
        }
        let error = |s: &Self| SyntaxError {
            help: usage(kind, s.owner()).map(Into::into),
            ..s.expected(&quoted(kind))
        };
        if kind == K::UsingKw && self.at(K::LBrace) && self.owner() == Some(K::CallKw) {
            self.report_and_mute(|s| error(s).insert(s.previous_end(), " using").certain());
            return false;
        }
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
            let is_operator = token.kind.precedence().is_some()
                || matches!(token.kind, K::Dot | K::Question | K::QuestionDot);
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
        self.needless_joiner(kind);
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
            K::String => s.expected(what).help("write it without quotes"),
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
            let help = match (s.nth(0), s.owner()) {
                (K::Comma, _) if s.nth(2) == K::Eq => "each name has a `let` of its own",
                (K::Comma, Some(K::GenerateKw)) => {
                    "pass several values as one record: `using { a: a, b: b }`"
                }
                (K::Arrow | K::Colon, Some(K::GenerateKw)) => "the type of the answer follows `as`",
                (K::InKw, _) => "`in` is no operator: compare with `==`, or `filter` the list",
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
