//! Views of effects and of the forms that control them.

use super::{
    Block, BuiltinType, Children, Clause, Entry, Expr, List, Literal, Name, Type, after, child, children,
    clause, items, token, tokens,
};
use crate::{SyntaxKind as K, SyntaxNode};

/// What a `decide` asks for.
#[derive(Clone, Debug)]
pub enum DecisionForm {
    /// `as choice { label: "description" }`
    Choice(Children<Entry>),
    /// `as noul`
    Noul,
    /// `as score { "label" }`
    Score(Children<Literal>),
}

views! {
    /// `decide "question" using context as choice { ... }`
    DecideExpr {
        /// The question.
        question -> Option<Literal> = |node| child(node);
        /// What the model is shown.
        context -> Option<Expr> = |node| after(node, K::UsingKw);
        /// What follows `as`.
        form -> Option<DecisionForm> = |node| decision_form(&clause(node, K::AsKw)?.0);
        /// The string after `route`.
        route -> Option<Literal> = |node| after(node, K::RouteKw);
        /// The number after `max_attempts`.
        max_attempts -> Option<Literal> = |node| after(node, K::MaxAttemptsKw);
    }

    /// `generate instruction using context as Type`, or the same with `agent`
    GenerateExpr {
        /// Whether it starts with `agent`.
        is_agent -> bool = |node| token(node, K::AgentKw).is_some();
        /// All its clauses, `using` included.
        clauses -> Children<Clause> = |node| children(node);
        /// The list in `as text in labels`, unless that is written out.
        labels -> Option<Expr> = |node| after(&after::<BuiltinType>(node, K::AsKw)?.0, K::InKw);
        /// The earlier messages.
        history -> Option<Expr> = |node| after(node, K::HistoryKw);
        /// The [`Offer`]s after `tools`.
        tools -> Option<List> = |node| after(node, K::ToolsKw);
        /// The number after `max_turns`.
        max_turns -> Option<Literal> = |node| after(node, K::MaxTurnsKw);
        /// The instruction.
        instruction -> Option<Expr> = |node| child(node);
        /// What the model is shown.
        context -> Option<Expr> = |node| after(node, K::UsingKw);
        /// `as` and the type.
        as_clause -> Option<Clause> = |node| clause(node, K::AsKw);
        /// The type of the answer.
        ty -> Option<Type> = |node| after(node, K::AsKw);
        /// The string after `route`.
        route -> Option<Literal> = |node| after(node, K::RouteKw);
        /// The number after `max_attempts`.
        max_attempts -> Option<Literal> = |node| after(node, K::MaxAttemptsKw);
    }

    /// A tool or a program that an agent may call.
    Offer {
        /// Its name.
        name -> Option<Name> = |node| child(node);
        /// Whether it may write without asking a person.
        is_unattended -> bool = |node| token(node, K::UnattendedKw).is_some();
    }

    /// `approve "question" using context`
    ApproveExpr {
        /// How long it waits.
        within -> Option<Expr> = |node| after(node, K::WithinKw);
        /// The question.
        question -> Option<Literal> = |node| child(node);
        /// The proposal.
        context -> Option<Expr> = |node| after(node, K::UsingKw);
        /// The string after `route`.
        route -> Option<Literal> = |node| after(node, K::RouteKw);
    }

    /// `call callee using arguments`
    CallExpr {
        /// The import or tool.
        callee -> Option<Name> = |node| child(node);
        /// The arguments.
        arguments -> Option<Expr> = |node| after(node, K::UsingKw);
    }

    /// `each callee over param in list using arguments max_items N`
    EachExpr {
        /// The import.
        callee -> Option<Name> = |node| child(node);
        /// The callee's parameter that takes each item.
        param -> Option<Name> = |node| after(node, K::OverKw);
        /// The list.
        list -> Option<Expr> = |node| after(node, K::InKw);
        /// The other arguments.
        arguments -> Option<Expr> = |node| after(node, K::UsingKw);
        /// The number after `max_items`.
        max_items -> Option<Literal> = |node| after(node, K::MaxItemsKw);
    }

    /// `each binder in list max_items N { ... }`
    InlineEachExpr {
        /// The name of each item.
        binder -> Option<Name> = |node| child(node);
        /// The list.
        list -> Option<Expr> = |node| after(node, K::InKw);
        /// The number after `max_items`.
        max_items -> Option<Literal> = |node| after(node, K::MaxItemsKw);
        /// What runs for each item.
        body -> Option<Block> = |node| child(node);
    }

    /// `repeat binder from start as Type until condition max_rounds N { ... }`
    RepeatExpr {
        /// The name of the state.
        binder -> Option<Name> = |node| child(node);
        /// The first state.
        start -> Option<Expr> = |node| after(node, K::FromKw);
        /// The type of the state.
        ty -> Option<Type> = |node| after(node, K::AsKw);
        /// When to stop.
        until -> Option<Expr> = |node| after(node, K::UntilKw);
        /// The number after `max_rounds`.
        max_rounds -> Option<Literal> = |node| after(node, K::MaxRoundsKw);
        /// One round.
        body -> Option<Block> = |node| child(node);
    }

    /// `try { ... } catch error { ... }`
    TryExpr {
        /// What is tried.
        body -> Option<Block> = |node| child(node);
        /// The name of the failure.
        catch_name -> Option<Name> = |node| after(node, K::CatchKw);
        /// What runs after a failure.
        catch_block -> Option<Block> = |node| after(node, K::CatchKw);
    }
}

fn decision_form(clause: &SyntaxNode) -> Option<DecisionForm> {
    tokens(clause).find_map(|token| match token.kind() {
        K::ChoiceKw => Some(DecisionForm::Choice(items(clause))),
        K::NoulKw => Some(DecisionForm::Noul),
        K::ScoreKw => Some(DecisionForm::Score(items(clause))),
        _ => None,
    })
}
