//! Expressions, effects aside.

use chumsky::prelude::*;

use super::block::{block, statement_block};
use super::bracket::Bracket;
use super::combinator::{
    Input, Named, Outcome, Rule, act, advance, clause, expect, keyword, node, step, token, with,
};
use super::effect;
use super::list::{Items, list};
use super::look::{is_literal, is_name, only_starts_expr};
use super::name::name;
use super::state::State;
use crate::ast::Transform;
use crate::limits::{MAX_CHAIN, MAX_NESTING};
use crate::{ErrorKind, SyntaxKind as K};

/// Tighter than any binary operator.
const PREFIX_PRECEDENCE: u8 = 8;

rules! {
    /// A required expression, one level below the enclosing one.
    pub(super) expr = with(|input| operand(input, 0));

    /// What an `if` tests or a `match` examines.
    subject = with(|input| {
        if input.state().at_body_without_subject() {
            input.state().missing("an expression");
            return Ok(());
        }
        let outer = std::mem::replace(&mut input.state().context.in_subject, true);
        input.check(expr())?;
        input.state().context.in_subject = outer;
        Ok(())
    });

    literal_expr = node(K::Literal, keyword());
    name_expr = node(K::NameExpr, act(|s| s.bump_name(false)));
    paren_expr = node(K::ParenExpr, enclosed(Bracket::Round));
    list_expr = node(K::ListExpr, list(Bracket::Square, Items::Expressions, "an item", expr()));
    record_expr = node(K::RecordExpr, list(Bracket::Curly, Items::Keyed(K::Colon), "a field name", entry()));
    block_expr = node(K::BlockExpr, statement_block());

    entry = node(K::Entry, choice((
        step(State::shorthand),
        seq!(act(|s| s.key(true)), expect(K::Colon), expr()),
    )));

    prefix_expr = node(K::PrefixExpr, seq!(
        token(K::Minus).or(token(K::Bang)).or(act(|s| s.substitute(K::Bang))),
        with(|input| operand(input, PREFIX_PRECEDENCE)),
    ));

    function_expr = node(K::FunctionExpr, seq!(
        act(|s| s.bump_name(false)),
        list(Bracket::Round, Items::Expressions, "an argument", expr()),
    ));

    interpolated_expr = node(K::InterpolatedExpr, seq!(
        keyword(),
        interpolation(),
        seq!(token(K::StringMiddle), interpolation()).repeated(),
        token(K::StringEnd).optional(),
    ));

    interpolation = seq!(inner_expr(), act(State::end_interpolation));

    /// An expression between brackets, where `try {` is no longer in doubt.
    pub(super) inner_expr = with(|input| {
        let outer = std::mem::take(&mut input.state().context.in_subject);
        input.check(expr())?;
        input.state().context.in_subject = outer;
        Ok(())
    });

    if_expr = node(K::IfExpr, seq!(keyword(), subject(), block(), clause(K::ElseKw, else_if().or(block()))));

    else_if = seq!(step(|s| s.at(K::IfKw)), with(|input| nested(input, |input| counted(input, if_expr()))));

    match_expr = node(K::MatchExpr, seq!(
        keyword(),
        subject(),
        list(Bracket::Curly, Items::Keyed(K::FatArrow), "a label", arm()),
    ));

    arm = node(K::Arm, seq!(token(K::ElseKw).or(act(|s| s.key(false))), expect(K::FatArrow), expr()));

    transform_expr = node(K::TransformExpr, seq!(keyword(), keyword(), binder(), clause(K::InKw, expr()), body()));

    fold_expr = node(K::TransformExpr, seq!(
        keyword(),
        keyword(),
        name("a name for the accumulator", &[K::Comma]),
        expect(K::Comma),
        binder(),
        clause(K::InKw, expr()),
        clause(K::FromKw, expr()),
        body(),
    ));

    pub(super) binder = name("a name for each item", &[K::InKw]);
    body = clause(K::UsingKw, expr());
}

