//! Says why a value does not suit a declared type, at the part of it that is to blame.

use std::mem::discriminant;

use algal_contract::{Value, value};

use super::Checker;
use super::block::{LOOP_RESULT, is_loop_result};
use super::pure::NULL_HELP;
use crate::diagnostic::words::{LISTED, counted, its, key, listed, nearest, quoted};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{ExprId, ExprKind};
use crate::operation;
use crate::origin::Origin;
use crate::types::{self, Declared, Fault, Fit, Misfit, Step, Symbol, TAG, Type, texts};

const ALWAYS_REFUSED: &str = "this value would be refused on every run: change it, or widen the type";

/// What a value is meant to be.
pub(super) struct Role {
    /// "the result", or a parameter's name.
    pub(super) noun: String,
    pub(super) declared: Option<Origin>,
    /// The author means the run to test it: it is the value of a typed `let`.
    pub(super) is_test: bool,
}

impl Role {
    pub(super) fn of(parameter: &Symbol) -> Role {
        Role { noun: format!("`{}`", parameter.text), declared: Some(parameter.origin), is_test: false }
    }
}

/// The smallest expression that holds a misfit, and words for the part that is wrong.
struct Blame {
    expr: ExprId,
    /// `expr` is that part itself, and not just something that holds it.
    exact: bool,
    subject: String,
    declared: Option<Origin>,
}

