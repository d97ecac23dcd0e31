//! `if` and `match`.

use super::Checker;
use crate::diagnostic::words::{its, key, listed, nearest};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{Entry, ExprId};
use crate::types::{Kind, Symbol, Type, has_label, reference, texts};

impl Checker<'_> {
    pub(super) fn if_else(&mut self, id: ExprId, condition: ExprId, then: ExprId, otherwise: ExprId) -> Type {
        self.pure(condition);
        self.need(condition, Kind::Boolean, "`if`");
        self.assuming(condition, true, |this| this.value(then));
        self.assuming(condition, false, |this| this.value(otherwise));
        self.join(id, &[then, otherwise])
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "any other type gets the general help")]
    pub(super) fn match_arms(
        &mut self,
        id: ExprId,
        subject: ExprId,
        arms: &[Entry],
        ends_in_else: bool,
    ) -> Type {
        let subject_type = self.pure(subject);
        let named = &arms[..arms.len() - usize::from(ends_in_else)];
        for (index, arm) in arms.iter().enumerate() {
            let is_taken = |label: &str| match named.get(index) {
                Some(own) => own.name.text == label,
                None => named.iter().all(|other| other.name.text != label),
            };
            self.assuming_label(subject, &is_taken, |this| this.value(arm.value));
        }
        let ty = self.join(id, &arms.iter().map(|arm| arm.value).collect::<Vec<_>>());
        let labels = subject_type.labels();
        if labels.is_some() {
            self.refuse_null(subject, "`match`");
        }
        match (&labels, &subject_type) {
            (_, Type::Error) => {}
            (Some(labels), _) => match arms.split_last().filter(|_| ends_in_else) {
                Some((rest, named))
                    if self.unmatched(labels, named).is_empty()
                        && named.iter().all(|arm| has_label(labels, &arm.name.text)) =>
                {
                    let finding =
                        Finding::new(Code::UnknownLabel, rest.name.loc, "no label is left for this `else`");
                    self.report(finding.help("every label has its arm, so remove this one"));
                }
                Some(_) => {}
                None => {
                    let missing = self.unmatched(labels, arms);
                    self.missing_arms(id, subject, &missing, arms, &ty);
                }
            },
            (None, other) => {
                let help = match other {
                    Type::Decision { scored: false, .. } => "match on its `.value`",
                    Type::Json => {
                        "`json` has no labels: give the value a type with `let name: T = …`, or test it with `if` and `==`"
                    }
                    _ => {
                        "a choice is a decision's `.value`, a `text in […]` or a union; for other values use `if`"
                    }
                };
                self.report(
                    self.mismatch(
                        subject,
                        format!("`match` needs a choice, but this is {}", other.described()),
                    )
                    .help(help),
                );
            }
        }
        ty
    }

    /// The type of the branch `id`, whose arms have been checked.
    pub(super) fn join(&mut self, id: ExprId, arms: &[ExprId]) -> Type {
        let types: Vec<Type> = arms.iter().map(|arm| self.checked[*arm].clone()).collect();
        // To the reference, `null` and an optional text are no text.
        let mut compared = arms
            .iter()
            .zip(&types)
            .filter(|(_, ty)| self.by_reference || !(matches!(ty, Type::Null) || ty.is_never()));
        let Some((first_arm, first)) = compared.next() else {
            return types.first().cloned().unwrap_or(Type::Error);
        };
        let mut joined = first.without_null();
        for (arm, ty) in compared {
            let Some(both) = reference::join(&joined, &ty.without_null(), self.module[id].effectful) else {
                let message =
                    format!("this arm is {}, but the first is {}", ty.described(), first.described());
                let finding = self
                    .mismatch(*arm, message)
                    .label(self.origin(self.module[*first_arm].loc), format!("this is {}", first.described()))
                    .help("either every arm is text or none is; to mix them, put the text in a record");
                self.formalities.push(finding);
                joined = Type::Error;
                break;
            };
            joined = both;
        }
        if self.by_reference { joined } else { Type::any_of(types) }
    }

    /// Reports the arms that name no label, and gives the labels that no arm is meant for.
    fn unmatched<'l>(&mut self, labels: &'l [Symbol], arms: &[Entry]) -> Vec<&'l Symbol> {
        let mut missing: Vec<&Symbol> =
            labels.iter().filter(|label| arms.iter().all(|arm| arm.name.text != label.text)).collect();
        for arm in arms.iter().filter(|arm| !has_label(labels, &arm.name.text)) {
            if matches!(arm.name.text.as_str(), "_" | "default") {
                let help = match std::mem::take(&mut missing).as_slice() {
                    [] => "every label has its arm, so remove this one".to_owned(),
                    rest => format!(
                        "write `else =>`, or an arm for {}",
                        listed(rest.iter().map(|label| &label.text))
                    ),
                };
                let message =
                    format!("`{}` is no label of this choice, and does not match the rest", arm.name.text);
                self.report(Finding::new(Code::UnknownLabel, arm.name.loc, message).help(help));
                continue;
            }
            // A misspelt label also explains why the right one has no arm.
            let near = nearest(&arm.name.text, missing.iter().map(|label| &label.text));
            let meant =
                missing.iter().position(|label| near.as_ref().is_some_and(|near| near.text == label.text));
            let meant = meant.or((missing.len() == 1).then_some(0)).map(|index| missing.remove(index));
            let finding = Finding::new(
                Code::UnknownLabel,
                arm.name.loc,
                format!("this choice has no label `{}`", arm.name.text),
            )
            .suggest(near.map(|near| near.as_key()), || its("label", texts(labels)));
            self.report(
                meant
                    .iter()
                    .fold(finding, |finding, label| finding.label(label.origin, "this label has no arm")),
            );
        }
        missing
    }

    fn missing_arms(&mut self, id: ExprId, subject: ExprId, missing: &[&Symbol], arms: &[Entry], ty: &Type) {
        if missing.is_empty() {
            return;
        }
        let placeholder = if ty.is_textual() { "\"\"" } else { "null" };
        let entries = missing.iter().map(|label| format!("{} => {placeholder}", key(&label.text))).collect();
        let change =
            Change::AddEntries { list: self.module[id].loc, last: arms.last().map(|arm| arm.loc), entries };
        let message =
            format!("this `match` has no arm for {}", listed(missing.iter().map(|label| &label.text)));
        let finding = Finding::new(Code::MissingArm, self.module[subject].loc, message)
            .help("a `match` needs one arm for each label")
            .offer("Add the missing arms", change);
        self.report(finding.declared_at(missing.iter().map(|label| label.origin)));
    }
}
