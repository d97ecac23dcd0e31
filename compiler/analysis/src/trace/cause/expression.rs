//! Pure expressions that failed.

use algal_compiler::hir::ExprKind;
use algal_compiler::lower::Role;
use algal_compiler::repr::reprs;
use algal_contract::expr::ExprErrorCode;
use algal_contract::{Error, ExprError, Value};

use super::descend::{self, Blame, Fault};
use super::misfit::Misfit;
use super::node::{Node, Operand};
use super::operand::{terms, why_null};
use super::{assertion, excess, function};
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

/// The cell's whole program and its error, if it fails again as recorded.
pub(super) fn failing<'a>(
    scene: Scene<'a>,
    program: &Value,
    recorded: &Error,
) -> Option<(Node<'a>, ExprError)> {
    let (language, evaluation) = scene.evaluation()?;
    let error = evaluation.result.err().filter(|it| Error::of_expr_cell(it).message == recorded.message)?;
    let whole =
        Node { scene, language, expr: scene.expr()?, program: program.clone(), names: scene.inputs() };
    Some((whole, error))
}

pub(super) fn failure(scene: Scene, program: &Value, recorded: &Error) -> Option<Explanation> {
    let (whole, error) = failing(scene, program, recorded)?;
    let room = excess::way_to_room(&whole, &error);
    let cause = excess::of_cell(&whole, &error).or_else(|| of_part(&written(whole)?, &error))?;
    Some(Explanation { help: room.or(cause.help), ..cause })
}

pub(super) fn of_part(node: &Node, error: &ExprError) -> Option<Explanation> {
    let role = node.scene.stop.cell.mark.role;
    match node.evaluate() {
        Ok(value) if role == Role::CallArgument => Some(not_text(node, &value)),
        Ok(value) if role == Role::RepeatUntil => {
            let headline = phrase![node.quote(), " is ", &value, ", but `until` needs true or false"];
            Some(Explanation::new(headline).notes(why_null(node)))
        }
        Err(own) if own == *error => {
            let Fault { node, blame, surroundings } = descend::fault(node.clone(), error);
            let cause = match &blame {
                Blame::Own(operands) => explain(&node, Some(operands), error),
                Blame::Misfit(value, demand) => demand
                    .broken(node.scene, node.expr, &Misfit::find(demand.ty, value)?)
                    .notes(why_null(&node)),
                Blame::Unsure => explain(&node, None, error),
            };
            Some(cause.within(&surroundings))
        }
        _ => None,
    }
}

