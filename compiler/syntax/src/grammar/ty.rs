//! Types.

use chumsky::prelude::*;

use super::bracket::Bracket;
use super::combinator::{
    Input, Outcome, Rule, act, advance, clause_if, keyword, literal, node, step, token, with,
};
use super::list::{Items, list};
use super::state::State;
use crate::ast::Builtin;
use crate::limits::MAX_NESTING;
use crate::{ErrorKind, SyntaxKind as K};

rules! {
    pub(super) ty = with(|input| optional_within(input, 0));

    /// A type without the `?`, which in a field belongs to the field.
    pub(super) plain_ty = with(|input| ty_within(input, 0));

    simple_type = choice((
        // In `a: ⏎ b: text`, the second field is not the first one's type.
        step(|s| s.at_key(K::Colon) || s.at_boundary()).then_ignore(missing_type()),
        node(K::BuiltinType, seq!(token(K::TextKw), constraints(literal(K::String, "an allowed value")))),
        node(K::BuiltinType, seq!(token(K::NumberKw).or(token(K::IntegerKw)), constraints(signed()))),
        node(K::BuiltinType, seq!(step(|s| Builtin::of(s.nth(0)).is_some()), keyword())),
        node(K::CapType, seq!(token(K::CapKw), literal(K::String, "the capability's class"))),
        node(K::NamedType, seq!(step(|s| s.at_name()), act(|s| s.bump_name(false)))),
        missing_type(),
    ));

    missing_type = act(|s| {
        let help = "for example `text`, `json`, `[text]` or the name of a record";
        s.report_and_mute(|s| s.expected("a type").help(help));
    });

    signed = act(|s| {
        if s.at(K::Minus) && s.nth(1) == K::Number {
            let start = s.position();
            s.bump();
            s.bump();
            s.finish_node(K::Literal, start);
        } else {
            s.eat(K::Minus);
            s.literal(K::Number, "a number");
        }
    });

    bounds = seq!(
        bound(K::MinKw).optional(),
        bound(K::MaxKw).optional(),
        seq!(step(State::late_minimum), bound(K::MinKw)).optional(),
    );
}

fn optional_within(input: &mut Input<'_, '_>, depth: usize) -> Outcome {
    let start = input.state().position();
    ty_within(input, depth)?;
    advance(input, |s| {
        if s.position() > start && s.eat(K::Question) {
            s.finish_node(K::OptionalType, start);
        }
    });
    Ok(())
}

/// A type inside `depth` list brackets.
fn ty_within(input: &mut Input<'_, '_>, depth: usize) -> Outcome {
    if !input.state().at(K::LBracket) {
        return input.check(simple_type());
    }
    if depth == MAX_NESTING {
        let message = format!("this type has more than {MAX_NESTING} nested lists");
        advance(input, |s| s.too_deep(message, "use `json` for the inner part"));
        return Ok(());
    }
    let start = input.state().position();
    let opened = advance(input, |s| s.open(Bracket::Square));
    optional_within(input, depth + 1)?;
    let is_unique = advance(input, |s| {
        opened.into_iter().for_each(|opened| s.close(opened));
        s.eat_modifier(K::UniqueKw)
    });
    input.check(bounds())?;
    advance(input, |s| {
        _ = is_unique || s.eat_modifier(K::UniqueKw);
        s.finish_node(K::ListType, start);
    });
    Ok(())
}

fn constraints<'s>(value: impl Rule<'s>) -> impl Rule<'s> {
    let values = list(Bracket::Square, Items::Literals, "an allowed value", value);
    seq!(step(|s| s.nth(1) != K::Colon), clause_if(K::InKw, values)).or(bounds())
}

fn bound<'s>(keyword: K) -> impl Rule<'s> {
    node(K::Clause, seq!(step(move |s| s.eat_modifier(keyword)), signed()))
}

impl State<'_> {
    /// Takes a keyword that extends a type, unless it names the next field after a forgotten comma.
    fn eat_modifier(&mut self, keyword: K) -> bool {
        self.nth(1) != K::Colon && self.eat(keyword)
    }

    fn late_minimum(&mut self) -> bool {
        let is_late = self.at(K::MinKw) && self.nth(1) != K::Colon;
        if is_late {
            self.report(|s| s.error(ErrorKind::Misplaced, "`min` is written once, before `max`"));
        }
        is_late
    }
}
