//! The programs, tools and functions that a file can call.

use algal_compiler::db::File;
use algal_compiler::hir::{FunctionId, Meaning};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, Interface, Symbol};
use algal_compiler::{hir, imports, interface};
use algal_contract::{Text, Value};

use super::{Shape, Slot, Typing};
use crate::semantics::written;

/// A program, a tool or a declared function, with its signature.
#[derive(Clone, Debug)]
pub struct Callable {
    /// The alias of an import, or else its declared name.
    pub name: Text,
    /// What it is.
    pub kind: CallableKind,
    /// Its parameters, in order.
    pub parameters: Vec<Slot>,
    /// Its result, unless its signature cannot be read.
    pub result: Option<Shape>,
    /// The comment above it.
    pub doc: Option<String>,
}

/// What a [`Callable`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    /// A program.
    Program,
    /// A tool of the host.
    Tool,
    /// A declared function.
    Function,
}

impl Callable {
    fn new(name: &Text, kind: CallableKind, interface: Option<&Interface>, doc: Option<String>) -> Callable {
        let parameters = interface.iter().flat_map(|interface| &interface.parameters);
        let slot = |(name, ty): &(Symbol, Declared)| {
            let default = interface.and_then(|interface| interface.default(&name.text));
            let is_implied = |value: &&Value| **value == Value::Null && matches!(ty, Declared::Optional(_));
            Slot {
                optional: default.is_some(),
                default: default.filter(|value| !is_implied(value)).map(Value::canonical),
                ..Slot::new(name, Shape::declared(ty))
            }
        };
        Callable {
            name: name.clone(),
            kind,
            parameters: parameters.map(slot).collect(),
            result: interface.map(|interface| Shape::declared(&interface.result)),
            doc,
        }
    }
}

impl Typing<'_> {
    /// The file's own program.
    pub fn program(&self) -> Option<Callable> {
        self.program_in(self.file)
    }

    /// The names of the file's imports and tools.
    pub fn callee_names(&self) -> impl Iterator<Item = &Text> {
        let module = hir::module(self.db, self.file);
        let aliases = module.imports.iter().filter_map(|import| import.alias.as_ref());
        aliases.chain(module.tools.iter().map(|tool| &tool.name)).map(|name| &name.text)
    }

    /// The tool or import of this name.
    pub fn callee(&self, name: &str) -> Option<Callable> {
        let module = hir::module(self.db, self.file);
        if let Some(tool) = module.tools.iter().find(|tool| tool.name.text == name) {
            let imported = module.imported_names().find(|imported| imported.loc == tool.loc);
            let own = Origin { file: self.file, loc: tool.name.loc };
            let doc = self.doc_at(imported.and_then(|it| it.meaning).map_or(own, |(_, origin)| origin));
            return Some(Callable::new(&tool.name.text, CallableKind::Tool, tool.interface.as_ref(), doc));
        }
        let is_named = |import: &hir::Import| import.alias.as_ref().is_some_and(|alias| alias.text == name);
        let target = imports::links(self.db, self.file)[module.imports.iter().position(is_named)?].target();
        Some(match target.and_then(|target| self.program_in(target)) {
            Some(program) => Callable { name: name.into(), ..program },
            None => Callable::new(&name.into(), CallableKind::Program, None, None),
        })
    }

    /// The functions that the file declares, and then those that it imports, under the names that they have here.
    pub fn functions(&self) -> Vec<Callable> {
        let module = hir::module(self.db, self.file);
        let own = module.functions.iter().enumerate();
        let own = own.map(|(index, function)| (&function.name, FunctionId { file: self.file, index }));
        let imported = module.imported_names().filter_map(|imported| match imported.meaning? {
            (Meaning::Function(id), _) => Some((imported.local(), id)),
            (Meaning::Type(_) | Meaning::Tool(_), _) => None,
        });
        let callable = |(name, id): (&hir::Name, FunctionId)| {
            let function = interface::function(self.db, id);
            let doc = self.doc_at(Origin { file: id.file, loc: function.name.loc });
            Callable::new(&name.text, CallableKind::Function, function.interface.as_ref(), doc)
        };
        own.chain(imported).map(callable).collect()
    }

    /// The declared or imported function of this name.
    pub fn function(&self, name: &str) -> Option<Callable> {
        self.functions().into_iter().find(|function| function.name == name)
    }

    pub(super) fn doc_at(&self, name: Origin) -> Option<String> {
        written::doc(&written::declaration(self.db, name)?)
    }

    /// The program of the file `key`, unless importing it would close a cycle.
    pub fn importable(&self, key: &str) -> Option<Callable> {
        let target = self.db.file(key);
        let is_cycle = imports::walk(self.db, target).visits.iter().any(|visit| visit.file == self.file);
        self.program_in(target).filter(|_| !is_cycle)
    }

    /// Whether the file imports the program of the file `key`.
    pub fn imports_program(&self, key: &str) -> bool {
        let imports = hir::module(self.db, self.file).imports.iter().zip(imports::links(self.db, self.file));
        let mut targets = imports.filter(|(it, _)| it.names.is_none()).filter_map(|(_, link)| link.target());
        targets.any(|target| target.key(self.db) == key)
    }

    fn program_in(&self, file: File) -> Option<Callable> {
        let name = &hir::module(self.db, file).program.as_ref()?.name.text;
        let doc = written::program_doc(self.db, file);
        let program = Callable::new(name, CallableKind::Program, interface::interface(self.db, file), doc);
        Some(program).filter(|_| !name.is_empty())
    }
}