/// An expression whose operators all bind tighter than `looser`.
fn operand(input: &mut Input<'_, '_>, looser: u8) -> Outcome {
    nested(input, |input| {
        let start = input.state().position();
        let Some(primary) = input.state().primary() else {
            input.state().missing("an expression");
            return Ok(());
        };
        if input.state().at(K::LParen) {
            input.check(primary)?;
        } else {
            counted(input, primary)?;
        }
        while let Some(kind) = link(input, looser)? {
            input.state().finish_node(kind, start);
            input.state().count_expression(start);
        }
        Ok(())
    })
}

/// Takes one operator, field or index that applies to the expression just parsed, and says which it was.
/// This is a loop and not chumsky's `pratt`, which would back out of a half-typed `1 +`.
fn link(input: &mut Input<'_, '_>, looser: u8) -> Result<Option<K>, EmptyErr> {
    let state = input.state();
    let operator = state.operator().filter(|operator| operator.precedence() > Some(looser));
    let kind = match (state.nth(0), state.nth(1), state.nth(2)) {
        (K::Dot, K::ProbabilityKw, K::LParen) => K::ProbabilityExpr,
        (K::Dot | K::QuestionDot, ..) => K::FieldExpr,
        (K::LBracket, ..) => K::IndexExpr,
        _ if operator.is_some() => K::BinaryExpr,
        _ => return Ok(None),
    };
    if state.chain_is_full() {
        let message = format!("this expression chains more than {MAX_CHAIN} operations");
        advance(input, |s| s.too_deep(message, "name a part of it with `let`"));
        return Ok(None);
    }
    match (kind, operator) {
        (_, Some(operator)) => {
            advance(input, |s| if s.at(operator) { s.bump() } else { s.substitute(operator) });
            operand(input, operator.precedence().unwrap_or_default())?;
        }
        (K::ProbabilityExpr, _) => input.check(seq!(keyword(), keyword(), enclosed(Bracket::Round)))?,
        (K::IndexExpr, _) => input.check(enclosed(Bracket::Square))?,
        _ => input.check(seq!(keyword(), act(State::field_name)))?,
    }
    Ok(Some(kind))
}

fn nested<'s, 'p>(input: &mut Input<'s, 'p>, inside: impl FnOnce(&mut Input<'s, 'p>) -> Outcome) -> Outcome {
    if input.state().context.nesting > MAX_NESTING {
        let message = format!("this expression is nested more than {MAX_NESTING} levels deep");
        advance(input, |s| s.too_deep(message, "name a part of it with `let`"));
        return Ok(());
    }
    input.state().context.nesting += 1;
    inside(input)?;
    input.state().context.nesting -= 1;
    Ok(())
}

fn counted<'s>(input: &mut Input<'s, '_>, rule: Named<'s>) -> Outcome {
    let start = input.state().position();
    input.check(rule)?;
    input.state().count_expression(start);
    Ok(())
}

/// One expression between brackets.
fn enclosed<'s>(bracket: Bracket) -> impl Rule<'s> {
    with(move |input| {
        let Some(opened) = advance(input, |s| s.open(bracket)) else { return Ok(()) };
        input.check(inner_expr())?;
        advance(input, |s| s.close(opened));
        Ok(())
    })
}

