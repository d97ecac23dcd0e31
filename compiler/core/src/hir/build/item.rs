//! The program, and the signature that it has in common with a function.

use algal_syntax::ast;
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{Annotation, BindingKind, Budget, ExprId, Name, Parameter, Program, Scope, kebab};
use crate::types::{Declared, Interface};

pub(super) const PARAMETERS: Limit =
    Limit { most: 16, of: "parameters", help: "pass related values as one record" };

impl Builder<'_> {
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

        let parameters = self.parameters(program.params());
        let result = self.annotation(program.result(), start);
        let interface = self.interface(&parameters, &result).filter(|_| !broken_header);
        let body = program.body();
        let budget = self.budget(body.as_ref().and_then(ast::Block::budget));
        let body = self.block(body, program.range());
        let budget =
            Budget { is_for_agent: self.module.effects().any(|it| !it.offers().is_empty()), ..budget };
        Program { name, header, parameters, interface, result, budget, body }
    }

    /// Begins a scope with these in it.
    pub(super) fn parameters(&mut self, written: ast::Children<ast::Param>) -> Vec<Parameter> {
        self.scope = Scope::default();
        let mut parameters = Vec::new();
        for (index, parameter) in written.enumerate() {
            self.count(&PARAMETERS, index, parameter.range());
            parameters.extend(self.parameter(&parameter, &parameters));
        }
        parameters
    }

    pub(super) fn interface(&self, parameters: &[Parameter], result: &Annotation) -> Option<Interface> {
        let name = |parameter: &Parameter| self.module[parameter.binding].name.clone();
        (parameters.len() <= PARAMETERS.most).then(|| Interface {
            parameters: parameters
                .iter()
                .map(|it| (self.symbol(name(it)), it.annotation.ty.clone()))
                .collect(),
            defaults: parameters
                .iter()
                .filter_map(|it| {
                    Some((name(it).text, self.module.default_value(&it.annotation.ty, it.default)?))
                })
                .collect(),
            result: result.ty.clone(),
        })
    }

    /// What follows the `=` of a parameter of this type.
    pub(super) fn default(&mut self, parameter: &ast::Param, ty: &Declared) -> Option<ExprId> {
        let known = self.module.findings.len();
        let default = self.expr(Some(parameter.default()?), parameter.range());
        let loc = self.module[default].loc;
        let finding = if matches!(ty, Declared::Cap(_)) {
            Finding::new(Code::MisusedCapability, loc, "a capability has no default")
                .help("only a host can grant one")
        } else if self.module.constant(default).is_none() {
            Finding::new(Code::InvalidConstant, loc, "a default must be written out").help(
                "use a literal, or a list or record of literals; to compute one, declare `T?` and use `??`",
            )
        } else {
            return Some(default);
        };
        self.module.findings.truncate(known);
        self.report(finding);
        self.blank_out(default);
        Some(default)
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
        // A function's parameters are no ports.
        let mut others =
            earlier.iter().filter(|_| !self.in_function).map(|other| &self.module[other.binding].name);
        if let Some(twin) = others.find(|other| other.text != name.text && kebab(&other.text) == port) {
            let message = format!("`{}` and `{}` would both be the port `{port}`", twin.text, name.text);
            let finding = Finding::new(Code::DuplicateName, name.loc, message)
                .label(self.origin(twin.loc), "the other parameter")
                .help("port names ignore case, so rename one of them");
            self.report(finding);
        } else if name.text.starts_with('_') && !self.in_function {
            let finding =
                Finding::new(Code::InvalidName, name.loc, "a parameter's name must start with a letter")
                    .help("it becomes the name of a port, which cannot start with `-`");
            self.report(finding);
        }
        let annotation = match self.in_function {
            true => self.annotation(parameter.ty(), parameter.range()),
            false => self.parameter_type(parameter.ty(), parameter.range()),
        };
        let default = self.default(parameter, &annotation.ty);
        Some(Parameter { binding: self.declare(name, BindingKind::Parameter), annotation, default })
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
