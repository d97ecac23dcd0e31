//! A program's signature, which is all that checking its importers reads.

use crate::db::{Db, File};
use crate::hir::{self};
use crate::imports;
use crate::origin::Origin;
use crate::types::{Interface, Symbol};

/// Nothing when the file has no program, or its signature is too broken to check a call against.
#[salsa::tracked(returns(as_ref))]
pub fn interface(db: &dyn Db, file: File) -> Option<Interface> {
    let module = hir::module(db, file);
    let program = module.program.as_ref().filter(|program| !program.broken_header)?;
    let parameter = |parameter: &hir::Parameter| {
        let name = &module[parameter.binding].name;
        (
            Symbol { text: name.text.clone(), origin: Origin { file, loc: name.loc } },
            parameter.annotation.ty.clone(),
        )
    };
    Some(Interface {
        parameters: program.parameters.iter().map(parameter).collect(),
        result: program.result.ty.clone(),
    })
}

/// The signature of what a `call` or `each` in `file` names.
pub fn of_callee<'db>(db: &'db dyn Db, file: File, callee: &hir::Callee) -> Option<&'db Interface> {
    if let Some(tool) = callee.tool {
        return hir::module(db, file).tools[tool].interface.as_ref();
    }
    interface(db, imports::links(db, file)[callee.import?].target()?)
}