impl<'s> State<'s> {
    /// The rule for the expression that starts here. A new keyword counts only before a token that could
    /// not follow it as a name.
    fn primary(&self) -> Option<Named<'s>> {
        let lacks_brace = self.brackets.lacks_opener(Bracket::Curly);
        if !self.at_expr() {
            return match self.nth(0) {
                _ if !lacks_brace => None,
                K::LetKw if self.previous().kind == K::FatArrow => Some(block_expr()),
                _ => self.at_key(K::Colon).then(record_expr),
            };
        }
        let (kind, next) = (self.nth(0), self.nth(1));
        Some(match kind {
            _ if is_literal(kind) => literal_expr(),
            K::StringStart => interpolated_expr(),
            K::LParen => paren_expr(),
            K::LBracket => list_expr(),
            K::LBrace if self.at_statement_block() => block_expr(),
            K::LBrace => record_expr(),
            K::Bang | K::Minus => prefix_expr(),
            K::Ident if next == K::Ident && self.spelling() == "not" && !self.peek(1).starts_line => {
                prefix_expr()
            }
            K::Ident if next == K::String && self.at_misspelt(K::GenerateKw) && !self.peek(1).starts_line => {
                effect::generate()
            }
            K::Ident if next == K::String && self.at_misspelt(K::DecideKw) && !self.peek(1).starts_line => {
                effect::decide()
            }
            K::Ident if is_name(next) && self.nth(2) == K::UsingKw && self.at_misspelt(K::CallKw) => {
                effect::call()
            }
            K::IfKw => if_expr(),
            K::MatchKw => match_expr(),
            K::DecideKw => effect::decide(),
            K::GenerateKw => effect::generate(),
            K::CallKw => effect::call(),
            K::EachKw if self.nth(2) == K::InKw || next == K::InKw => effect::inline_each(),
            K::EachKw if self.nth(2) == K::OverKw || next == K::OverKw || self.nth(3) == K::InKw => {
                effect::each()
            }
            K::EachKw => effect::inline_each(),
            K::TryKw if next == K::LBrace && !self.context.in_subject => effect::try_catch(),
            K::TryKw if lacks_brace && next != K::LBrace && (next == K::LetKw || only_starts_expr(next)) => {
                effect::try_catch()
            }
            K::ApproveKw if matches!(next, K::String | K::StringStart) => effect::approve(),
            K::AgentKw if matches!(next, K::String | K::StringStart) => effect::agent(),
            K::AgentKw if is_name(next) && matches!(self.nth(2), K::UsingKw | K::Plus | K::Dot) => {
                effect::agent()
            }
            K::AgentKw if next == K::Ident && !self.peek(1).starts_line => effect::agent(),
            K::RepeatKw if self.nth(2) == K::FromKw && (is_name(next) || next == K::TextKw) => {
                effect::repeat()
            }
            K::FoldKw if next == K::OverKw => fold_expr(),
            _ if next == K::OverKw && Transform::of(kind).is_some() => transform_expr(),
            _ if next == K::LParen => function_expr(),
            _ => name_expr(),
        })
    }

    /// The binary operator here, or the one that a habit from another language stands for.
    fn operator(&self) -> Option<K> {
        let joins_operands =
            || !self.peek(1).starts_line && (only_starts_expr(self.nth(1)) || self.nth(1) == K::LParen);
        match self.nth(0) {
            K::Eq => Some(K::EqEq),
            K::Ident if self.spelling() == "and" && joins_operands() => Some(K::AndAnd),
            K::Ident if self.spelling() == "or" && joins_operands() => Some(K::OrOr),
            kind => kind.precedence().map(|_| kind),
        }
    }

    /// Takes the `a` of `{ a }`.
    fn shorthand(&mut self) -> bool {
        let ends = matches!(self.nth(1), K::Comma | K::RBrace | K::Eof)
            || (self.peek(1).starts_line && self.nth(1) != K::Colon);
        let applies = ends && !self.at(K::String);
        if applies {
            self.bump_name(false);
            self.count_expression(self.position() - 1);
        }
        applies
    }

    /// Whether the `{` here opens the arms of a `match` or the first block of an `if`.
    fn at_body_without_subject(&self) -> bool {
        self.at(K::LBrace)
            && (self.nth(2) == K::FatArrow
                || (self.nth(2) != K::Colon && self.previous().kind == K::IfKw && {
                    let closer =
                        (1..self.tokens.len()).find(|&ahead| matches!(self.nth(ahead), K::RBrace | K::Eof));
                    closer.is_some_and(|ahead| {
                        self.nth(ahead + 1) == K::ElseKw && (1..ahead).all(|at| self.nth(at) != K::LBrace)
                    })
                }))
    }

    fn end_interpolation(&mut self) {
        if !matches!(self.nth(0), K::StringMiddle | K::StringEnd) {
            self.report_and_mute(|s| {
                s.error(
                    ErrorKind::Expected,
                    format!("expected `)` to end the interpolation, found {}", s.found()),
                )
            });
            self.skip(self.distance_to_end(None, false));
        }
    }
}
