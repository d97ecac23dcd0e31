//! Which bindings must run in source order, because the world outside sees them happen.

use crate::db::{Db, File};
use crate::hir::{self, Effect, Expr, ExprKind, Let};
use crate::imports;

/// Whether a binding holds a tool call or an approval, its imports included.
pub(crate) fn is_ordered(db: &dyn Db, file: File, statement: &Let) -> bool {
    holds_ordered(db, file, &hir::module(db, file).exprs[statement.first.0..=statement.value.0])
}

/// A query of its own, so that most edits to a program leave its importers' plans alone.
#[salsa::tracked(returns(copy))]
fn program_is_ordered(db: &dyn Db, file: File) -> bool {
    holds_ordered(db, file, &hir::module(db, file).exprs)
}

fn holds_ordered(db: &dyn Db, file: File, exprs: &[Expr]) -> bool {
    exprs.iter().any(|expr| matches!(&expr.kind, ExprKind::Effect(effect) if takes_a_turn(db, file, effect)))
}

/// Whether the effect itself is ordered, whatever its blocks hold.
fn takes_a_turn(db: &dyn Db, file: File, effect: &Effect) -> bool {
    match effect {
        Effect::Approve { .. } => true,
        Effect::Call { callee, .. } => {
            let import = callee.import.and_then(|import| imports::linked(db, file, import));
            callee.tool.is_some() || import.is_some_and(|import| program_is_ordered(db, import))
        }
        Effect::Decide { .. }
        | Effect::Generate { .. }
        | Effect::Try { .. }
        | Effect::Loop { .. }
        | Effect::Repeat(_) => false,
    }
}
