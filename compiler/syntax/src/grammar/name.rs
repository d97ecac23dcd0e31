//! Names, and the words that cannot be one.

use super::combinator::{Rule, act};
use super::look::{is_word, only_starts_expr};
use super::state::State;
use crate::kind::is_prototype_word;
use crate::limits::MAX_NAME_LENGTH;
use crate::{ErrorKind, SyntaxKind as K};

/// A required name. A reserved word is taken for a badly chosen one if one of `before` follows it.
pub(super) fn name<'s>(what: &'static str, before: &'static [K]) -> impl Rule<'s> {
    act(move |s| {
        if s.at_name() || (is_word(s.nth(0)) && before.contains(&s.nth(1))) {
            s.bump_name(false);
        } else {
            s.missing(what);
        }
    })
}

impl State<'_> {
    /// Takes the current word as a name.
    pub(super) fn bump_name(&mut self, is_field: bool) {
        let word = self.spelling();
        let is_reserved = is_prototype_word(word) || (!is_field && self.nth(0).is_reserved());
        if (is_reserved || word.len() > MAX_NAME_LENGTH) && !self.refused_names.contains(&word) {
            self.refused_names.push(word);
            self.report(|s| {
                if is_reserved {
                    s.error(
                        ErrorKind::InvalidName,
                        format!("`{word}` is a reserved word, so it cannot be a name"),
                    )
                    .help(format!("choose another, such as `my_{}`", word.trim_matches('_')))
                } else {
                    let message =
                        format!("this name has {} characters; the limit is {MAX_NAME_LENGTH}", word.len());
                    s.error(ErrorKind::InvalidName, message).help("choose a shorter one")
                }
            });
        }
        self.bump_node(K::Name, K::Ident);
    }

    /// Whether a reserved word here is most likely meant as a variable.
    pub(super) fn at_reserved_value(&self) -> bool {
        let kind = self.nth(0);
        matches!(kind, K::TextKw | K::JsonKw)
            || (kind.is_reserved() && self.refused_names.contains(&self.spelling()))
    }

    /// The name after a `.`. While `a.` is being typed, a keyword that follows it is not its field.
    pub(super) fn field_name(&mut self) {
        let kind = self.nth(0);
        let touches_dot = self.previous_end() == self.peek(0).range.start();
        let begins_something = || {
            self.at_boundary()
                || (self.peek(0).starts_line && (self.at_key(K::Colon) || self.at_key(K::FatArrow)))
                || (kind.is_reserved() && only_starts_expr(self.nth(1)) && !self.peek(1).starts_line)
        };
        if is_word(kind) && (touches_dot || !begins_something()) {
            self.bump_name(true);
        } else {
            self.missing("a field name after `.`");
        }
    }

    /// The word or string that begins an entry or an arm.
    pub(super) fn key(&mut self, is_field: bool) {
        if self.at(K::String) {
            self.bump_node(K::Literal, K::String);
        } else {
            self.bump_name(is_field);
        }
    }
}
