//! The grammar, as chumsky parsers that record nodes and errors in a [`State`].
//!
//! A rule looks ahead to decide whether it applies, and fails only before it has taken a token. From
//! then on it reports what is missing and carries on, so nothing is ever undone and a half-typed
//! construct keeps its node.

/// Declares rules. Each is a function pointer that assembles its combinators on the stack, so rules can
/// refer to each other, have one small type, and cost nothing to build.
macro_rules! rules {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $body:expr;)*) => {$(
        $(#[$doc])*
        $visibility fn $name<'s>() -> $crate::grammar::combinator::Named<'s> {
            chumsky::primitive::custom(|input| input.check($body))
        }
    )*};
}

/// Rules one after another.
macro_rules! seq {
    ($($part:expr),+ $(,)?) => {
        chumsky::Parser::ignored(chumsky::primitive::group(($($part,)+)))
    };
}

mod block;
mod bracket;
mod combinator;
mod effect;
mod expr;
mod habit;
mod item;
mod list;
mod look;
mod name;
mod recover;
mod state;
mod ty;

use chumsky::Parser;
use chumsky::inspector::SimpleState;

use crate::SyntaxError;
use crate::lexer::{Leaf, Token};
use crate::tree::Event;
use state::State;

/// Parses `tokens`, and gives each leaf the kind that it turns out to have.
pub(crate) fn run(text: &str, tokens: &[Token], leaves: &mut [Leaf]) -> (Vec<Event>, Vec<SyntaxError>) {
    let mut state = SimpleState(State::new(text, tokens, leaves));
    let result = item::file().check_with_state(&tokens[..tokens.len() - 1], &mut state);
    debug_assert!(!result.has_errors(), "the grammar takes every token");
    state.0.finish()
}
