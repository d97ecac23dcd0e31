//! Says why a value does not suit a declared type, at the part of it that is to blame.

use algal_contract::Value;

use super::Checker;
use super::block::{LOOP_RESULT, is_loop_result};
use crate::diagnostic::words::{LISTED, its, key, listed, nearest, quoted};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{ExprId, ExprKind};
use crate::origin::Origin;
use crate::types::{self, Declared, Fault, Misfit, Step, Symbol, Type, texts};

/// What a value is meant to be.
pub(super) struct Role {
    /// "the result", or a parameter's name.
    pub(super) noun: String,
    pub(super) declared: Origin,
}

/// The smallest expression that holds a misfit, and words for the part that is wrong.
struct Blame {
    expr: ExprId,
    /// `expr` is that part itself, and not just something that holds it.
    exact: bool,
    subject: String,
    declared: Origin,
}

impl Checker<'_> {
    pub(super) fn fit(&mut self, value: ExprId, expected: &Declared, role: &Role) {
        for misfit in types::fit(&self.checked[value], expected) {
            let blame = self.blame(value, &misfit.path, role);
            self.explain(misfit, &blame);
        }
    }

    /// Checks that the items of `list`, which have the type `item`, suit a parameter.
    pub(super) fn fit_items(&mut self, list: ExprId, item: &Type, expected: &Declared, role: &Role) {
        for misfit in types::fit(item, expected) {
            let blame = Blame { expr: list, exact: false, ..self.blame(list, &misfit.path, role) };
            self.explain(misfit, &blame);
        }
    }

    fn blame(&self, value: ExprId, path: &[Step], role: &Role) -> Blame {
        let mut blame =
            Blame { expr: value, exact: true, subject: role.noun.clone(), declared: role.declared };
        for step in path {
            let part = match (step, &self.module[blame.expr].kind) {
                (Step::Field(field), ExprKind::Record(entries)) => {
                    entries.iter().find(|entry| entry.name.text == field.text).map(|entry| entry.value)
                }
                (Step::Item(Some(index)), ExprKind::List(items)) => items.get(*index).copied(),
                _ => None,
            };
            match part.filter(|_| blame.exact) {
                Some(part) => blame.expr = part,
                None => blame.exact = false,
            }
            match step {
                Step::Field(field) => {
                    (blame.subject, blame.declared) = (format!("the field `{}`", field.text), field.origin)
                }
                Step::Item(_) => blame.subject = format!("an item of {}", blame.subject),
            }
        }
        blame
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "any other type gets the general help")]
    fn explain(&mut self, Misfit { expected, fault, .. }: Misfit, blame: &Blame) {
        let verb = if blame.exact { "is" } else { "holds" };
        let message =
            |found: &str| format!("{} must be `{expected}`, but this {verb} {found}", blame.subject);
        let finding = match fault {
            Fault::Fields { missing, unknown } => {
                return self.wrong_fields(&expected, missing, &unknown, blame);
            }
            Fault::Kind(found) => self.mismatch(blame.expr, message(&found.described())).help(match found {
                Type::Null => "`null` suits only `json`: leave an optional field out instead",
                Type::Decision { .. } => "pass one of its fields, such as `.value`, or declare `json`",
                _ if is_loop_result(&found) => LOOP_RESULT,
                _ => "change the value, or the type that is declared",
            }),
            Fault::Value(found) => {
                let shown = found.as_str().map_or_else(|| found.canonical(), quoted);
                let literal = blame.exact && matches!(self.module[blame.expr].kind, ExprKind::Literal(_));
                let near = match (&expected, &found) {
                    (Declared::OneOf(allowed), Value::Text(text)) if literal => nearest(text, texts(allowed)),
                    _ => None,
                };
                let help = || "this value would be refused on every run: change it, or widen the type".into();
                self.mismatch(blame.expr, message(&shown)).suggest(near.map(|near| near.quoted()), help)
            }
        };
        self.report(finding.label(blame.declared, "declared here"));
    }

    fn wrong_fields(
        &mut self,
        expected: &Declared,
        mut missing: Vec<Symbol>,
        unknown: &[Symbol],
        blame: &Blame,
    ) {
        let Declared::Record(record) = expected else { return };
        let expr = &self.module[blame.expr];
        if blame.exact && is_loop_result(&self.checked[blame.expr]) {
            let message = format!("{} must be `{expected}`, but this is another record", blame.subject);
            return self.report(self.mismatch(blame.expr, message).help(LOOP_RESULT));
        }
        for field in unknown.iter().take(LISTED) {
            let absent = record.fields.iter().filter(|other| other.optional || missing.contains(&other.name));
            let near = nearest(&field.text, absent.map(|other| &other.name.text));
            missing.retain(|other| near.as_ref().is_none_or(|near| near.text != other.text));
            let all = || its("field", record.fields.iter().map(|field| &field.name.text));
            let message = format!("the record `{expected}` has no field `{}`", field.text);
            let finding = Finding::new(Code::UnknownField, field.origin.loc, message)
                .label(record.name.origin, "declared here");
            // The keys of `.probabilities` are labels, which may lie in another file.
            let finding = if field.origin.file == self.file {
                finding.suggest(near.map(|near| near.as_key()), all)
            } else {
                Finding { loc: expr.loc, ..finding }.help(all())
            };
            self.report(finding);
        }
        if missing.is_empty() {
            return;
        }
        let message =
            format!("{} must be `{expected}`, but this lacks {}", blame.subject, listed(texts(&missing)));
        let mut finding = Finding::new(Code::MissingField, expr.loc, message)
            .help("give it a value, or mark it as optional with `?` in the record");
        if let (ExprKind::Record(entries), true) = (&expr.kind, blame.exact) {
            let fields = missing.iter().filter_map(|name| record.field(&name.text));
            let written =
                fields.map(|field| format!("{}: {}", key(&field.name.text), field.ty.placeholder()));
            let change = Change::AddEntries {
                list: expr.loc,
                last: entries.last().map(|entry| entry.loc),
                entries: written.collect(),
            };
            finding = finding.offer("Add the missing fields", change);
        }
        self.report(finding.declared_at(missing.iter().map(|field| field.origin)));
    }
}
