//! An `assert` that did not hold, and the values that made its condition false.

use algal_compiler::hir::{BinaryOp, ExprKind, TransformKind};
use algal_contract::Value;

use super::descend;
use super::node::{Node, Operand};
use super::operand::terms;
use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase};

const MOST_VALUES: usize = 8;

pub(super) fn failure(assertion: &Node, operands: &[Operand], message: &str) -> Option<Explanation> {
    let (ExprKind::Assert { .. }, [(condition, verdict), (written, _)]) = (assertion.kind(), operands) else {
        return None;
    };
    let headline = match message {
        "" => "assertion failed".into(),
        // Only a message that is computed can hold what the run recorded.
        _ if written.is_constant() => format!("assertion failed: {message}").into(),
        _ => phrase!["assertion failed: ", Phrase::quoting(message)],
    };
    let mut cause = reasons(Explanation::new(headline).at(assertion.place()), condition, verdict);
    cause.remarks.truncate(MOST_VALUES);
    cause.notes.truncate(MOST_VALUES);
    Some(cause)
}

/// Adds the values for which `condition` gave `verdict`.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other condition is shown whole")]
fn reasons(cause: Explanation, condition: &Node, verdict: &Value) -> Explanation {
    let because = |cause, (operand, value): &Operand| reasons(cause, operand, value);
    match condition.kind() {
        ExprKind::Not(_) => descend::operands(condition).iter().fold(cause, because),
        // Of a false `&&` or a true `||`, only the operand that settled it matters.
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. } => {
            descend::operands(condition).iter().filter(|(_, value)| value == verdict).fold(cause, because)
        }
        ExprKind::Binary { op, .. } if *op != BinaryOp::OrElse => descend::operands(condition)
            .iter()
            .fold(cause, |cause, (operand, value)| shown(cause, operand, value)),
        ExprKind::Transform(transform)
            if matches!(transform.kind, TransformKind::Any | TransformKind::All) =>
        {
            let settling = transform.kind == TransformKind::Any;
            match descend::first_giving(condition, transform, settling) {
                Some((body, item)) => reasons(cause.notes(item.binders()), &body, &settling.into()),
                None => shown(cause, condition, verdict),
            }
        }
        _ => shown(cause, condition, verdict),
    }
}

fn shown(cause: Explanation, node: &Node, value: &Value) -> Explanation {
    if node.is_constant() {
        return cause;
    }
    let mut cause = cause.operand(node, value);
    for term in terms(node) {
        if !cause.notes.contains(&term) {
            cause.notes.push(term);
        }
    }
    cause
}
