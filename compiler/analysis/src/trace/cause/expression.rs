//! Pure expressions that failed.

use algal_compiler::diagnostic::words::grouped;
use algal_compiler::hir::ExprKind;
use algal_compiler::lower::Role;
use algal_compiler::repr::reprs;
use algal_contract::expr::{self, ExprErrorCode, RUNTIME_FUEL};
use algal_contract::{Error, ExprError, Text, Value};

use super::descend::{self, Bound, Fault, Node};
use super::function;
use super::misfit::instead;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

pub(super) fn failure(scene: Scene, program: &Value, recorded: &Error) -> Option<Explanation> {
    let whole = Node { expr: scene.expr()?, program: program.clone(), names: scene.inputs() };
    let error = expr::evaluate(program, &whole.names, RUNTIME_FUEL).result.err()?;
    if recorded.message != Error::of_expr_cell(&error).message {
        return None;
    }
    if let Some(cause) = excess(scene, &whole, &error) {
        return Some(cause);
    }
    let node = written(scene, whole)?;
    match node.evaluate() {
        Ok(value) if scene.stop.cell.mark.role == Role::CallArgument => Some(not_text(scene, &node, &value)),
        Ok(value) if scene.stop.cell.mark.role == Role::RepeatUntil => {
            let headline =
                phrase![scene.quote(node.expr), " is ", &value, ", but `until` needs true or false"];
            Some(Explanation::new(headline).notes(why_null(scene, &node)))
        }
        Err(own) if own == error => Some(explain(scene, &descend::fault(scene.module, node, &error), &error)),
        _ => None,
    }
}

/// The part of a cell's program that stands for an expression in the source.
fn written(scene: Scene, whole: Node) -> Option<Node> {
    let is_text = || reprs(scene.run.db, scene.stop.scope.file)[whole.expr].is_textual();
    match (scene.stop.cell.mark.role, &scene.module[whole.expr].kind) {
        (Role::BranchSelector, ExprKind::Match { subject, ends_in_else: true, .. }) => {
            whole.part(*subject, 2)
        }
        (Role::RepeatUntil, _) => whole.part(whole.expr, 1),
        (Role::BranchSelector, ExprKind::Match { subject, .. }) => Some(Node { expr: *subject, ..whole }),
        // An argument that has to be text is checked by joining it to "".
        (Role::CallArgument, _) if whole.operator() == Some("sconcat") && !is_text() => {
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
            | Role::ToolResult,
            _,
        ) => None,
    }
}

/// Limits on a cell as a whole, which no one part of it is to blame for.
fn excess(scene: Scene, whole: &Node, error: &ExprError) -> Option<Explanation> {
    let written = scene.quote(whole.expr);
    if error.code() == ExprErrorCode::Fuel {
        let fuel = grouped(RUNTIME_FUEL);
        let cause = Explanation::new(format!(
            "{written} needs more than the {fuel} work units that one expression may use"
        ));
        return Some(
            cause.help("no budget raises this limit: split it over several `let`s, or give it less data"),
        );
    }
    let verb = match error.details().get("what")?.as_str()? {
        _ if expr::evaluate(&Value::Null, &whole.names, 1).result.is_err() => "reads",
        "output-bytes" => "gives",
        _ => return None,
    };
    Some(Explanation::new(format!("{written} {verb} {}", too_much(error)?)))
}

fn too_much(error: &ExprError) -> Option<String> {
    let most = grouped(error.details().get("max")?.as_u64()?);
    Some(
        match error.details().get("what")?.as_str()? {
            "list-len" => format!("a list of more than {most} items"),
            "object-keys" => format!("a record of more than {most} fields"),
            "string-bytes" => format!("a text of more than {most} bytes"),
            "value-depth" => format!("a value nested more than {most} deep"),
            _ => format!("more than {most} bytes"),
        } + ", which is past the limit for an expression",
    )
}

fn not_text(scene: Scene, node: &Node, value: &Value) -> Explanation {
    let parameter = scene.stop.cell.mark.title.rsplit(" › ").next().unwrap_or_default();
    Explanation::new(phrase![format!("the argument `{parameter}` is "), value, ", but must be text"])
        .remark(scene.place(node.expr), "given here")
        .notes(why_null(scene, node))
}

