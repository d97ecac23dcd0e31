//! Habits from other languages, recognised where the grammar has given up, so that the help can name our form.

use super::state::State;
use crate::{ErrorKind, SyntaxError, SyntaxKind as K, TextRange};

const BRANCH: &str = "to choose between two values, write `if c { a } else { b }`";
const IMPORT: &str =
    "an import is `import helper from \"./helper.algal\"`, or `import { Invoice } from \"./types.algal\"`";
const RECORD: &str = "a type is declared like `record Ticket { title: text }`";
const CHOICE: &str = "a fixed set of texts is written `text in [\"low\", \"high\"]`";
const LOOP: &str =
    "go through a list with `map over x in xs using …`, `filter` or `fold`, or with `each` to make calls";
const FUNCTION: &str =
    "a function is declared outside the program: `fn double(n: number) -> number { n * 2 }`";
const CONSTANT: &str = "a name never changes its value: give the result a new name with `let`";
const HYPHEN: &str = "a name cannot hold `-`: use `_`";
const JOIN: &str = "join texts with `+`, or, outside strict mode, write `\\(name)` inside the string";
pub(super) const REPEAT: &str =
    "a loop is written `repeat n from 0 as number until n > 9 max_rounds 4 { n + 3 }`";
pub(super) const EACH: &str = "a loop over a list is written `each item in items max_items 8 { … }`";
pub(super) const APPROVE: &str =
    "an approval is written `approve \"Publish this?\" using proposal`, and is a boolean";

/// Help for a word that begins something in another language.
fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" | "while" | "loop" | "foreach" => LOOP,
        "fn" | "def" | "function" | "func" | "lambda" => FUNCTION,
        "switch" | "case" => "branch on a choice with `match kind { bug => 1, idea => 2 }`",
        "then" => BRANCH,
        "elif" | "elsif" | "elseif" => "write `else { if … }`, or `else if` outside strict mode",
        "finally" => "there is no `finally`: the next statement runs after either block",
        "retry" | "retries" | "attempts" => "to ask again after a bad answer, end with `max_attempts 3`",
        "await" => "remove `await`: an effect has finished before its value is used",
        "new" => "a record is built without its type's name: `{ title: \"…\" }`",
        "print" | "println" | "console" => "a program prints nothing: return the value to see it",
        "throw" | "raise" | "panic" => "to fail the run, write `assert condition else \"message\"`",
        "is" => "compare with `==` or `!=`; the absent value is `null`",
        "use" | "require" | "include" => IMPORT,
        "type" | "class" => RECORD,
        "enum" => CHOICE,
        _ => return None,
    })
}