/// The part of a cell's program that stands for an expression in the source.
fn written(whole: Node<'_>) -> Option<Node<'_>> {
    let scene = whole.scene;
    let is_text = || reprs(scene.run.db, scene.file)[whole.expr].is_textual();
    match (scene.stop.cell.mark.role, whole.kind()) {
        (Role::BranchSelector, ExprKind::Match { subject, ends_in_else: true, .. }) => {
            whole.part(*subject, 2)?.subject()
        }
        (Role::RepeatUntil, _) => whole.part(whole.expr, 1),
        (Role::BranchSelector, ExprKind::Match { subject, .. }) => Node { expr: *subject, ..whole }.subject(),
        // An argument that has to be text is checked by joining it to "".
        (Role::CallArgument, _)
            if whole.operator() == Some("sconcat")
                && whole.word(1).is_some_and(|it| it.is_empty())
                && !is_text() =>
        {
            whole.part(whole.expr, 2)
        }
        (
            Role::Expression
            | Role::EffectInput
            | Role::CallArgument
            | Role::BranchSelector
            | Role::Assert
            | Role::RepeatStart,
            _,
        ) => Some(whole),
        (
            Role::Input
            | Role::Turns
            | Role::TurnChoice
            | Role::ToolArguments
            | Role::TurnCheck
            | Role::TurnRecord
            | Role::AnswerCheck
            | Role::Generate
            | Role::Decide
            | Role::DecisionCheck
            | Role::BranchMerge
            | Role::CallTrigger
            | Role::Call
            | Role::Each
            | Role::EachResults
            | Role::ResultCheck
            | Role::Approve
            | Role::ApprovalCheck
            | Role::Try
            | Role::TryFailure
            | Role::Repeat
            | Role::RepeatResult
            | Role::ToolCall
            | Role::Tool
            | Role::Default
            | Role::QueryRules
            | Role::Query
            | Role::QueryRows
            | Role::ToolResult,
            _,
        ) => None,
    }
}

fn not_text(node: &Node, value: &Value) -> Explanation {
    let parameter = node.scene.stop.cell.mark.title.rsplit(" › ").next().unwrap_or_default();
    Explanation::new(phrase![format!("the argument `{parameter}` is "), value, ", but must be text"])
        .remark(node.place(), "given here")
        .notes(why_null(node))
}

fn explain(node: &Node, operands: Option<&[Operand]>, error: &ExprError) -> Explanation {
    let asserted = error.assertion().zip(operands);
    if let Some(cause) = asserted.and_then(|(message, operands)| assertion::failure(node, operands, message))
    {
        return cause;
    }
    let written = node.quote();
    // These forms can take several operators to express.
    let is_own = matches!(
        node.kind(),
        ExprKind::Function { .. } | ExprKind::Index { .. } | ExprKind::Transform(_) | ExprKind::Assert { .. }
    ) || error.details().get("op").is_none_or(|op| op.as_str() == node.operator());
    let operands = operands.filter(|_| is_own);
    let headline = match (error.code(), operands) {
        (ExprErrorCode::DivZero, Some([_, (divisor, _)])) => {
            format!("cannot divide by {}, which is zero", divisor.quote()).into()
        }
        (ExprErrorCode::DivZero, _) => format!("{written} divides by zero").into(),
        (ExprErrorCode::Num, _) => format!("{written} makes a number too large to hold").into(),
        (ExprErrorCode::Bounds, _) if let Some(what) = excess::too_much(error) => {
            format!("{written} makes {what}").into()
        }
        (ExprErrorCode::Type, Some(operands)) if let Some(phrase) = wrong_kind(node, operands, error) => {
            phrase
        }
        _ if let Some(message) = error.assertion() => {
            phrase![format!("an assertion in {written} failed: "), Phrase::quoting(message)]
        }
        _ => phrase![format!("{written} failed: "), Phrase::quoting(&error.to_string())],
    };
    let particular = operands.and_then(|operands| function::refusal(node, operands, error));
    let mut cause = particular.unwrap_or_else(|| Explanation::new(headline)).at(node.place());
    for (operand, value) in operands.unwrap_or_default() {
        if !matches!(operand.kind(), ExprKind::Literal(_)) {
            cause = cause.operand(operand, value);
        }
    }
    if let (ExprErrorCode::DivZero, Some([_, (divisor, _)])) = (error.code(), operands) {
        cause = cause.notes(terms(divisor));
    }
    cause
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other expression is quoted")]
fn wrong_kind(node: &Node, operands: &[Operand], error: &ExprError) -> Option<Phrase> {
    let wanted = match error.details().get("want")?.as_str()? {
        "number" => "a number",
        "bool" => "true or false",
        "string" => "text",
        "list" => "a list",
        "map" => "a record",
        "string key or nonneg integer index" => "text or a whole number from 0 up",
        want if want.starts_with("nonneg integer") => "a whole number from 0 up",
        "two numbers or two strings" => {
            let [(_, left), (_, right)] = operands else { return None };
            let rule = ", but only two numbers or two texts have an order";
            return Some(phrase![format!("{} compares ", node.quote()), left, " with ", right, rule]);
        }
        _ => return None,
    };
    let (user, position) = match node.kind() {
        ExprKind::Assert { .. } => ("`assert`".to_owned(), operands.len().saturating_sub(1) as u64),
        ExprKind::If { .. } => ("`if`".to_owned(), 0),
        ExprKind::Transform(transform) => (format!("`{}`", transform.kind.keyword()), 0),
        ExprKind::Index { .. } if wanted != "a list" => ("an index".to_owned(), 1),
        ExprKind::Function { function, .. } => {
            (format!("`{}`", function.name), error.details().get("arg")?.as_u64()?)
        }
        _ => (node.quote(), error.details().get("arg")?.as_u64()?),
    };
    let (culprit, value) = operands.get(position as usize)?;
    Some(phrase![format!("{} is ", culprit.quote()), value, format!(", but {user} needs {wanted}")])
}
