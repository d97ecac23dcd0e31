//! Tests, which are built into a module of their own.

use std::mem;

use algal_syntax::ast;
use text_size::TextRange;

use super::Builder;
use crate::diagnostic::{Code, Finding};
use crate::hir::test::{Answer, Expect, Observed, Script, Test, Tests};
use crate::hir::{BindingKind, ExprId, ExprKind, Module, Name, Scope};

impl Builder<'_> {
    pub(super) fn tests(&mut self, root: &ast::SourceFile) -> Option<Box<Tests>> {
        let loc = self.loc(TextRange::empty(root.tests().next()?.range().start()));
        let program = mem::take(&mut self.module);
        let mapped = mem::take(&mut self.spans.mapped);
        self.names_may_be_lost = false;

        self.scope = Scope::default();
        // As binders, these keep their spelling in a lowered expression.
        let [result, outcome, failure, calls] = Observed::NAMES
            .map(|text| self.add_binding(Name { text: text.into(), loc }, BindingKind::Binder));
        let observed = self.scope;
        let mut items = Vec::new();
        for test in root.tests() {
            items.extend(self.test(&test, &items, observed));
        }

        self.spans.mapped = mapped;
        let mut module: Module = mem::replace(&mut self.module, program);
        // The limits on lists and records keep cells small, and a test's data enters no cell.
        module.findings.retain(|finding| finding.code != Code::SourceLimit && !finding.strict_only);
        Some(Box::new(Tests { module, observed: Observed { result, outcome, failure, calls, loc }, items }))
    }

    fn test(&mut self, test: &ast::TestDecl, earlier: &[Test], observed: Scope) -> Option<Test> {
        let title = test.title().and_then(|title| self.string(&title)).or_else(|| self.blank_name())?;
        self.is_new("test title", &title, earlier.iter().map(|other| &other.title));
        let range = test.range();

        self.scope = Scope::default();
        let known = self.module.findings.len();
        let arguments = test.arguments().map(|arguments| self.pure(Some(arguments), range));
        let scripts: Vec<Script> = test.answers().map(|statement| self.script(&statement)).collect();
        for finding in &mut self.module.findings[known..] {
            if finding.code == Code::UnknownName && finding.remedies.is_empty() {
                finding.help = Some("arguments and answers are constants; text needs double quotes".into());
            }
        }

        self.scope = observed;
        let first = self.module.exprs.len();
        let expects = test.expects().map(|statement| {
            let first = self.module.exprs.len();
            let condition = self.pure(statement.condition(), statement.range());
            Expect { condition, exprs: first..self.module.exprs.len() }
        });
        let expects = expects.collect();
        let holds = |is_wanted: &dyn Fn(&ExprKind) -> bool| {
            self.module.exprs[first..].iter().any(|it| is_wanted(&it.kind))
        };
        let is_observed = |binding| self.module.bindings_in(observed).any(|other| other == binding);
        let runs_program = arguments.is_some()
            || !scripts.is_empty()
            || holds(&|kind| matches!(kind, ExprKind::Name(binding) if is_observed(*binding)))
            || (self.root.program().is_some() && !holds(&|kind| matches!(kind, ExprKind::Apply { .. })));
        if runs_program && self.errors.is_empty() && self.root.program().is_none() {
            let finding = Finding::new(
                Code::UnknownTarget,
                title.loc,
                "this test is of a program, and the file has none",
            )
            .help("a test of functions has only `expect`s, as in `expect double(2) == 4`");
            self.report(finding);
        }
        Some(Test { title, loc: self.loc(range), arguments, scripts, expects, runs_program })
    }

    fn script(&mut self, statement: &ast::AnswerStmt) -> Script {
        let path = statement.path().map(|name| self.name(&name)).collect();
        let answers = statement.answers().map(|answer| {
            let kind = if answer.is_fail() {
                Answer::Fail
            } else if answer.is_wait() {
                Answer::Wait
            } else {
                Answer::Constant(self.pure(answer.value(), answer.range()))
            };
            (kind, self.loc(answer.range()))
        });
        Script { path, answers: answers.collect() }
    }

    fn pure(&mut self, expr: Option<ast::Expr>, around: TextRange) -> ExprId {
        let help = "effects and `let`s with a type belong in the program, which the test runs";
        self.effect_free("a test can hold only pure expressions", help, |this| this.expr(expr, around))
    }
}
