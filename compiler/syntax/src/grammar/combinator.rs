//! The small parsers that rules are made of.

use chumsky::error::EmptyErr;
use chumsky::input::InputRef;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::primitive::Custom;

use super::state::State;
use crate::SyntaxKind as K;
use crate::lexer::Token;

/// chumsky's own errors are empty: they only steer choices, and the state words the real ones.
type Extra<'s> = extra::Full<EmptyErr, SimpleState<State<'s>>, ()>;
pub(super) type Input<'s, 'p> = InputRef<'s, 'p, &'s [Token], Extra<'s>>;
pub(super) type Outcome = Result<(), EmptyErr>;
pub(super) type Named<'s> = Custom<fn(&mut Input<'s, '_>) -> Outcome, &'s [Token], (), Extra<'s>>;

pub(super) trait Rule<'s>: Parser<'s, &'s [Token], (), Extra<'s>> {
    fn optional(self) -> impl Rule<'s>
    where
        Self: Sized,
    {
        self.or_not().ignored()
    }
}

impl<'s, P: Parser<'s, &'s [Token], (), Extra<'s>>> Rule<'s> for P {}

/// Runs `f` on the state, then moves chumsky's cursor past the tokens that it took.
pub(super) fn advance<'s, T>(input: &mut Input<'s, '_>, f: impl FnOnce(&mut State<'s>) -> T) -> T {
    let before = input.state().position();
    let result = f(input.state());
    for _ in before..input.state().position() {
        input.skip();
    }
    result
}

/// A rule with control flow of its own.
pub(super) fn with<'s>(f: impl Fn(&mut Input<'s, '_>) -> Outcome) -> impl Rule<'s> {
    custom(f)
}

/// Applies if `f` says so.
pub(super) fn step<'s>(f: impl Fn(&mut State<'s>) -> bool) -> impl Rule<'s> {
    with(move |input| if advance(input, &f) { Ok(()) } else { Err(EmptyErr::default()) })
}

/// Always applies.
pub(super) fn act<'s>(f: impl Fn(&mut State<'s>)) -> impl Rule<'s> {
    with(move |input| {
        advance(input, &f);
        Ok(())
    })
}

pub(super) fn token<'s>(kind: K) -> impl Rule<'s> {
    step(move |s| s.eat(kind))
}

/// Takes a token that the caller has already recognised.
pub(super) fn keyword<'s>() -> impl Rule<'s> {
    act(State::bump)
}

/// Takes a keyword that the caller has recognised, though it may be misspelt.
pub(super) fn leading<'s>(kind: K) -> impl Rule<'s> {
    act(move |s| if s.at(kind) { s.bump() } else { s.substitute(kind) })
}

/// Takes the token or reports it missing.
pub(super) fn expect<'s>(kind: K) -> impl Rule<'s> {
    act(move |s| {
        s.expect(kind);
    })
}

/// Wraps whatever `rule` takes in a node.
pub(super) fn node<'s>(kind: K, rule: impl Rule<'s>) -> impl Rule<'s> {
    with(move |input| {
        let start = input.state().position();
        input.check(&rule)?;
        input.state().finish_node(kind, start);
        Ok(())
    })
}

/// A required keyword and what it introduces.
pub(super) fn clause<'s>(keyword: K, rule: impl Rule<'s>) -> impl Rule<'s> {
    node(K::Clause, seq!(step(move |s| s.expect(keyword)), rule)).optional()
}

/// A clause that applies only if its keyword is there.
pub(super) fn clause_if<'s>(keyword: K, rule: impl Rule<'s>) -> impl Rule<'s> {
    node(K::Clause, seq!(token(keyword), rule))
}

/// A required string or number where no expression is allowed.
pub(super) fn literal<'s>(kind: K, what: &'static str) -> impl Rule<'s> {
    act(move |s| s.literal(kind, what))
}
