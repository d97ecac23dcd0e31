//! Imports, and the program with its signature and statements.

use algal_syntax::ast;
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Change, Code, Finding, Phase};
use crate::hir::{BindingKind, Import, Name, Parameter, Program, kebab};

const IMPORTS: Limit =
    Limit { most: 16, of: "imports in one file", help: "move some calls into a helper program" };
pub(super) const PARAMETERS: Limit =
    Limit { most: 16, of: "parameters", help: "pass related values as one record" };

impl Builder<'_> {
    pub(super) fn imports(&mut self, root: &ast::SourceFile) {
        for (index, import) in root.imports().enumerate() {
            let end = import.path().map_or(import.range(), |path| path.range()).end();
            let range = TextRange::new(import.range().start(), end);
            let alias = import.name().map(|name| self.name(&name));
            let repeated = alias.as_ref().and_then(|alias| {
                let first = self.import_named(&alias.text)?;
                Some(self.repeated("import name", alias, self.module.imports[first].alias.as_ref()?.loc))
            });
            for finding in [self.excess(&IMPORTS, index, range), repeated].into_iter().flatten() {
                self.report(finding.during(Phase::Load));
            }
            // Files past the limit are not read.
            let path = import.path().filter(|_| index < IMPORTS.most).and_then(|path| self.string(&path));
            let loc = self.loc(range);
            self.module.imports.push(Import { alias, path, loc });
        }
    }

    pub(super) fn program(&mut self, program: &ast::Program) -> Program {
        let start = TextRange::empty(program.range().start());
        let name = match program.name() {
            Some(name) => self.program_name(&name),
            None => Name { text: "".into(), loc: self.loc(start) },
        };
        let last_name = program.params().filter_map(|parameter| parameter.name()).last();
        let header = self.loc(last_name.map_or(start, |name| start.cover(name.range())));
        let signature_end = program.result().map_or(program.range().end(), |result| result.range().start());
        let broken_header = self.is_broken(TextRange::new(start.start(), signature_end));
        self.names_may_be_lost |= broken_header;

        let mut parameters = Vec::new();
        for (index, parameter) in program.params().enumerate() {
            self.count(&PARAMETERS, index, parameter.range());
            parameters.extend(self.parameter(&parameter, &parameters));
        }
        let broken_header = broken_header || parameters.len() > PARAMETERS.most;
        let result = self.annotation(program.result(), start);
        let body = program.body();
        let budget = self.budget(body.as_ref().and_then(ast::Block::budget));
        let body = self.block(body, program.range());
        Program { name, header, parameters, broken_header, result, budget, body }
    }

    fn program_name(&mut self, name: &ast::Name) -> Name {
        let name = self.name(name);
        if name.text.starts_with('_') || name.text.contains(|c: char| c.is_ascii_uppercase()) {
            let mut finding =
                Finding::new(Code::InvalidName, name.loc, "a program's name must be in lower case")
                    .help("start with a letter, and use only `a` to `z`, digits and `_`");
            let snake = snake_case(&name.text);
            if snake.starts_with(|c: char| c.is_ascii_lowercase()) && !algal_syntax::is_reserved(&snake) {
                finding = finding.fix(format!("Change to `{snake}`"), Change::Replace(name.loc, snake));
            }
            self.refuse(finding);
        }
        name
    }

    fn parameter(&mut self, parameter: &ast::Param, earlier: &[Parameter]) -> Option<Parameter> {
        let name = self.name(&parameter.name()?);
        let port = kebab(&name.text);
        let mut others = earlier.iter().map(|other| &self.module[other.binding].name);
        if let Some(twin) = others.find(|other| other.text != name.text && kebab(&other.text) == port) {
            let message = format!("`{}` and `{}` would both be the port `{port}`", twin.text, name.text);
            let finding = Finding::new(Code::DuplicateName, name.loc, message)
                .label(self.origin(twin.loc), "the other parameter")
                .help("port names ignore case, so rename one of them");
            self.report(finding);
        } else if name.text.starts_with('_') {
            let finding =
                Finding::new(Code::InvalidName, name.loc, "a parameter's name must start with a letter")
                    .help("it becomes the name of a port, which cannot start with `-`");
            self.report(finding);
        }
        let annotation = self.parameter_type(parameter.ty(), parameter.range());
        Some(Parameter { binding: self.declare(name, BindingKind::Parameter), annotation })
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for c in name.trim_start_matches('_').chars() {
        if c.is_ascii_uppercase() && after_lower {
            snake.push('_');
        }
        after_lower = c.is_ascii_lowercase();
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