impl Checker<'_> {
    pub(super) fn fit(&mut self, value: ExprId, expected: &Declared, role: &Role) {
        let found = self.checked[value].clone();
        self.fit_as(value, &found, expected, role);
        let shape = self.omission(value, &found, expected);
        self.omit(value, shape);
    }

    /// Checks `value` as if it had the type `found`.
    pub(super) fn fit_as(&mut self, value: ExprId, found: &Type, expected: &Declared, role: &Role) {
        for misfit in self.misfits(value, found, expected, role) {
            // An error keeps its place, by which it is matched with the reference's.
            let part = if misfit.fault.is_lint() { self.arm_with(&misfit, value, expected) } else { value };
            let blame = self.blame(part, &misfit.path, role);
            self.explain(misfit, &blame);
        }
    }

    /// The first innermost arm of `value` that has this misfit, or else `value`.
    fn arm_with(&self, misfit: &Misfit, value: ExprId, expected: &Declared) -> ExprId {
        let arms = match &self.module[value].kind {
            ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
            ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.value).collect(),
            ExprKind::Block(block) => vec![block.result],
            operation!() | ExprKind::Effect(_) => Vec::new(),
        };
        let is_same = |other: &Misfit| {
            other.expected == misfit.expected && discriminant(&other.fault) == discriminant(&misfit.fault)
        };
        let has_it =
            |arm: &ExprId| types::fit(&self.checked[*arm], expected, false).misfits.iter().any(is_same);
        arms.into_iter().find(has_it).map_or(value, |arm| self.arm_with(misfit, arm, expected))
    }

    /// Checks that the items of `list`, which have the type `item`, suit a parameter.
    pub(super) fn fit_items(&mut self, list: ExprId, item: &Type, expected: &Declared, role: &Role) {
        for misfit in self.misfits(list, item, expected, role) {
            let blame = Blame { expr: list, exact: false, ..self.blame(list, &misfit.path, role) };
            self.explain(misfit, &blame);
        }
        let shape = self.omission(list, item, expected);
        self.omit(list, shape.map(|shape| value!({ "items": shape })));
    }

    fn misfits(&mut self, value: ExprId, found: &Type, expected: &Declared, role: &Role) -> Vec<Misfit> {
        let Fit { mut misfits, is_dynamic, .. } = types::fit(found, expected, self.by_reference);
        if is_dynamic || !misfits.is_empty() {
            self.checked.unproven.insert(value);
        }
        misfits.retain(|misfit| !role.is_test || !matches!(misfit.fault, Fault::Doubt(_)));
        misfits
    }

    fn omit(&mut self, value: ExprId, shape: Option<Value>) {
        self.checked.omissions.extend(shape.map(|shape| (value.0, shape)));
    }

    fn blame(&self, value: ExprId, path: &[Step], role: &Role) -> Blame {
        let mut blame =
            Blame { expr: value, exact: true, subject: role.noun.clone(), declared: role.declared };
        for step in path.iter().map(Some).chain([None]) {
            while let Some(block) = self.module[blame.expr].kind.as_block().filter(|_| blame.exact) {
                blame.expr = block.result;
            }
            let Some(step) = step else { break };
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
                    (blame.subject, blame.declared) =
                        (format!("the field `{}`", field.text), Some(field.origin))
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
            Fault::Length(items) => {
                let finding = self
                    .mismatch(blame.expr, message(&format!("a list of {}", counted(items as u64, "item"))));
                finding.help(ALWAYS_REFUSED)
            }
            Fault::Null => {
                let message = format!(
                    "{} must be `{expected}`, but {} may be null",
                    blame.subject,
                    if blame.exact { "this" } else { "here it" }
                );
                self.finding(Code::PossibleNull, blame.expr, message).help(NULL_HELP)
            }
            Fault::Wider(others) => {
                let message = format!(
                    "{} must be the closed `{expected}`, but this also has {}",
                    blame.subject,
                    listed(texts(&others))
                );
                self.finding(Code::WiderRecord, blame.expr, message)
                    .help("write a record with just the fields that it declares")
            }
            Fault::Doubt(reason) => {
                let message = format!("{} must be `{expected}`, and {reason}", blame.subject);
                let help = format!(
                    "give the value that type where it is made, or have the run test it with `let name: {expected} = …`"
                );
                self.finding(Code::MayNotFit, blame.expr, message).help(help)
            }
            Fault::Kind(found) => self.mismatch(blame.expr, message(&found.described())).help(match found {
                Type::Null => "`null` suits only `json` and a type that ends in `?`",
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
                let help = || ALWAYS_REFUSED.into();
                self.mismatch(blame.expr, message(&shown)).suggest(near.map(|near| near.quoted()), help)
            }
        };
        self.report(finding.declared_at(blame.declared));
    }

    fn wrong_fields(
        &mut self,
        expected: &Declared,
        mut missing: Vec<Symbol>,
        unknown: &[Symbol],
        blame: &Blame,
    ) {
        let expr = &self.module[blame.expr];
        let Declared::Record(record) = expected else {
            let message = format!("{} must be `{expected}`, but this lacks `{TAG}`", blame.subject);
            let help = format!("name the variant, as in `{}`", expected.placeholder());
            return self.report(
                Finding::new(Code::MissingField, expr.loc, message).help(help).declared_at(blame.declared),
            );
        };
        if blame.exact && is_loop_result(&self.checked[blame.expr]) {
            let message = format!("{} must be `{expected}`, but this is another record", blame.subject);
            return self.report(self.mismatch(blame.expr, message).help(LOOP_RESULT));
        }
        for field in unknown.iter().take(LISTED) {
            let absent = record.fields.iter().filter(|other| other.optional || missing.contains(&other.name));
            let near = nearest(&field.text, absent.map(|other| &other.name.text));
            missing.retain(|other| near.as_ref().is_none_or(|near| near.text != other.text));
            let all = || its("field", record.fields.iter().map(|field| &field.name.text));
            let message = format!(
                "the {} `{expected}` has no field `{}`",
                if record.is_variant() { "variant" } else { "record" },
                field.text
            );
            let finding = Finding::new(Code::UnknownField, field.origin.loc, message)
                .label(record.name.origin, "declared here");
            // The keys of `.probabilities` are labels, which may lie in another file.
            let finding = if field.origin.file == self.file {
                finding.suggest(near.map(|near| near.as_key()), all)
            } else {
                Finding { loc: expr.loc, ..finding }.help(all())
            };
            // An open record takes it, so unless it looks like a slip, only the reference's rule is against it.
            if record.closed || finding.is_near_miss {
                self.report(finding)
            } else {
                self.formalities.push(finding)
            }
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
