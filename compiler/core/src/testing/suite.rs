//! From the checked tests of a file to [`Test`]s, with the findings that need the program's plan.

use std::collections::BTreeMap;

use algal_contract::receipt::Outcome;
use algal_contract::{Text, Value};

use super::term::Terms;
use super::{Answer, Expectation, Response, Test, target};
use crate::check;
use crate::db::{Db, File};
use crate::diagnostic::words::{listed, nearest, quoted};
use crate::diagnostic::{Code, Finding, Location};
use crate::hir::test::{self, Expect, Tests};
use crate::hir::{self, BinaryOp, ExprId, ExprKind, Name};
use crate::origin::{Loc, Origin};
use crate::repr;

#[derive(Debug, Default)]
struct Suite {
    tests: Vec<Test>,
    findings: Vec<Finding>,
}

pub(crate) fn tests(db: &dyn Db, file: File) -> &[Test] {
    &suite(db, file).tests
}

/// What is wrong in the tests of `file`.
pub(crate) fn findings(db: &dyn Db, file: File) -> &[Finding] {
    if hir::module(db, file).tests.is_some() { &suite(db, file).findings } else { &[] }
}

#[salsa::tracked(no_eq)]
fn suite(db: &dyn Db, file: File) -> Suite {
    let Some(written) = hir::module(db, file).tests.as_deref() else { return Suite::default() };
    let checked = check::tests(db, file, written);
    let findings = [&written.module.findings[..], &checked.findings].concat();
    let reprs = repr::of_tests(db, file, written, &checked);
    let mut builder = Builder {
        db,
        file,
        written,
        terms: Terms { db, file, module: &written.module, reprs: &reprs, checked: &checked },
        is_sound: findings.is_empty() && hir::syntax_errors(db, file).is_empty(),
        findings,
    };
    let tests = written.items.iter().map(|test| builder.test(test)).collect();
    for finding in &mut builder.findings {
        finding.labels.retain(|(origin, _)| *origin != Origin { file, loc: written.observed.loc });
    }
    Suite { tests, findings: builder.findings }
}

struct Builder<'a> {
    db: &'a dyn Db,
    file: File,
    written: &'a Tests,
    terms: Terms<'a>,
    /// Nothing in the tests is faulty, so a constant that cannot be evaluated is no mere consequence.
    is_sound: bool,
    findings: Vec<Finding>,
}

impl Builder<'_> {
    fn test(&mut self, test: &test::Test) -> Test {
        let arguments = test.arguments.and_then(|arguments| self.constant(arguments).as_map().cloned());
        let mut answers = Vec::new();
        for script in &test.scripts {
            let target = self.target(&script.path.iter().collect::<Vec<_>>(), true);
            for (answer, loc) in &script.answers {
                let response = match answer {
                    test::Answer::Fail => Response::Fail,
                    test::Answer::Wait => Response::Wait,
                    test::Answer::Constant(value) => Response::Value(self.constant(*value)),
                };
                answers.push(Answer { target: target.clone(), response, location: self.locate(*loc) });
            }
        }
        Test {
            title: test.title.text.clone(),
            location: self.locate(test.loc),
            arguments: arguments.unwrap_or_default(),
            answers,
            runs_program: test.runs_program,
            expectations: test.expects.iter().map(|expect| self.expectation(expect)).collect(),
        }
    }

    fn locate(&self, loc: Loc) -> Location {
        Origin { file: self.file, loc }.location(self.db)
    }

    fn constant(&mut self, expr: ExprId) -> Value {
        self.terms.constant(expr).unwrap_or_else(|(part, reason)| {
            let message = format!("this constant has no value: {reason}");
            let finding = Finding::new(Code::InvalidConstant, self.written.module[part].loc, message)
                .help("arguments and answers are evaluated before the test runs, so write one that can be");
            self.findings.extend(self.is_sound.then_some(finding));
            Value::Null
        })
    }

    /// The dotted name that `path` stands for. Unless it must be `whole`, it may stop short or go on.
    fn target(&mut self, path: &[&Name], whole: bool) -> Text {
        let (length, finding) = target::resolve(self.db, self.file, path, whole);
        self.findings.extend(finding);
        path[..length].iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".").into()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "nothing else reads what a test observes")]
    fn expectation(&mut self, expect: &Expect) -> Expectation {
        let Tests { module, observed, .. } = self.written;
        // A receiver is numbered before the selection from it, so one pass follows every `calls.a.b`.
        let mut selections: BTreeMap<usize, Vec<&Name>> = BTreeMap::new();
        let mut names = Vec::new();
        for index in expect.exprs.clone() {
            match &module.exprs[index].kind {
                ExprKind::Name(binding) if *binding == observed.calls => _ = selections.insert(index, vec![]),
                ExprKind::Name(binding) => names.push(*binding),
                ExprKind::Field { receiver, name: Some(name), .. } => {
                    if let Some(mut path) = selections.remove(&receiver.0) {
                        path.push(name);
                        selections.insert(index, path);
                    }
                }
                ExprKind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, right } => {
                    self.findings
                        .extend(self.stray_outcome(*left, *right).or(self.stray_outcome(*right, *left)));
                }
                _ => {}
            }
        }
        let read: Vec<Text> = selections.values().map(|path| self.target(path, false)).collect();
        let is_read = |name: &Text| {
            let is_below =
                |start: &Text| name.strip_prefix(&**start).is_some_and(|rest| rest.starts_with('.'));
            read.iter().any(|start| start.is_empty() || start == name || is_below(start))
        };
        let queues = if read.is_empty() { Vec::new() } else { target::all(self.db, self.file) };
        let condition = self.terms.term(expect.condition);
        if let Some((part, reason)) = condition.excess().filter(|_| self.is_sound) {
            let message = format!("this expression is too large: {reason}");
            let finding = Finding::new(Code::ExpressionTooLarge, module[part].loc, message);
            self.findings.push(finding.help("split it over several `expect`s"));
        }
        Expectation {
            location: self.locate(module[expect.condition].loc),
            reads_outcome: names.contains(&observed.outcome),
            reads_result: names.contains(&observed.result),
            queues: queues.into_iter().filter(is_read).collect(),
            condition,
        }
    }

    /// `outcome` compared with text that it can never be. With `!=`, that test could never fail.
    fn stray_outcome(&self, name: ExprId, literal: ExprId) -> Option<Finding> {
        let module = &self.written.module;
        let ExprKind::Literal(Value::Text(text)) = &module[literal].kind else { return None };
        let outcomes = [Outcome::Complete, Outcome::Failed, Outcome::Suspended].map(Outcome::as_str);
        if module[name].kind != ExprKind::Name(self.written.observed.outcome) || outcomes.contains(&&**text) {
            return None;
        }
        let finding = Finding::new(
            Code::UnknownLabel,
            module[literal].loc,
            format!("`outcome` is never {}", quoted(text)),
        );
        let near = nearest(text, outcomes).map(|near| near.quoted());
        Some(finding.suggest(near, || format!("the outcomes of a test are {}", listed(&outcomes[..2]))))
    }
}
