//! What names mean.

use algal_syntax::SyntaxKind;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::limits::MAX_ERRORS;

use super::Builder;
use crate::diagnostic::words::{Suggestion, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Binding, BindingId, BindingKind, Callee, FUNCTIONS, Function, Name, Scope};

/// Names that the compiler makes start with this.
const GENERATED_PREFIX: &str = "_source_";
/// What other languages call `null`.
const FOREIGN_NULLS: [&str; 3] = ["None", "nil", "undefined"];
/// What other languages call our functions.
const FOREIGN_FUNCTIONS: [(&str, &[&str]); 5] = [
    ("len", &["length", "size", "count"]),
    ("to_text", &["str", "string", "String", "toString", "to_string"]),
    ("contains", &["includes"]),
    ("trim", &["strip"]),
    ("flat", &["flatten"]),
];

impl Builder<'_> {
    /// Brings a name into scope. Only a binder may hide an outer name.
    pub(super) fn declare(&mut self, name: Name, kind: BindingKind) -> BindingId {
        if kind != BindingKind::Binder {
            self.refuse_clash(&name);
        } else if name.text.starts_with(GENERATED_PREFIX) {
            let message = format!("a name that starts with `{GENERATED_PREFIX}` is kept for the compiler");
            self.refuse(Finding::new(Code::InvalidName, name.loc, message).help("choose another name"));
        }
        self.add_binding(name, kind)
    }

    pub(super) fn add_binding(&mut self, name: Name, kind: BindingKind) -> BindingId {
        let id = BindingId(self.module.bindings.len());
        self.module.bindings.push(Binding { name, kind, outer: self.scope });
        self.scope = Scope::after(id);
        id
    }

    pub(super) fn refuse_clash(&mut self, name: &Name) {
        let binding = self.lookup(&name.text).map(|id| (self.module[id].name.loc, "first declared here"));
        let import = || {
            Some((self.module.imports[self.import_named(&name.text)?].alias.as_ref()?.loc, "imported here"))
        };
        let tool =
            || Some((self.module.tools[self.tool_named(&name.text)?].name.loc, "declared as a tool here"));
        if let Some((first, label)) = binding.or_else(import).or_else(tool) {
            let finding = Finding::new(
                Code::DuplicateName,
                name.loc,
                format!("the name `{}` is already in use", name.text),
            )
            .label(self.origin(first), label)
            .help("choose another name: a name is given once and cannot be hidden");
            self.report(finding);
        }
    }

    fn lookup(&self, name: &str) -> Option<BindingId> {
        self.module.lookup(self.scope, name)
    }

    pub(super) fn import_named(&self, name: &str) -> Option<usize> {
        let mut aliases = self.module.imports.iter().map(|import| import.alias.as_ref());
        aliases.position(|alias| alias.is_some_and(|alias| alias.text == name))
    }

    fn tool_named(&self, name: &str) -> Option<usize> {
        self.module.tools.iter().position(|tool| tool.name.text == name)
    }

    /// How to use a program or a tool that stands where a value or a function should.
    fn call_advice(&self, name: &str, mistaken_for: &str) -> Option<String> {
        let what = self.import_named(name).map(|_| "program").or(self.tool_named(name).map(|_| "tool"))?;
        Some(format!("`{name}` is a {what}, not a {mistaken_for}: run it with `call {name} using {{ … }}`"))
    }

    /// The built-in function of this name. If there is none, that is reported.
    pub(super) fn function(&mut self, name: &ast::Name) -> Option<&'static Function> {
        let text = name.text();
        let found = Function::named(text);
        if found.is_none() && !self.skipped_words.contains(text) {
            let finding = Finding::new(
                Code::UnknownFunction,
                self.loc(name.range()),
                format!("unknown function `{text}`"),
            );
            let ours = FOREIGN_FUNCTIONS
                .iter()
                .find(|(_, theirs)| theirs.contains(&text))
                .map(|(ours, _)| Suggestion::guess(ours));
            let declared = self.functions.iter().map(|(name, _)| name.text.as_str());
            let near = ours
                .or_else(|| nearest(text, declared.chain(FUNCTIONS.iter().map(|function| function.name))));
            self.report(match (self.call_advice(text, "function"), text) {
                (Some(advice), _) => finding.help(advice),
                (_, "not") => finding.help("write `!` before the condition"),
                (_, "map" | "filter" | "any" | "all") => {
                    finding.help(format!("write `{text} over item in list using …`"))
                }
                _ => finding.suggest(near, || match library_import(text) {
                    Some(line) => format!("the library has a program: add `{line}`, and run it with `call`"),
                    None => format!("declare it with `fn {text}(…)`, or import it; a program needs `call`"),
                }),
            });
        }
        found
    }

    /// The binding that a name in an expression stands for. If there is none, that is reported.
    pub(super) fn resolve(&mut self, name: &ast::Name) -> Option<BindingId> {
        let found = self.lookup(name.text());
        let may_be_lost = self.names_may_be_lost || self.skipped_words.contains(name.text());
        // Explaining one searches the whole program, and no more than this are shown.
        let is_shown =
            || self.module.findings.iter().filter(|it| it.code == Code::UnknownName).count() < MAX_ERRORS;
        if found.is_none() && !may_be_lost && !name.is_reserved() && is_shown() {
            let finding = self.unknown_name(name);
            self.report(finding);
        }
        found
    }

    fn unknown_name(&mut self, name: &ast::Name) -> Finding {
        let text = name.text();
        let finding =
            Finding::new(Code::UnknownName, self.loc(name.range()), format!("unknown name `{text}`"));
        if let Some(advice) = self.call_advice(text, "value") {
            return finding.help(advice);
        }
        let blocks = name.syntax().ancestors().filter_map(ast::Block::cast);
        let later = blocks.flat_map(|block| block.lets()).filter_map(|statement| statement.name());
        if let Some(later) = later.into_iter().find(|later| later.text() == text) {
            let loc = self.loc(later.range());
            return finding
                .label(self.origin(loc), "declared here")
                .help("a binding can be used only after its `let`");
        }
        if self.functions.iter().any(|(function, _)| function.text == text) {
            return finding.help(format!("`{text}` is a function, not a value: call it, as in `{text}(…)`"));
        }
        let program = name
            .syntax()
            .ancestors()
            .find(|node| matches!(node.kind(), SyntaxKind::Program | SyntaxKind::FunctionDecl));
        let lets = program.iter().flat_map(|program| program.descendants()).filter_map(ast::LetStmt::cast);
        if let Some(hidden) = lets.filter_map(|statement| statement.name()).find(|other| other.text() == text)
        {
            let loc = self.loc(hidden.range());
            return finding
                .label(self.origin(loc), "declared in this block")
                .help("a name is seen only inside its block: make it part of what the block yields");
        }
        let mut visible: Vec<&str> =
            self.module.bindings_in(self.scope).map(|id| self.module[id].name.text.as_str()).collect();
        visible.reverse();
        let suggestion = nearest(text, visible.iter().chain(&["true", "false", "null"]))
            .or_else(|| FOREIGN_NULLS.contains(&text).then(|| Suggestion::guess("null")));
        let parent = name.syntax().ancestors().nth(2).map(|parent| parent.kind());
        let declared = suggestion.as_ref().and_then(|suggestion| self.lookup(&suggestion.text));
        let finding = finding.suggest(suggestion, || match visible.as_slice() {
            _ if let Some(function) = Function::named(text) => {
                format!("declare it with `let {text} = …`, or call the function: `{}`", function.usage())
            }
            [] => format!("declare it with `let {text} = …` or as a parameter; text needs double quotes"),
            _ if matches!(parent, Some(SyntaxKind::GenerateExpr | SyntaxKind::ProbabilityExpr)) => {
                format!("if this is text, put it in double quotes: \"{text}\"")
            }
            [only] => format!("the only name here is `{only}`"),
            names => format!("the names here are {}", listed(names)),
        });
        match declared.map(|id| &self.module[id].name) {
            Some(near) => finding.label(self.origin(near.loc), format!("`{}` is declared here", near.text)),
            None => finding,
        }
    }

    pub(super) fn callee(&mut self, name: Option<ast::Name>) -> Option<Callee> {
        let name = self.required_name(name)?;
        let (import, tool) = (self.import_named(&name.text), self.tool_named(&name.text));
        let programs = || self.module.imports.iter().filter(|import| import.names.is_none());
        let aliases = || programs().map(|import| import.alias.as_ref().map(|alias| &alias.text));
        let may_be_lost = self.skipped_words.contains(name.text.as_str());
        if import.or(tool).is_none() && !may_be_lost && aliases().all(|alias| alias.is_some()) {
            let text = &name.text;
            let finding =
                Finding::new(Code::UnknownProgram, name.loc, format!("no program is imported as `{text}`"))
                    .suggest(
                        nearest(
                            text,
                            aliases().flatten().chain(self.module.tools.iter().map(|tool| &tool.name.text)),
                        ),
                        || match self.functions.iter().any(|(function, _)| function.text == *text) {
                            true => {
                                format!("`{text}` is a function, which needs no `call`: write `{text}(…)`")
                            }
                            false => {
                                let own = || format!("import {text} from \"./{text}.algal\"");
                                let line = library_import(text).unwrap_or_else(own);
                                format!("add `{line}` at the top of the file")
                            }
                        },
                    );
            self.report(finding);
        }
        Some(Callee { name, import, tool })
    }
}

/// The line that imports the library's program `wanted`, if it has one.
fn library_import(wanted: &str) -> Option<String> {
    let ending = format!("/{wanted}.algal");
    let program = algal_stdlib::PROGRAMS.iter().find(|program| program.path().ends_with(&ending))?;
    Some(format!("import {wanted} from \"{}\"", program.import_path()))
}
