//! Expressions whose outcome can be told without running them, and which cannot be what was meant.

use algal_contract::expr::{self, Language};
use algal_contract::manifest::limits::MAX_ITEMS;
use algal_contract::{Map, Value};

use crate::check::Checked;
use crate::db::{Db, File};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{self, BinaryOp, Effect, ExprId, ExprKind, Module, Over, Transform, TransformKind};
use crate::lower::{self, Source};
use crate::operation;
use crate::origin::Origin;

pub(super) fn expressions(db: &dyn Db, file: File) -> Vec<Finding> {
    let source = Source::of(db, file);
    let lints = Lints { db, file, source, module: source.module, checked: source.checked };
    let lint = |expr: &hir::Expr| match &expr.kind {
        ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Rem, right, .. } => lints.divisor(*right),
        ExprKind::If { condition, .. } => lints.condition(*condition),
        ExprKind::Transform(Transform { kind: TransformKind::Filter, body, .. }) => lints.condition(*body),
        ExprKind::Effect(Effect::Call { over: Some(over), .. } | Effect::Loop { over, .. }) => {
            lints.list_length(over)
        }
        operation!()
        | ExprKind::Match { .. }
        | ExprKind::Block(_)
        | ExprKind::Effect(
            Effect::Decide { .. }
            | Effect::Generate { .. }
            | Effect::Approve { .. }
            | Effect::Call { over: None, .. }
            | Effect::Try { .. }
            | Effect::Repeat(_),
        ) => None,
    };
    lints.module.exprs.iter().filter_map(lint).collect()
}

struct Lints<'db> {
    db: &'db dyn Db,
    file: File,
    source: Source<'db>,
    module: &'db Module,
    checked: &'db Checked,
}

impl Lints<'_> {
    fn divisor(&self, divisor: ExprId) -> Option<Finding> {
        (self.checked[divisor].known_number() == Some(0.0)).then(|| {
            Finding::new(Code::DivisionByZero, self.module[divisor].loc, "this divides by zero")
                .help("a run that gets here fails, so change the divisor")
        })
    }

    fn list_length(&self, over: &Over) -> Option<Finding> {
        let items = self.checked[over.list].as_list()?.positions.as_ref()?;
        let (length, most) = (items.len(), over.max_items);
        (length as u64 > most).then(|| {
            let message = format!("this list has {length} items, but `max_items` is {most}");
            let finding = Finding::new(Code::ListTooLong, self.module[over.list].loc, message)
                .label(Origin { file: self.file, loc: over.max_items_loc }, "the bound")
                .help("a longer list is not cut short, it fails the run: raise `max_items` or drop items");
            let length = length.min(*MAX_ITEMS.end()).to_string();
            finding.offer(format!("Set `max_items` to {length}"), Change::Replace(over.max_items_loc, length))
        })
    }

    fn condition(&self, condition: ExprId) -> Option<Finding> {
        let truth = self.truth(condition)?;
        let finding = Finding::new(
            Code::ConstantCondition,
            self.module[condition].loc,
            format!("this condition is always {truth}"),
        );
        Some(finding.help("test something that can differ between runs, or keep only the part that runs"))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "nothing else is looked into")]
    fn truth(&self, condition: ExprId) -> Option<bool> {
        if let Some(program) = lower::closed_program(self.db, self.source, condition) {
            return Language::Extended
                .evaluate(&program, &Map::new(), expr::RUNTIME_FUEL)
                .result
                .ok()
                .as_ref()
                .and_then(Value::as_bool);
        }
        match self.module[condition].kind {
            ExprKind::Not(operand) => self.truth(operand).map(|truth| !truth),
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let decisive = op == BinaryOp::Or;
                [left, right]
                    .into_iter()
                    .any(|operand| self.truth(operand) == Some(decisive))
                    .then_some(decisive)
            }
            _ => None,
        }
    }
}
