//! The arguments of `call` and `each`.

use super::Checker;
use super::fit::Role;
use crate::diagnostic::words::{Suggestion, listed, nearest};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{Callee, Entry, ExprId, ExprKind, Name, Over};
use crate::types::{Declared, Interface, Symbol, Type};
use crate::{interface, strict};

type Parameter = (Symbol, Declared);

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: &Callee,
        arguments: ExprId,
        over: Option<&Over>,
    ) -> Type {
        if let Some(over) = over {
            self.item_of(over.list);
        }
        if let ExprKind::Record(entries) = &self.module[arguments].kind {
            self.arguments.extend(entries.iter().map(|entry| entry.value));
        }
        let given = self.pure(arguments);
        // `each … over` a tool has been refused, so its arguments are of no interest.
        let interface = interface::of_callee(self.db, self.file, callee)
            .filter(|_| over.is_none() || callee.tool.is_none());
        match (&self.module[arguments].kind, interface) {
            (ExprKind::Record(entries), Some(interface)) => {
                self.arguments(callee, interface, arguments, entries, over)
            }
            (ExprKind::Record(_), None) => {}
            _ if given.is_error() => {}
            _ => {
                let finding = Finding::new(
                    Code::TypeMismatch,
                    self.module[arguments].loc,
                    "arguments must be a record literal",
                )
                .label(self.origin(self.module[id].loc), "for this call")
                .help("name each parameter, as in `using { name: value }`");
                self.report(finding);
            }
        }
        let result = interface.map_or(Type::Error, |interface| interface.result.static_type());
        match over {
            Some(_) if self.by_reference => Type::list_of(Type::Json),
            Some(over) => Type::sized_list(result, self.length_of(over)),
            None => result,
        }
    }

    pub(super) fn arguments(
        &mut self,
        callee: &Callee,
        interface: &Interface,
        literal: ExprId,
        entries: &[Entry],
        over: Option<&Over>,
    ) {
        let each_item = over.and_then(|over| over.parameter.as_ref());
        let names = || each_item.into_iter().chain(entries.iter().map(|entry| &entry.name));
        let mut missing: Vec<&Parameter> = interface
            .parameters
            .iter()
            .filter(|(parameter, _)| names().all(|name| name.text != parameter.text))
            .collect();
        for name in names().filter(|name| interface.parameter(&name.text).is_none()) {
            self.unknown_parameter(callee, interface, name, &mut missing);
        }
        missing.retain(|(parameter, _)| interface.default(&parameter.text).is_none());
        if !missing.is_empty() && over.is_none_or(|over| over.parameter.is_some()) {
            self.missing_arguments(callee, literal, entries, &missing);
        }
        if let (Some(over), Some((parameter, ty))) =
            (over, each_item.and_then(|name| interface.parameter(&name.text)))
        {
            let list = self.checked[over.list].without_null();
            // The reference leaves the items of a literal list to the run.
            let list = list.as_list().filter(|list| !self.by_reference || list.positions.is_none());
            if let Declared::Cap(_) = ty {
                self.fit_items(over.list, &Type::Json, ty, &Role::of(parameter));
            } else if let Some(list) = list {
                self.fit_items(over.list, &list.item, ty, &Role::of(parameter));
            }
        }
        for entry in entries {
            if let Some(item) = each_item.filter(|item| item.text == entry.name.text) {
                let message = format!("`{}` already takes each item of the list", item.text);
                let finding = Finding::new(Code::DuplicateName, entry.name.loc, message)
                    .label(self.origin(item.loc), "named here")
                    .help("list only the other parameters after `using`");
                self.report(finding);
            } else if let Some((parameter, ty)) = interface.parameter(&entry.name.text) {
                self.fit(entry.value, ty, &Role::of(parameter));
            }
        }
        if callee.import.is_some() {
            self.named_field(callee, entries);
            over.map(|over| over.list)
                .into_iter()
                .chain(entries.iter().map(|it| it.value))
                .for_each(|it| self.keep_nulls(it));
        }
    }

    /// The reference passes an absent field on as null, and recorded digests hold a file that it accepts to that.
    fn keep_nulls(&mut self, argument: ExprId) {
        if self.checked.omission(argument).is_none() || strict::uses_extension(self.db, self.file) {
            return;
        }
        self.checked.omissions.remove(&argument.0);
        let message = "an optional field here may be null, which the called program would refuse";
        let finding = Finding::new(Code::PossibleNull, self.module[argument].loc, message);
        self.report(
            finding
                .help("read it with `?.`, as in `{ note: order?.note }`, and an absent field stays absent"),
        );
    }

    /// Reports `name`, and takes the parameter that it was meant for out of `missing`.
    fn unknown_parameter(
        &mut self,
        callee: &Callee,
        interface: &Interface,
        name: &Name,
        missing: &mut Vec<&Parameter>,
    ) {
        let near = nearest(&name.text, missing.iter().map(|(parameter, _)| &parameter.text));
        let meant = missing
            .iter()
            .position(|(parameter, _)| near.as_ref().is_some_and(|near| near.text == parameter.text));
        let meant = meant.or((missing.len() == 1).then_some(0)).map(|index| missing.remove(index));
        let near = near.or_else(|| meant.map(|(parameter, _)| Suggestion::guess(&parameter.text)));
        let message = format!("`{}` has no parameter `{}`", callee.name.text, name.text);
        let finding =
            Finding::new(Code::UnknownParameter, name.loc, message).suggest(near, || {
                match interface.parameters.as_slice() {
                    [] => "it takes no arguments".into(),
                    parameters => format!(
                        "it takes {}",
                        listed(parameters.iter().map(|(parameter, _)| &parameter.text))
                    ),
                }
            });
        self.report(meant.iter().fold(finding, |finding, (parameter, _)| {
            finding.label(parameter.origin, "this parameter has no value")
        }));
    }

    fn missing_arguments(
        &mut self,
        callee: &Callee,
        literal: ExprId,
        entries: &[Entry],
        missing: &[&Parameter],
    ) {
        let list = self.module[literal].loc;
        let written =
            missing.iter().map(|(parameter, ty)| format!("{}: {}", parameter.text, ty.placeholder()));
        let change = Change::AddEntries {
            list,
            last: entries.last().map(|entry| entry.loc),
            entries: written.collect(),
        };
        let names = listed(missing.iter().map(|(parameter, _)| &parameter.text));
        let finding = Finding::new(
            Code::MissingArgument,
            list,
            format!("`{}` needs a value for {names}", callee.name.text),
        )
        .help("every parameter without a default needs an argument")
        .offer("Add the missing arguments", change);
        self.report(finding.declared_at(missing.iter().map(|(parameter, _)| parameter.origin)));
    }
}
