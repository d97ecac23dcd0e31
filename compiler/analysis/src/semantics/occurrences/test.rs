//! The words of tests, and how they meet those of the program.

use std::collections::HashSet;

use algal_compiler::check;
use algal_compiler::db::File;
use algal_compiler::hir::test::{Answer, Tests};
use algal_compiler::hir::{self, ExprKind, Module};
use algal_compiler::origin::Origin;
use algal_contract::Text;

use super::body::Body;
use super::file::{Asker, Ports, Walker};
use super::{NameKind, Obstacle};

impl Walker<'_> {
    pub(super) fn tests(&mut self, file: File, tests: &Tests, ports: &Ports) {
        let Tests { module, observed, items } = tests;
        let checked = check::tests(self.db, file, tests);
        let Body { bindings, exprs, .. } = Body::read(self, file, module, &checked, Some(observed.loc));
        self.graph.unify(ports.result, bindings[observed.result.0].1);
        for binding in [observed.outcome, observed.failure] {
            self.graph.pin(bindings[binding.0].1, (Obstacle::BuiltIn, Origin { file, loc: observed.loc }));
        }
        let answers = self.graph.blank();
        let mut answered = HashSet::new();
        for test in items {
            test.arguments
                .into_iter()
                .for_each(|given| _ = self.graph.unify(ports.arguments, exprs[given.0]));
            for script in &test.scripts {
                answered.extend(script.path.first().map(|name| &name.text));
                let target = script.path.iter().fold(answers, |holder, name| {
                    let word = self.mention(&name.text, Origin { file, loc: name.loc }, NameKind::Field);
                    self.graph.field(holder, word)
                });
                let is_named = |asker: &&Asker| {
                    let path = asker.path.iter().map(|word| &self.graph.words[*word].text);
                    !asker.offers.is_empty() && path.eq(script.path.iter().map(|name| &name.text))
                };
                let agents: Vec<&Asker> = ports.askers.iter().filter(is_named).collect();
                for (answer, _) in &script.answers {
                    let &Answer::Constant(value) = answer else { continue };
                    let choices =
                        agents.iter().filter_map(|it| self.choice(it, module, value, exprs[value.0]));
                    if choices.count() == 0 {
                        self.graph.unify(target, exprs[value.0]);
                    }
                }
            }
        }
        // Effects of one name share a queue, which ties them together only if a test speaks of it.
        let read = read_calls(module, observed.calls);
        for Asker { path, input, answer, .. } in &ports.askers {
            let first = self.graph.words[path[0]].text.clone();
            let mut follow = |start| path.iter().fold(start, |holder, word| self.graph.field(holder, *word));
            let queue = answered.contains(&first).then(|| follow(answers));
            let is_read = read.as_ref().is_none_or(|read| read.contains(&first));
            let attempts = is_read.then(|| follow(bindings[observed.calls.0].1));
            let attempt = attempts.map(|attempts| self.graph.item(attempts));
            for (seen, own) in queue.zip(Some(*answer)).into_iter().chain(attempt.zip(Some(*input))) {
                self.graph.unify(own, seen);
            }
        }
        ports.askers.iter().for_each(|asker| _ = self.steps(asker));
    }
}

/// The names that follow `calls.`, or nothing if `calls` is also used whole.
fn read_calls(module: &Module, calls: hir::BindingId) -> Option<HashSet<&Text>> {
    let is_calls = |expr: &hir::Expr| expr.kind == ExprKind::Name(calls);
    let selected = module.exprs.iter().filter_map(|expr| {
        let ExprKind::Field { receiver, name: Some(name), .. } = &expr.kind else { return None };
        is_calls(&module[*receiver]).then_some(&name.text)
    });
    let selected: Vec<&Text> = selected.collect();
    (selected.len() == module.exprs.iter().filter(|expr| is_calls(expr)).count())
        .then(|| selected.into_iter().collect())
}
