//! Effects and the forms that control them.

use chumsky::prelude::*;

use super::block::block;
use super::bracket::Bracket;
use super::combinator::{Rule, act, clause, clause_if, expect, keyword, leading, literal, node, step, token};
use super::expr::{binder, expr};
use super::list::{Items, list};
use super::look::is_name;
use super::name::name;
use super::recover::DECISION_USAGE;
use super::ty::ty;
use crate::SyntaxKind as K;

rules! {
    pub(super) decide = node(K::DecideExpr, seq!(
        leading(K::DecideKw),
        literal(K::String, "the question"),
        using(),
        clause(K::AsKw, decision_form()),
        options(),
    ));

    decision_form = choice((
        token(K::NoulKw),
        seq!(token(K::ScoreKw), list(Bracket::Curly, Items::Literals, "a label", literal(K::String, "a label"))),
        seq!(
            step(|s| s.at(K::ChoiceKw) || s.at_misspelt(K::ChoiceKw)),
            leading(K::ChoiceKw),
            list(Bracket::Curly, Items::Named(K::Colon), "a label without quotes", choice_label()),
        ),
        act(|s| s.report_and_mute(|s| s.expected("`choice`, `score` or `noul`").help(DECISION_USAGE))),
    ));

    choice_label = node(K::Entry, seq!(
        act(|s| s.bump_name(false)),
        expect(K::Colon),
        literal(K::String, "a description"),
    ));

    pub(super) generate = node(K::GenerateExpr, seq!(leading(K::GenerateKw), request()));
    pub(super) agent = node(K::GenerateExpr, seq!(keyword(), request()));

    /// Which clauses go with which form, and how often, is left to the compiler, which can say why.
    request = seq!(expr(), using(), choice((
        clause_if(K::AsKw, computed_labels().or(ty())),
        route(),
        max_attempts(),
        option(K::HistoryKw, expr()),
        option(K::EnsureKw, seq!(expr(), clause(K::ElseKw, expr()))),
        option(K::ToolsKw, list(Bracket::Square, Items::Words, "the name of a tool or an import", offer())),
        option(K::MaxTurnsKw, literal(K::Number, "the number of turns")),
    )).repeated());

    computed_labels = node(K::BuiltinType, seq!(
        step(|s| s.at(K::TextKw) && s.nth(1) == K::InKw && (is_name(s.nth(2)) || matches!(s.nth(2), K::IfKw | K::MatchKw))),
        keyword(),
        clause(K::InKw, expr()),
    ));

    offer = node(K::Offer, seq!(act(|s| s.bump_name(false)), token(K::UnattendedKw).optional()));

    pub(super) approve = node(K::ApproveExpr, seq!(
        keyword(),
        literal(K::String, "the question"),
        using(),
        choice((seq!(route(), within().optional()), seq!(within(), route().optional()))).optional(),
    ));

    pub(super) call = node(K::CallExpr, seq!(
        leading(K::CallKw),
        name("the name of an import or tool", &[K::UsingKw]),
        using(),
    ));

    pub(super) each = node(K::EachExpr, seq!(
        keyword(),
        name("the name of an import", &[K::OverKw]),
        clause(K::OverKw, name("the parameter that takes each item", &[K::InKw])),
        clause(K::InKw, expr()),
        using(),
        max_items(),
    ));

    pub(super) inline_each = node(K::InlineEachExpr, seq!(
        keyword(),
        binder(),
        clause(K::InKw, expr()),
        max_items(),
        block(),
    ));

    pub(super) repeat = node(K::RepeatExpr, seq!(
        keyword(),
        name("a name for the state", &[K::FromKw]),
        clause(K::FromKw, expr()),
        clause(K::AsKw, ty()),
        clause(K::UntilKw, expr()),
        clause(K::MaxRoundsKw, literal(K::Number, "the number of rounds")),
        block(),
    ));

    pub(super) try_catch = node(K::TryExpr, seq!(
        keyword(),
        block(),
        clause(K::CatchKw, seq!(seq!(step(|s| s.at_name()), act(|s| s.bump_name(false))).optional(), block())),
    ));

    using = clause(K::UsingKw, expr());
    max_items = clause(K::MaxItemsKw, literal(K::Number, "the number of items"));

    /// `route` and `max_attempts`, each at most once, in either order.
    options = choice((seq!(route(), max_attempts().optional()), seq!(max_attempts(), route().optional()))).optional();
    route = option(K::RouteKw, literal(K::String, "the name of a route"));
    max_attempts = option(K::MaxAttemptsKw, literal(K::Number, "the number of attempts"));
    within = option(K::WithinKw, expr());
}

/// A clause that may be left out. After a forgotten comma, `route =>` is the next arm, and no such clause.
fn option<'s>(keyword: K, rule: impl Rule<'s>) -> impl Rule<'s> {
    seq!(step(|s| !s.at_key(K::Colon) && !s.at_key(K::FatArrow)), clause_if(keyword, rule))
}
