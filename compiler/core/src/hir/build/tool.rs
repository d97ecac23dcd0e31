//! Tool declarations.

use algal_contract::Text;
use algal_contract::manifest::limits::{ID_UNITS, PORTS};
use algal_contract::names::utf16_len;
use algal_syntax::ast;

use super::item::PARAMETERS;
use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Annotation, ExprId, Name, Tool, kebab};
use crate::types::{Declared, Interface, Symbol};

const TOOLS: Limit =
    Limit { most: 16, of: "tools in one file", help: "call some of them from a helper program" };

impl Builder<'_> {
    pub(super) fn tools(&mut self, root: &ast::SourceFile) {
        for (index, declaration) in root.tools().enumerate() {
            let Some(name) = declaration.name() else { continue };
            self.count(&TOOLS, index, name.range());
            let name = self.name(&name);
            self.refuse_clash(&name);
            self.refuse_function_clash(&name);
            let id = declaration.id().and_then(|id| self.string(&id));
            if let Some(id) = id.as_ref().filter(|id| !(1..=ID_UNITS).contains(&utf16_len(&id.text))) {
                let finding = Finding::new(
                    Code::InvalidTool,
                    id.loc,
                    format!("a tool's name has 1 to {ID_UNITS} characters"),
                );
                self.refuse(
                    finding.help("write the name under which the host offers it, such as \"web.search.v1\""),
                );
            }
            let (interface, defaults) = self.tool_interface(&declaration);
            let is_usable =
                !self.is_broken(declaration.range()) && interface.parameters.len() <= PARAMETERS.most;
            let interface = is_usable.then_some(interface);
            let loc = self.loc(declaration.range());
            let id = id.map(|id| id.text).unwrap_or_default();
            self.module.tools.push(Tool {
                name,
                id,
                write: declaration.is_write(),
                interface,
                defaults,
                loc,
                is_imported: false,
            });
        }
    }

    fn tool_interface(&mut self, declaration: &ast::ToolDecl) -> (Interface, Vec<(Text, ExprId)>) {
        let (mut defaults, mut written) = (Vec::new(), Vec::new());
        let mut parameters: Vec<(Symbol, Declared)> = Vec::new();
        for (index, parameter) in declaration.params().enumerate() {
            self.count(&PARAMETERS, index, parameter.range());
            let Some(name) = parameter.name().map(|name| self.name(&name)) else { continue };
            let name = self.symbol(name);
            self.port_name(&name, parameters.iter().map(|(earlier, _)| earlier));
            let ty = self.parameter_type(parameter.ty(), parameter.range()).ty;
            let default = self.default(&parameter, &ty);
            defaults.extend(self.module.default_value(&ty, default).map(|value| (name.text.clone(), value)));
            written.extend(default.map(|default| (name.text.clone(), default)));
            parameters.push((name, ty));
        }
        let result = self.annotation(declaration.result(), declaration.range());
        (Interface { parameters, defaults, result: self.tool_result(result) }, written)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "every other type is refused")]
    fn tool_result(&mut self, Annotation { ty, loc }: Annotation) -> Declared {
        let message = match &ty {
            Declared::Error => return ty,
            // The cell that gathers the outputs has one more input of its own.
            Declared::Record(record) if record.fields.len() >= PORTS => {
                format!("a tool's result has at most {} fields", PORTS - 1)
            }
            Declared::Record(record) => {
                for (index, field) in record.fields.iter().enumerate() {
                    self.port_name(&field.name, record.fields[..index].iter().map(|earlier| &earlier.name));
                }
                return ty;
            }
            _ => "a tool's result must be a record".to_owned(),
        };
        self.refuse(
            Finding::new(Code::InvalidTool, loc, message)
                .help("declare a record with one field for each of the tool's outputs"),
        );
        Declared::Error
    }

    /// Checks that a parameter or a field can name a port beside the `earlier` ones.
    fn port_name<'s>(&mut self, name: &Symbol, mut earlier: impl Iterator<Item = &'s Symbol>) {
        let port = Name { text: kebab(&name.text), loc: name.origin.loc };
        if let Some(twin) = earlier.find(|other| kebab(&other.text) == port.text) {
            self.refuse(self.repeated("port", &port, twin.origin.loc));
        } else if port.text.starts_with('-') {
            let finding = Finding::new(
                Code::InvalidName,
                port.loc,
                "this names a port of a tool, so it must start with a letter",
            );
            self.refuse(finding.help("spell it as the host does, with `_` for each `-`"));
        }
    }
}
