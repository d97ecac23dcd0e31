//! The programs and tools that a file can call.

use algal_compiler::db::File;
use algal_compiler::types::Interface;
use algal_compiler::{hir, imports, interface};
use algal_contract::Text;

use super::{Shape, Slot, Typing};

/// A program or a tool, with its signature.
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
}

impl Callable {
    fn new(name: &Text, kind: CallableKind, interface: Option<&Interface>, doc: Option<String>) -> Callable {
        let parameters = interface.iter().flat_map(|interface| &interface.parameters);
        Callable {
            name: name.clone(),
            kind,
            parameters: parameters.map(|(name, ty)| Slot::new(name, Shape::declared(ty))).collect(),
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
            let declaration = self.parse().root().tools().find(|tree| tree.range() == self.range(tool.loc));
            let doc = declaration.and_then(|declaration| declaration.doc());
            return Some(Callable::new(&tool.name.text, CallableKind::Tool, tool.interface.as_ref(), doc));
        }
        let is_named = |import: &hir::Import| import.alias.as_ref().is_some_and(|alias| alias.text == name);
        let target = imports::links(self.db, self.file)[module.imports.iter().position(is_named)?].target();
        Some(match target.and_then(|target| self.program_in(target)) {
            Some(program) => Callable { name: name.into(), ..program },
            None => Callable::new(&name.into(), CallableKind::Program, None, None),
        })
    }

    /// The program of the file `key`, unless importing it would close a cycle.
    pub fn importable(&self, key: &str) -> Option<Callable> {
        let target = self.db.file(key);
        let is_cycle = imports::walk(self.db, target).visits.iter().any(|visit| visit.file == self.file);
        self.program_in(target).filter(|_| !is_cycle)
    }

    /// Whether the file imports the file `key`.
    pub fn imports(&self, key: &str) -> bool {
        let mut targets = imports::links(self.db, self.file).iter().filter_map(imports::Link::target);
        targets.any(|target| target.key(self.db) == key)
    }

    fn program_in(&self, file: File) -> Option<Callable> {
        let name = &hir::module(self.db, file).program.as_ref()?.name.text;
        let doc = hir::parse(self.db, file).root().program()?.doc();
        let program = Callable::new(name, CallableKind::Program, interface::interface(self.db, file), doc);
        Some(program).filter(|_| !name.is_empty())
    }
}
