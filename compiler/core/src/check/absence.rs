//! Keeping an absent field absent when it is copied into a declared record.
//!
//! For most types that means dropping a null. A `json` field may really hold one, so a record that goes straight to
//! its place asks the original whether it has the field.

use algal_contract::{Text, Value};

use super::Checker;
use crate::diagnostic::{Code, Finding};
use crate::hir::{BinaryOp, Effect, Entry, ExprId, ExprKind, Transform, TransformKind};
use crate::types::{self, Declared, Symbol, Type};
use crate::{operation, strict};

/// An entry of a record literal that is there only if `from` has `field`.
#[derive(Clone, Debug)]
pub(crate) struct FieldCopy {
    pub(crate) from: ExprId,
    pub(crate) field: Text,
}

impl Checker<'_> {
    /// The shape for `omitNull` that `value`, or a part of it with the type `found`, needs to suit `expected`.
    pub(super) fn omission(&mut self, value: ExprId, found: &Type, expected: &Declared) -> Option<Value> {
        types::omission(found, expected, &mut |field, copies| {
            // The reference copies it as null, and a file that it accepts must keep its digest.
            if !strict::uses_extension(self.db, self.file) {
                copies.iter().for_each(|copy| self.report_null_copy(copy));
                return false;
            }
            let mut direct = Vec::new();
            self.direct_copies(value, &mut direct);
            direct.retain(|(name, ..)| copies.contains(&name));
            let is_exact = field.ty == Declared::Json
                && copies.iter().all(|copy| direct.iter().any(|(name, ..)| name == *copy));
            if is_exact {
                self.checked.copies.extend(direct.into_iter().map(|(_, entry, copy)| (entry, copy)));
            }
            !is_exact
        })
    }

    /// Notes whether a checked expression is `json` that may be null for want of a field.
    pub(super) fn note_absence(&mut self, id: ExprId) {
        if !matches!(self.checked[id], Type::Json) || self.by_reference {
            return;
        }
        let is_known = |source: &ExprId| self.absent_json.contains(source);
        let is_named = || !self.absent_json.is_empty() && self.let_value(id).iter().any(is_known);
        if self.field_copy(id).is_some() || self.outcomes(id).iter().any(is_known) || is_named() {
            self.absent_json.insert(id);
        }
    }

    fn report_null_copy(&mut self, copy: &Symbol) {
        let message = format!("`{}` is null here when the field that it copies is absent", copy.text);
        let finding = Finding::new(Code::AbsentAsNull, copy.origin.loc, message)
            .help("read that field with `?.`, as in `order?.extra`, and it stays absent");
        if !self.checked.findings.iter().any(|it| it.code == finding.code && it.loc == finding.loc) {
            self.report(finding);
        }
    }

    /// Adds the entries that copy a field, of the literals that go into `id` and nowhere else.
    #[expect(clippy::wildcard_enum_match_arm, reason = "a copy that goes any other way just drops its null")]
    fn direct_copies(&self, id: ExprId, found: &mut Vec<(Symbol, ExprId, FieldCopy)>) {
        let mut parts = self.outcomes(id);
        match &self.module[id].kind {
            ExprKind::Record(entries) => {
                let copy = |it: &Entry| Some((self.symbol(&it.name), it.value, self.field_copy(it.value)?));
                found.extend(entries.iter().filter_map(copy));
                parts.extend(entries.iter().map(|entry| entry.value));
            }
            ExprKind::List(items) => parts.extend(items),
            ExprKind::Transform(Transform { kind: TransformKind::Map, body, .. })
            | ExprKind::Effect(Effect::Loop { body, .. }) => parts.push(*body),
            name @ ExprKind::Name(_)
                if self.module.exprs.iter().filter(|it| it.kind == *name).count() == 1 =>
            {
                parts.extend(self.let_value(id));
            }
            _ => {}
        }
        parts.into_iter().for_each(|part| self.direct_copies(part, found));
    }

    /// The parts of an expression whose value may become its own, even if that is null.
    fn outcomes(&self, id: ExprId) -> Vec<ExprId> {
        match &self.module[id].kind {
            ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
            ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.value).collect(),
            ExprKind::Block(block) => vec![block.result],
            ExprKind::Effect(Effect::Try { body, fallback, .. }) => vec![*body, *fallback],
            ExprKind::Binary { op: BinaryOp::OrElse, right, .. } => vec![*right],
            operation!() | ExprKind::Effect(_) => Vec::new(),
        }
    }

    /// For the name of a `let` with no type, its value.
    fn let_value(&self, id: ExprId) -> Option<ExprId> {
        let ExprKind::Name(binding) = self.module[id].kind else { return None };
        self.module.lets().find(|it| it.binding == binding && it.annotation.is_none()).map(|it| it.value)
    }

    fn field_copy(&self, id: ExprId) -> Option<FieldCopy> {
        let (from, field) = if let ExprKind::Field { receiver, name, .. } = &self.module[id].kind {
            (*receiver, name.as_ref()?.text.clone())
        } else if let ExprKind::Index { receiver, index } = self.module[id].kind {
            (receiver, self.checked[index].known_text()?.clone())
        } else {
            return None;
        };
        let may_lack = |ty: &Type| match ty.as_record() {
            Some(record) => record.is_optional(&field) || record.field(&field).is_none(),
            None => matches!(ty, Type::Null),
        };
        self.checked[from].alternatives().iter().any(may_lack).then_some(FieldCopy { from, field })
    }
}