fn explain(scene: Scene, fault: &Fault, error: &ExprError) -> Explanation {
    let Fault { node, operands, binders } = fault;
    let written = scene.quote(node.expr);
    // These forms can take several operators to express.
    let is_own = matches!(
        scene.module[node.expr].kind,
        ExprKind::Function { .. } | ExprKind::Index { .. } | ExprKind::Transform(_)
    ) || error.details().get("op").is_none_or(|op| op.as_str() == node.operator());
    let operands = operands.as_deref().filter(|_| is_own);
    let headline = match (error.code(), operands) {
        (ExprErrorCode::DivZero, Some([_, (divisor, _)])) => {
            format!("cannot divide by {}, which is zero", scene.quote(divisor.expr)).into()
        }
        (ExprErrorCode::DivZero, _) => format!("{written} divides by zero").into(),
        (ExprErrorCode::Num, _) => format!("{written} makes a number too large to hold").into(),
        (ExprErrorCode::Bounds, _) if let Some(what) = too_much(error) => {
            format!("{written} makes {what}").into()
        }
        (ExprErrorCode::Type, Some(operands))
            if let Some(phrase) = wrong_kind(scene, node, operands, error) =>
        {
            phrase
        }
        _ => phrase![format!("{written} failed: "), Phrase::quoting(&error.to_string())],
    };
    let particular = operands.and_then(|operands| function::refusal(scene, node, operands, error));
    let mut cause = particular.unwrap_or_else(|| Explanation::new(headline)).at(scene.place(node.expr));
    for (operand, value) in operands.unwrap_or_default() {
        if !matches!(scene.module[operand.expr].kind, ExprKind::Literal(_)) {
            cause = cause
                .remark(scene.place(operand.expr), phrase!["this is ", value])
                .notes(why_null(scene, operand));
        }
    }
    if let (ExprErrorCode::DivZero, Some([_, (divisor, _)])) = (error.code(), operands) {
        cause = cause.notes(terms(scene, divisor, error));
    }
    cause.notes(binders.iter().map(|bound| binder(scene, bound)))
}

/// The names and fields that a piece of arithmetic is made of, with their values.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other operand is searched")]
fn terms(scene: Scene, node: &Node, error: &ExprError) -> Vec<Phrase> {
    if !matches!(scene.module[node.expr].kind, ExprKind::Binary { .. } | ExprKind::Negate(_)) {
        return Vec::new();
    }
    let operands = descend::fault(scene.module, node.clone(), error).operands.unwrap_or_default();
    let terms = operands.iter().flat_map(|(operand, value)| match scene.module[operand.expr].kind {
        ExprKind::Name(_) | ExprKind::Field { .. } => vec![phrase![scene.quote(operand.expr), " is ", value]],
        _ => terms(scene, operand, error),
    });
    terms.collect()
}

fn binder(scene: Scene, Bound { binding, value, index }: &Bound) -> Phrase {
    let name = &scene.module[*binding].name.text;
    match index {
        Some(index) => phrase![format!("`{name}` is the item at index {index}: "), value],
        None => phrase![format!("`{name}` is "), value, " so far"],
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other expression is quoted")]
fn wrong_kind(scene: Scene, node: &Node, operands: &[(Node, Value)], error: &ExprError) -> Option<Phrase> {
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
            return Some(phrase![
                format!("{} compares ", scene.quote(node.expr)),
                left,
                " with ",
                right,
                rule
            ]);
        }
        _ => return None,
    };
    let (user, position) = match &scene.module[node.expr].kind {
        ExprKind::If { .. } => ("`if`".to_owned(), 0),
        ExprKind::Transform(transform) => (format!("`{}`", transform.kind.keyword()), 0),
        ExprKind::Index { .. } if wanted != "a list" => ("an index".to_owned(), 1),
        ExprKind::Function { function, .. } => {
            (format!("`{}`", function.name), error.details().get("arg")?.as_u64()?)
        }
        _ => (scene.quote(node.expr), error.details().get("arg")?.as_u64()?),
    };
    let (culprit, value) = operands.get(position as usize)?;
    Some(phrase![format!("{} is ", scene.quote(culprit.expr)), value, format!(", but {user} needs {wanted}")])
}

/// Reading a field that is not there gives null, and fails only where that is used.
#[expect(clippy::wildcard_enum_match_arm, reason = "no other value has fields")]
fn why_null(scene: Scene, node: &Node) -> Option<Phrase> {
    let ExprKind::Field { receiver, name: Some(name), .. } = &scene.module[node.expr].kind else {
        return None;
    };
    let receiver = node.receiver(*receiver)?;
    let (owner, name) = (scene.quote(receiver.expr), &name.text);
    match receiver.evaluate().ok()? {
        Value::Map(map) if map.contains_key(name) => None,
        Value::Map(map) => {
            let absent = format!("{owner} has no field `{name}`, so reading it gives null");
            Some(match instead(name, &map.keys().collect::<Vec<&Text>>()) {
                Some(near) => phrase![absent, "; it does have ", near],
                None => absent.into(),
            })
        }
        other => why_null(scene, &receiver).or_else(|| {
            Some(phrase![
                format!("{owner} is "),
                &other,
                format!(", not a record, so reading `{name}` gives null")
            ])
        }),
    }
}
