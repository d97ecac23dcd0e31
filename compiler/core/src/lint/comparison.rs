//! Comparisons of values that can never be equal.

use crate::check::{self, Checked};
use crate::db::{Db, File};
use crate::diagnostic::words::{listed, nearest, quoted};
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, BinaryOp, Effect, ExprId, ExprKind, Module};
use crate::types::{Kind, Type, Wording, texts};

#[salsa::tracked(returns(deref))]
pub(super) fn comparisons(db: &dyn Db, file: File) -> Vec<Finding> {
    let lints = Lints { module: hir::module(db, file), checked: check::check(db, file) };
    let lint = |(index, expr): (usize, &hir::Expr)| {
        if let ExprKind::Binary { op: op @ (BinaryOp::Eq | BinaryOp::Ne), left, right } = expr.kind {
            let (value, other) =
                if is_constant(&lints.checked[left]) { (right, left) } else { (left, right) };
            return lints.compare(ExprId(index), (value, &lints.checked[value]), other, op == BinaryOp::Ne);
        }
        let ExprKind::Function { function, arguments } = &expr.kind else { return None };
        let ("contains", [list, part]) = (function.name, &arguments[..]) else { return None };
        lints.compare(
            ExprId(index),
            (*list, &lints.checked[*list].without_null().as_list()?.item),
            *part,
            false,
        )
    };
    lints.module.exprs.iter().enumerate().filter_map(lint).collect()
}

fn is_constant(ty: &Type) -> bool {
    matches!(ty, Type::Null) || ty.known_text().is_some()
}

struct Lints<'db> {
    module: &'db Module,
    checked: &'db Checked,
}

impl Lints<'_> {
    /// `value` is of the type `ty`, or has items of it. `always` is what the test then gives.
    fn compare(
        &self,
        test: ExprId,
        (value, ty): (ExprId, &Type),
        other: ExprId,
        always: bool,
    ) -> Option<Finding> {
        let other_type = &self.checked[other];
        // Two constants are a switch that the author sets by hand.
        let are_constants = [ty, other_type].iter().all(|it| is_constant(it));
        if are_constants || !ty.excludes(other_type) {
            return None;
        }
        if let (Some(text), true) = (other_type.known_text(), ty.without_null().is_textual()) {
            if matches!(ty.without_null(), Type::Text(Wording::Format(_))) {
                let message = format!("{} is no date, so this test is always {always}", quoted(text));
                let finding = Finding::new(Code::ImpossibleComparison, self.module[other].loc, message);
                return Some(finding.help("a date is written like \"2028-02-09\""));
            }
            let possible = |ty: &Type| match ty.labels() {
                Some(labels) => texts(&labels).cloned().collect(),
                None => Vec::from_iter(ty.known_text().cloned()),
            };
            let possible: Vec<_> = ty.alternatives().iter().flat_map(possible).collect();
            let message = format!("the choice is never {}, so this test is always {always}", quoted(text));
            let is_literal = matches!(self.module[other].kind, ExprKind::Literal(_));
            let near = nearest(text, &possible).filter(|_| is_literal).map(|near| near.quoted());
            let finding = Finding::new(Code::ImpossibleComparison, self.module[other].loc, message);
            return Some(finding.suggest(near, || format!("its labels are {}", listed(&possible))));
        }
        let help = match (ty, other_type) {
            _ if self.is_approval(value) => {
                "an `approve` is `true` if the person approves, so test it as it is: `if approved { … }`"
            }
            (Type::Decision { .. }, _) => "compare one of its fields, such as `.value`",
            (_, Type::Null) => "it always has a value: remove the test, or declare it with `?`",
            _ if ty.labels().is_some() && ty.is(Kind::Record) => "compare its `.kind`, or `match` on it",
            _ => "no value is converted by itself, so compare values of one type",
        };
        let message = format!(
            "{} never equals {}, so this test is always {always}",
            ty.described(),
            other_type.described()
        );
        Some(Finding::new(Code::ImpossibleComparison, self.module[test].loc, message).help(help))
    }

    fn is_approval(&self, value: ExprId) -> bool {
        let binds = |statement: &&hir::Let| self.module[value].kind == ExprKind::Name(statement.binding);
        self.module
            .lets()
            .find(binds)
            .is_some_and(|it| matches!(self.module[it.value].kind, ExprKind::Effect(Effect::Approve { .. })))
    }
}
