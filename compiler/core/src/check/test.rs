//! The types in tests.

use super::{Checked, Checker, judged};
use crate::db::{Db, File};
use crate::diagnostic::words::listed;
use crate::diagnostic::{Code, Finding};
use crate::hir::test::{Answer, Test, Tests};
use crate::hir::{self, Callee, Entry, ExprKind, Name};
use crate::interface;
use crate::types::{Declared, Interface, Kind, Type};

/// The types in the module of `tests`.
pub fn tests(db: &dyn Db, file: File, tests: &Tests) -> Checked {
    let Tests { module, observed, items } = tests;
    let interface = interface::interface(db, file);
    let program = hir::module(db, file).program.as_ref().map(|program| &program.name);
    judged(db, file, module, &|checker| {
        checker
            .bind(observed.result, interface.map_or(Type::Error, |interface| interface.result.static_type()));
        checker.bind(observed.outcome, Type::TEXT);
        checker.bind(observed.failure, Type::Json);
        checker.bind(observed.calls, Type::Json);
        for test in items {
            checker.test(test, program.zip(interface).filter(|_| test.runs_program));
        }
    })
}

impl Checker<'_> {
    fn test(&mut self, test: &Test, program: Option<(&Name, &Interface)>) {
        test.arguments.into_iter().for_each(|arguments| _ = self.pure(arguments));
        if let Some((name, interface)) = program {
            self.test_arguments(test, name, interface);
        }
        for (answer, _) in test.scripts.iter().flat_map(|script| &script.answers) {
            if let Answer::Constant(value) = answer {
                self.pure(*value);
            }
        }
        for expect in &test.expects {
            self.pure(expect.condition);
            self.need(expect.condition, Kind::Boolean, "`expect`");
        }
    }

    fn test_arguments(&mut self, test: &Test, program: &Name, interface: &Interface) {
        let (caps, parameters): (Vec<_>, Vec<_>) =
            interface.parameters.iter().cloned().partition(|(_, ty)| matches!(ty, Declared::Cap(_)));
        let Some(literal) = test.arguments else {
            let parameters: Vec<_> =
                parameters.iter().filter(|(name, _)| interface.default(&name.text).is_none()).collect();
            if !parameters.is_empty() {
                let names = listed(parameters.iter().map(|(name, _)| &name.text));
                let written: Vec<_> = parameters
                    .iter()
                    .map(|(name, ty)| format!("{}: {}", name.text, ty.placeholder()))
                    .collect();
                let message = format!("`{}` needs a value for {names}", program.text);
                let help = format!("after the title, write `using {{ {} }}`", written.join(", "));
                self.report(Finding::new(Code::MissingArgument, test.title.loc, message).help(help));
            }
            return;
        };
        let ExprKind::Record(entries) = &self.module[literal].kind else {
            if !self.checked[literal].is_error() {
                let finding = self.mismatch(literal, "arguments must be a record literal");
                self.report(finding.help("name each parameter, as in `using { name: value }`"));
            }
            return;
        };
        let is_cap = |entry: &&Entry| caps.iter().any(|(name, _)| name.text == entry.name.text);
        if let Some(entry) = entries.iter().find(is_cap) {
            let message = format!("`{}` is a capability, which a test cannot write", entry.name.text);
            let finding = Finding::new(Code::UnknownParameter, entry.name.loc, message);
            return self.report(finding.help("leave it out: the test runner supplies a handle"));
        }
        let written = Interface { parameters, ..interface.clone() };
        let callee = Callee { name: program.clone(), import: None, tool: None };
        self.arguments(&callee, &written, literal, entries, None);
    }
}
