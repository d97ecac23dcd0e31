//! Lists of items between brackets, separated by commas.

use super::bracket::{Bracket, Opened};
use super::combinator::{Rule, advance, node, with};
use super::look::{is_name, is_word};
use super::recover::quoted;
use super::state::State;
use crate::{SyntaxError, SyntaxKind as K};

/// How the items of a list begin.
#[derive(Clone, Copy)]
pub(super) enum Items {
    /// With a word and then this symbol.
    Named(K),
    /// With a word or a string, and then this symbol.
    Keyed(K),
    /// With a name.
    Words,
    Expressions,
    Literals,
}

struct Shape {
    opened: Opened,
    items: Items,
    what: &'static str,
    /// Whether each comma is a fresh start. After an earlier error, or with a bracket missing somewhere,
    /// it may belong to something else.
    is_trusted: bool,
}

pub(super) fn list<'s>(
    bracket: Bracket,
    items: Items,
    what: &'static str,
    item: impl Rule<'s>,
) -> impl Rule<'s> {
    let contents = with(move |input| {
        let Some(opened) = advance(input, |s| s.open(bracket)) else { return Ok(()) };
        let outer = input.state().context;
        input.state().context.in_subject = false;
        let (mut first, was_muted) = (true, input.state().muted);
        let shape = Shape { opened, items, what, is_trusted: !was_muted && input.state().brackets.balanced };
        while advance(input, |s| s.next_item(&shape, std::mem::take(&mut first))) {
            let start = input.state().position();
            input.check(&item)?;
            if input.state().position() == start {
                advance(input, |s| s.skip(1));
            }
        }
        input.state().context = outer;
        advance(input, |s| s.close(opened));
        Ok(())
    });
    node(K::List, contents)
}

impl State<'_> {
    /// Moves to the next item, past its comma. Returns false at the end of the list.
    fn next_item(&mut self, shape: &Shape, mut separated: bool) -> bool {
        let Shape { opened, items, what, is_trusted } = *shape;
        loop {
            match self.nth(0) {
                kind if kind == opened.bracket.closer() => return false,
                K::Comma if separated => self.remove("there is no item before this comma"),
                K::Comma => {
                    self.muted &= !is_trusted;
                    self.bump();
                    separated = true;
                }
                _ if self.at_boundary() => return false,
                _ if separated && self.at_item(items) => return true,
                _ if self.at_certain_item(items) => {
                    self.report(|s| s.comma_is_missing().certain());
                    return true;
                }
                _ if self.distance_to_closer(opened).is_none() => return false,
                K::Semicolon if !separated => {
                    // Elsewhere, `[0; 5]` is five zeros and `{ a; b }` is `b`.
                    let certain = match items {
                        Items::Named(_) => true,
                        Items::Keyed(symbol) => self.nth(2) == symbol,
                        Items::Words | Items::Expressions | Items::Literals => false,
                    };
                    self.report(|s| s.in_place_of(K::Comma).certain_if(certain));
                    self.bump_as(K::Comma);
                    separated = true;
                }
                _ if self.at_item(items)
                    && (self.peek(0).starts_line
                        || matches!(items, Items::Words | Items::Expressions | Items::Literals)) =>
                {
                    let is_whole = self.nth(1) == K::Comma || self.nth(1) == opened.bracket.closer();
                    let is_suffix = self.touches(K::Ident) || self.touches(K::Number);
                    return self.missing_comma(self.peek(0).starts_line || (is_whole && !is_suffix));
                }
                _ => {
                    let closer = quoted(opened.bracket.closer());
                    self.missing(&format!("{} or {closer}", if separated { what } else { "`,`" }));
                    self.skip(self.distance_to_end(Some(opened.bracket), true).max(1));
                    separated = false;
                }
            }
        }
    }

    fn missing_comma(&mut self, is_likely: bool) -> bool {
        if is_likely {
            self.report(|s| s.comma_is_missing());
        } else {
            self.missing("`,` or an operator");
        }
        true
    }

    fn comma_is_missing(&self) -> SyntaxError {
        self.expected("`,`").help("put a comma between the items").insert(self.previous_end(), ",")
    }

    fn at_certain_item(&self, items: Items) -> bool {
        match items {
            Items::Named(symbol) => self.at_key(symbol) && !self.at(K::String),
            Items::Keyed(symbol) => self.at_key(symbol),
            Items::Words | Items::Expressions | Items::Literals => false,
        }
    }

    fn at_item(&self, items: Items) -> bool {
        let kind = self.nth(0);
        match items {
            _ if self.at_certain_item(items) => true,
            Items::Named(_) => is_name(kind),
            Items::Words => is_word(kind) && (kind != K::FromKw || self.nth(1) != K::String),
            // An arm ends a record whose `}` is missing.
            Items::Keyed(_) if self.nth(1) == K::FatArrow && self.brackets.lacks_closer(Bracket::Curly) => {
                false
            }
            Items::Keyed(_) => {
                is_name(kind) || matches!(kind, K::String | K::ElseKw) || self.at_reserved_value()
            }
            Items::Expressions => self.at_expr(),
            Items::Literals => {
                is_word(kind) || matches!(kind, K::String | K::StringStart | K::Number | K::Minus)
            }
        }
    }
}
