//! What a condition can be about.

use algal_contract::{Text, Value};

use super::Checker;
use crate::hir::{BindingId, ExprId, ExprKind, FunctionId};
use crate::types::Type;

/// An expression, in a form that is equal wherever it is written again. Nothing changes, so its value is equal too.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Subject {
    Name(BindingId),
    Constant(Value),
    /// A field or an item.
    Part(Box<Subject>, Box<Subject>),
    BuiltIn(&'static str, Vec<Subject>),
    Declared(FunctionId, Vec<Subject>),
}

impl Subject {
    pub(super) fn part(self, key: Subject) -> Subject {
        Subject::Part(Box::new(self), Box::new(key))
    }
}

impl Checker<'_> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "nothing else is narrowed")]
    pub(super) fn subject(&self, id: ExprId) -> Option<Subject> {
        let all = |arguments: &[ExprId]| arguments.iter().map(|it| self.subject(*it)).collect::<Option<_>>();
        Some(match &self.module[id].kind {
            ExprKind::Name(binding) => Subject::Name(*binding),
            ExprKind::Literal(value) => Subject::Constant(value.clone()),
            ExprKind::Field { receiver, name: Some(name), .. } => {
                self.subject(*receiver)?.part(Subject::Constant(Text::clone(&name.text).into()))
            }
            ExprKind::Index { receiver, index } => self.subject(*receiver)?.part(self.subject(*index)?),
            ExprKind::Function { function, arguments } => Subject::BuiltIn(function.name, all(arguments)?),
            ExprKind::Apply { function, arguments, .. } => Subject::Declared(*function, all(arguments)?),
            _ => return None,
        })
    }

    /// What the conditions around this place have left of its type, if they speak of it.
    pub(super) fn narrowed_as(&self, subject: &Subject) -> Option<&Type> {
        self.narrowed.iter().rfind(|(other, _)| other == subject).map(|(_, ty)| ty)
    }

    /// The type of a name at this place.
    pub(super) fn current(&self, binding: BindingId) -> &Type {
        self.narrowed_as(&Subject::Name(binding)).unwrap_or(&self.checked[binding])
    }

    /// The same for an item or a call. A field follows from the type of its record.
    pub(super) fn narrowed_part(&self, id: ExprId) -> Option<Type> {
        let is_part = matches!(
            self.module[id].kind,
            ExprKind::Index { .. } | ExprKind::Function { .. } | ExprKind::Apply { .. }
        );
        if !is_part || self.narrowed.iter().all(|(subject, _)| matches!(subject, Subject::Name(_))) {
            return None;
        }
        self.narrowed_as(&self.subject(id)?).cloned()
    }
}
