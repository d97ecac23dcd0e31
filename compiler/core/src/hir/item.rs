//! Declarations.

use algal_contract::Text;

use super::{BindingId, Block, Budget, ExprId, Module, Name};
use crate::db::File;
use crate::origin::{Loc, Origin};
use crate::types::{Declared, Interface};

#[derive(Debug, PartialEq, Eq)]
pub struct Import {
    /// The name for the file's program.
    pub alias: Option<Name>,
    /// What stands in its braces, if it has them.
    pub names: Option<Vec<ImportedName>>,
    pub path: Option<Name>,
    /// From `import` to the end of the path.
    pub loc: Loc,
}

/// `name` or `name as alias`.
#[derive(Debug, PartialEq, Eq)]
pub struct ImportedName {
    pub name: Name,
    pub alias: Option<Name>,
    /// What it stands for, and the name in that declaration.
    pub meaning: Option<(Meaning, Origin)>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Its place among the importing module's types.
    Type(usize),
    /// Its place among that module's tools.
    Tool(usize),
    Function(FunctionId),
}

/// A record or a union.
#[derive(Debug, PartialEq, Eq)]
pub struct TypeItem {
    pub name: Name,
    /// Absent when the declaration is faulty.
    pub ty: Option<Declared>,
    pub loc: Loc,
    /// The types that name it.
    pub uses: Vec<Loc>,
    pub is_imported: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    pub name: Name,
    /// Its name in the host's registry.
    pub id: Text,
    pub write: bool,
    /// Absent when the declaration is too broken to check a call against.
    pub interface: Option<Interface>,
    /// The expressions after `=`, by parameter. An imported tool's are in its own file.
    pub defaults: Vec<(Text, ExprId)>,
    pub loc: Loc,
    pub is_imported: bool,
}

/// A function of any file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub file: File,
    /// Its place among that file's functions.
    pub index: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FunctionItem {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Annotation,
    /// Absent when the declaration is too broken to check a call against.
    pub interface: Option<Interface>,
    pub body: ExprId,
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    pub name: Name,
    /// From `program` to the end of the last parameter's name.
    pub header: Loc,
    pub parameters: Vec<Parameter>,
    /// Absent when a syntax error may have hidden parameters, or there are too many.
    pub interface: Option<Interface>,
    pub result: Annotation,
    pub budget: Budget,
    pub body: Block,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub binding: BindingId,
    pub annotation: Annotation,
    pub default: Option<ExprId>,
}

/// A type as written somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub ty: Declared,
    pub loc: Loc,
}

impl Module {
    /// What stands in the braces of all its imports.
    pub fn imported_names(&self) -> impl Iterator<Item = &ImportedName> {
        self.imports.iter().flat_map(|import| import.names.iter().flatten())
    }
}

impl ImportedName {
    /// Its name in the importing file.
    pub fn local(&self) -> &Name {
        self.alias.as_ref().unwrap_or(&self.name)
    }
}
