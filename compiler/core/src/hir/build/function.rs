//! Function declarations.

use algal_syntax::ast;
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::{ExprId, ExprKind, FunctionId, FunctionItem, Name};

const FUNCTIONS: Limit = Limit { most: 64, of: "functions in one file", help: "move some to another file" };

impl Builder<'_> {
    pub(super) fn functions(&mut self, root: &ast::SourceFile) {
        // All are named first, since one may call a later one.
        let mut named = Vec::new();
        for (index, declaration) in root.functions().enumerate() {
            let Some(written) = declaration.name() else { continue };
            self.count(&FUNCTIONS, index, written.range());
            let name = self.name(&written);
            self.refuse_clash(&name);
            self.refuse_function_clash(&name);
            if let Some(first) = self.module.types.iter().find(|item| item.name.text == name.text) {
                self.report(self.repeated("name", &name, first.name.loc));
            }
            if index < FUNCTIONS.most {
                self.functions.push((name.clone(), FunctionId { file: self.file, index: named.len() }));
                named.push((name, declaration));
            } else {
                self.skipped_words.insert(name.text.into());
            }
        }
        self.in_function = true;
        for (name, declaration) in named {
            let function = self.function_item(name, &declaration);
            self.module.functions.push(function);
        }
        (self.in_function, self.names_may_be_lost) = (false, false);
        self.refuse_recursion();
    }

    pub(super) fn refuse_function_clash(&mut self, name: &Name) {
        if let Some((first, _)) = self.functions.iter().find(|(other, _)| other.text == name.text) {
            self.report(self.repeated("name", name, first.loc));
        }
    }

    fn function_item(&mut self, name: Name, declaration: &ast::FunctionDecl) -> FunctionItem {
        let range = declaration.range();
        let signature_end = declaration.result().map_or(range.end(), |result| result.range().start());
        let is_broken = self.is_broken(TextRange::new(range.start(), signature_end));
        self.names_may_be_lost = is_broken;
        let parameters = self.parameters(declaration.params());
        let result = self.annotation(declaration.result(), range);
        let interface = self.interface(&parameters, &result).filter(|_| !is_broken);
        let body = self.effect_free(
            "a function cannot hold an effect",
            "make it a program in a file of its own, and `call` that",
            |this| this.block_expr(declaration.body(), range),
        );
        FunctionItem { name, parameters, result, interface, body, loc: self.loc(range) }
    }

    /// Reports and removes each call that closes a ring, so that nothing later goes round it.
    fn refuse_recursion(&mut self) {
        let mut done = vec![false; self.module.functions.len()];
        for index in 0..done.len() {
            self.follow_calls(index, &mut Vec::new(), &mut done);
        }
    }

    fn follow_calls(&mut self, index: usize, open: &mut Vec<usize>, done: &mut [bool]) {
        if std::mem::replace(&mut done[index], true) {
            return;
        }
        let mut calls: Vec<(ExprId, usize)> = Vec::new();
        self.module.walk(self.module.functions[index].body, &mut |expr| {
            if let ExprKind::Apply { function, .. } = self.module[expr].kind {
                calls.extend((function.file == self.file).then_some((expr, function.index)));
            }
        });
        open.push(index);
        for (call, callee) in calls {
            let Some(start) = open.iter().position(|caller| *caller == callee) else {
                self.follow_calls(callee, open, done);
                continue;
            };
            let ring = open[start..].iter().chain([&callee]);
            let names: Vec<&str> =
                ring.map(|index| self.module.functions[*index].name.text.as_str()).collect();
            let message = format!("a function cannot call itself: {}", names.join(" → "));
            let finding = Finding::new(Code::Recursion, self.module[call].loc, message)
                .help("its cost must be known, so go through a list with `fold`, or count with `range(n)`");
            self.report(finding);
            self.module.exprs[call.0].kind = ExprKind::Missing;
        }
        open.pop();
    }
}
