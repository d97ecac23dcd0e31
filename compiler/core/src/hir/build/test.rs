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
        let [result, outcome, failure, calls] = ["result", "outcome", "failure", "calls"]
            .map(|text| self.add_binding(Name { text: text.into(), loc }, BindingKind::Binder));
        let observed = self.scope;
        let mut items = Vec::new();
        for test in root.tests() {
            items.extend(self.test(&test, &items, observed));
        }

        self.spans.mapped = mapped;
        let mut module: Module = mem::replace(&mut self.module, program);
        // The limits on lists and records keep cells small, and a test's data enters no cell.
        module.findings.retain(|finding| finding.code != Code::SourceLimit);
        Some(Box::new(Tests { module, observed: Observed { result, outcome, failure, calls, loc }, items }))
    }

    fn test(&mut self, test: &ast::TestDecl, earlier: &[Test], observed: Scope) -> Option<Test> {
        let title = test.title().and_then(|title| self.string(&title)).or_else(|| self.blank_name())?;
        self.is_new("test title", &title, earlier.iter().map(|other| &other.title));
        let range = test.range();

        self.scope = Scope::default();
        let known = self.module.findings.len();
        let arguments = test.arguments().map(|arguments| self.effect_free(Some(arguments), range));
        let scripts = test.answers().map(|statement| self.script(&statement)).collect();
        for finding in &mut self.module.findings[known..] {
            if finding.code == Code::UnknownName && finding.remedies.is_empty() {
                finding.help = Some("arguments and answers are constants; text needs double quotes".into());
            }
        }

        self.scope = observed;
        let expects = test.expects().map(|statement| {
            let first = self.module.exprs.len();
            let condition = self.effect_free(statement.condition(), statement.range());
            Expect { condition, exprs: first..self.module.exprs.len() }
        });
        let expects = expects.collect();
        Some(Test { title, loc: self.loc(range), arguments, scripts, expects })
    }

    fn script(&mut self, statement: &ast::AnswerStmt) -> Script {
        let path = statement.path().map(|name| self.name(&name)).collect();
        let answers = statement.answers().map(|answer| {
            let kind = if answer.is_fail() {
                Answer::Fail
            } else if answer.is_wait() {
                Answer::Wait
            } else {
                Answer::Constant(self.effect_free(answer.value(), answer.range()))
            };
            (kind, self.loc(answer.range()))
        });
        Script { path, answers: answers.collect() }
    }

    /// Builds an expression. One that would need cells is reported, and counts as missing.
    fn effect_free(&mut self, expr: Option<ast::Expr>, around: TextRange) -> ExprId {
        let (first, known) = (self.module.exprs.len(), self.module.findings.len());
        let id = self.expr(expr, around);
        if let Some(effect) = self.module.exprs[first..].iter().find(|expr| expr.effectful) {
            let finding =
                Finding::new(Code::MisplacedEffect, effect.loc, "a test can hold only pure expressions")
                    .help("effects and `let`s with a type belong in the program, which the test runs");
            self.module.findings.truncate(known);
            self.report(finding);
            for expr in &mut self.module.exprs[first..] {
                (expr.kind, expr.effectful) = (ExprKind::Missing, false);
            }
        }
        id
    }
}
