//! A program's signature, which is all that checking its importers reads.

use crate::db::{Db, File};
use crate::hir::{self};
use crate::imports;
use crate::types::Interface;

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

/// The declaration of a function.
pub fn function(db: &dyn Db, id: hir::FunctionId) -> &hir::FunctionItem {
    &hir::module(db, id.file).functions[id.index]
}