impl State<'_> {
    /// Gives an error at the current token the help that suits what was probably meant.
    pub(super) fn with_habit(&self, error: SyntaxError) -> SyntaxError {
        if error.fix.is_some() {
            return error;
        }
        let word = self.spelling();
        let is_digit_group = word.starts_with('_')
            && word.ends_with(|c: char| c.is_ascii_digit())
            && word.chars().all(|c| c == '_' || c.is_ascii_digit());
        if self.touches(K::Number) && is_digit_group {
            let error = error.help("a number has no `_` between its digits");
            return error.fix("Remove `_`", self.peek(0).range, word.replace('_', "")).certain();
        }
        match self
            .header_habit()
            .or_else(|| self.form_habit())
            .or_else(|| self.symbol_habit())
            .or_else(|| self.word_habit())
        {
            Some(help) => error.help(help),
            None => error,
        }
    }

    /// The text around the current token that may have been meant as something else than it is read as.
    pub(super) fn garbled(&self) -> Option<TextRange> {
        let on_line = |&ahead: &usize| ahead == 0 || !self.peek(ahead).starts_line;
        let last = (0..self.distance_to_end(None, true)).take_while(on_line).last()?;
        Some(self.word_before().unwrap_or(self.peek(0).range).cover(self.peek(last).range))
    }

    /// The token before the current one, if they share a line.
    fn word_before(&self) -> Option<TextRange> {
        (self.position() > 0 && !self.peek(0).starts_line).then(|| self.previous().range)
    }

    /// Whether a `kind` comes directly before the current token, with no space between.
    pub(super) fn touches(&self, kind: K) -> bool {
        self.previous().kind == kind && self.previous_end() == self.peek(0).range.start()
    }

    /// Habits in imports, records and signatures.
    fn header_habit(&self) -> Option<&'static str> {
        if !self.context.in_header {
            return None;
        }
        let before = self.word_before().map(|_| self.previous().kind);
        Some(match (before, self.nth(0), self.nth(1)) {
            (Some(K::ImportKw), ..) | (None, K::FromKw, _) => IMPORT,
            (None, K::Ident, _) if self.nth(2) == K::Eq && self.nth(4) == K::LParen => IMPORT,
            (None, K::LetKw, _) => "a `let` belongs inside the program, after its `budget`",
            (Some(K::Colon), K::LBrace, _) => {
                "declare the fields in a `record` above, and write its name here"
            }
            (Some(K::Colon), K::String, _) | (Some(K::InKw), K::LParen, _) => CHOICE,
            (Some(K::Ident | K::TextKw | K::JsonKw), K::Lt | K::LBracket, _) => {
                "a list type is written `[text]`, and an optional field `text?`"
            }
            (Some(K::LParen | K::Comma), K::TextKw | K::JsonKw, K::Ident) => {
                "the name comes first: `email: text`"
            }
            (Some(K::CapKw), ..) => "a capability names its class, as in `cap \"mailbox-send\"`",
            (Some(_), K::Eq, _) => "only a parameter has a default; read an optional field with `?? value`",
            (Some(K::Ident), K::Minus, K::Ident) => HYPHEN,
            _ => return None,
        })
    }

    /// Near misses of `try`, the loops, `approve` and the options of an effect.
    fn form_habit(&self) -> Option<&'static str> {
        let before = self.word_before().map(|_| self.previous().kind);
        let earlier = self.tokens[self.position().saturating_sub(2)].kind;
        Some(match (earlier, before?, self.nth(0)) {
            (_, K::CatchKw, K::LParen) => "the name of the failure stands bare: `catch error { … }`",
            (_, K::TryKw | K::CatchKw, _) => "both values go in braces: `try { a } catch { b }`",
            (_, K::LBrace, K::RBrace) if self.owner() == Some(K::CatchKw) => {
                "a `catch` gives the value to go on with, even if that is `null`"
            }
            (_, K::RepeatKw, _) => REPEAT,
            (.., K::Ident) if self.spelling() == "while" && self.owner() == Some(K::RepeatKw) => REPEAT,
            (K::MaxItemsKw, K::Number, K::UsingKw) if self.nth(1) != K::LBrace => EACH,
            (_, K::ApproveKw | K::DecideKw, K::StringStart) => {
                "it is fixed text: put what varies after `using`"
            }
            (_, K::ApproveKw, _) => APPROVE,
            (.., K::AsKw) if self.owner() == Some(K::ApproveKw) => APPROVE,
            (K::RouteKw | K::MaxAttemptsKw, _, K::AsKw) => "`as` comes before `route` and `max_attempts`",
            (.., K::MaxAttemptsKw) => "only `generate` and `decide` take `max_attempts`, and only once",
            (.., K::EnsureKw | K::HistoryKw) => "only `generate` and `agent` take `ensure` and `history`",
            (.., K::WithinKw) => "only `approve` takes `within`, and only once",
            (.., K::RouteKw) => {
                "only `generate`, `agent`, `decide` and `approve` take a `route`, and only one"
            }
            (_, K::AnyKw | K::AllKw | K::SortKw, K::Ident) if self.nth(1) == K::InKw => {
                "`over` comes before the item's name, as in `any over n in numbers using n > 0`"
            }
            (K::LBracket, K::Number, K::Colon) => {
                "for a part of a list use `take(list, n)` and `drop(list, n)`, and of a text `slice(s, start, end)`"
            }
            _ => return None,
        })
    }

    fn symbol_habit(&self) -> Option<&'static str> {
        let before = self.word_before().map(|range| (self.previous().kind, &self.text[range]));
        let earlier = self.tokens[self.position().saturating_sub(2)].kind;
        Some(match (before, self.nth(0), self.nth(1)) {
            (_, K::Question, _) | (Some(_), K::IfKw, _) => BRANCH,
            (None, K::IfKw, _) => {
                "`if` is a value, and there is one `return`: `return if c { a } else { b }`"
            }
            (_, K::Colon, K::Colon) => "a label stands alone, without the name of a type",
            (_, K::Dot, K::Dot) => "there are no spreads or ranges: write out each field or item",
            (_, K::Dot, K::Number) => "a number starts with a digit, as in `0.5`",
            (Some((K::LetKw, _)), K::LBrace | K::LBracket | K::LParen, _) => {
                "a `let` names one value: write one for each part, as in `let title = ticket.title`"
            }
            (Some(_), K::Minus, _) if earlier == K::LetKw => HYPHEN,
            (Some((K::Colon, _)), K::Eq, _) => "write `=` alone",
            (Some((K::Lt, _)), K::Gt, _) => "\"not equal\" is written `!=`",
            (Some((K::Star, _)), K::Star, _) => "there is no power operator: multiply, as in `n * n`",
            (Some((K::Ident, "f")), K::String, _) | (Some((K::Ident, "format")), K::Bang, _) => JOIN,
            (Some((_, "map" | "filter" | "reduce" | "forEach" | "iter")), K::LParen, _) => LOOP,
            (Some(_), K::LParen, _) if earlier == K::Dot && self.touches(self.previous().kind) => {
                "there are no methods; a function takes its operand, as in `len(items)`"
            }
            (Some((K::RParen, _)), K::FatArrow, _) => FUNCTION,
            (Some((K::MapKw | K::FilterKw | K::FoldKw, _)), K::Ident, _) => LOOP,
            (Some((K::Ident, _)), K::OverKw, _) => LOOP,
            (Some((K::LBrace, _)), K::Number, _) if earlier == K::FatArrow => {
                "braces make a record, and an arm's value needs none"
            }
            (Some((K::Ident, name)), K::LBrace, _) if name.starts_with(|c: char| c.is_ascii_uppercase()) => {
                foreign_word("new")?
            }
            (Some((K::Ident, _)), K::LBrace, _) if self.nth(2) == K::Colon && self.is_imported() => {
                "a program is run with `call helper using { name: value }`"
            }
            (Some(_), K::Ident, _) if self.touches(K::Number) => {
                "a number is written in decimal digits, without a unit or suffix"
            }
            (None, K::Ident, K::Plus | K::Minus | K::Star) if matches!(self.nth(2), K::Eq | K::Plus) => {
                CONSTANT
            }
            _ => return None,
        })
    }

    fn word_habit(&self) -> Option<&'static str> {
        let before = || foreign_word(&self.text[self.word_before()?]);
        // Before a comma, a closer or a new statement, such a word is just a name.
        (self.distance_to_end(None, true) > 0).then(|| foreign_word(self.spelling()).or_else(before))?
    }

    /// Whether the previous word is the name of an import.
    fn is_imported(&self) -> bool {
        self.is_declared_by(K::ImportKw, &self.text[self.previous().range])
    }

    /// Whether `keyword` and then `name` stand before the current token.
    pub(super) fn is_declared_by(&self, keyword: K, name: &str) -> bool {
        let mut pairs = self.tokens[..self.position()].windows(2);
        pairs.any(|pair| pair[0].kind == keyword && &self.text[pair[1].range] == name)
    }

    /// Reports `name = …` where the name already has a value.
    pub(super) fn reassignment(&mut self) {
        self.report(|s| {
            let message = format!("`{}` cannot be given a new value", s.spelling());
            s.error(ErrorKind::Unexpected, message).help(CONSTANT)
        });
    }
}
