//! A program's signature, which is all that checking its importers reads.

use crate::db::{Db, File};
use crate::hir;
use crate::imports;
use crate::origin::Origin;
use crate::types::{Declared, Interface, Symbol};

/// Nothing when the file has no program, or its signature is too broken to check a call against.
#[salsa::tracked(returns(as_ref))]
pub fn interface(db: &dyn Db, file: File) -> Option<Interface> {
    hir::module(db, file).program.as_ref()?.interface.clone()
}

/// The signature of what a `call` or `each` in `file` names.
pub fn of_callee<'db>(db: &'db dyn Db, file: File, callee: &hir::Callee) -> Option<&'db Interface> {
    if let Some(tool) = callee.tool {
        return hir::module(db, file).tools[tool].interface.as_ref();
    }
    interface(db, imports::links(db, file)[callee.import?].target()?)
}

/// The record that a model writes to call `callee`.
pub fn arguments(db: &dyn Db, file: File, callee: &hir::Callee) -> Declared {
    let name = Symbol { text: callee.name.text.clone(), origin: Origin { file, loc: callee.name.loc } };
    of_callee(db, file, callee).map_or(Declared::Error, |interface| interface.arguments(name))
}

/// The declaration of a function.
pub fn function(db: &dyn Db, id: hir::FunctionId) -> &hir::FunctionItem {
    &hir::module(db, id.file).functions[id.index]
}
