//! What a library program's signature cannot say of its arguments.

use super::Checker;
use crate::diagnostic::words::{its, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Callee, Entry, ExprKind};
use crate::library;
use crate::types::Kind;

/// The parameter that names a field of records, and those that hold the records.
const FIELD: &str = "field";
const RECORDS: [&str; 2] = ["items", "updates"];

impl Checker<'_> {
    /// Such a program reads a field that is not there as null, so `unique_by` would drop all items but one.
    pub(super) fn named_field(&mut self, callee: &Callee, entries: &[Entry]) {
        let path = callee.import.and_then(|at| self.module.imports[at].path.as_ref());
        if self.by_reference || path.and_then(|path| library::named(&path.text)).is_none() {
            return;
        }
        let argument = |name: &str| entries.iter().find(|it| it.name.text == name).map(|it| it.value);
        let Some(field) = argument(FIELD) else { return };
        let Some(name) = self.checked[field].known_text() else { return };
        let lacking = RECORDS.into_iter().find_map(|parameter| {
            let item = self.checked[argument(parameter)?].without_null().as_list()?.item.without_null();
            let lacks = item.is(Kind::Record)
                && !item.is_dynamic()
                && !item.member_names().iter().any(|it| it == name);
            lacks.then_some((parameter, item))
        });
        let Some((parameter, item)) = lacking else { return };
        let (names, is_literal) =
            (item.member_names(), matches!(self.module[field].kind, ExprKind::Literal(_)));
        let near = nearest(name, &names).filter(|_| is_literal).map(|near| near.quoted());
        let message = format!("no record in `{parameter}` has a field `{name}`");
        let finding = Finding::new(Code::UnknownField, self.module[field].loc, message);
        self.report(finding.suggest(near, || its("field", &names)));
    }
}
