//! What editor features and diagrams need to know of a file's meaning.

mod cost;
mod describe;
mod occurrences;
mod outline;
pub mod typing;
mod written;

pub use cost::Note;
pub(crate) use cost::{budget_use, most_cost, notes};
pub(crate) use describe::describe;
pub use describe::{Description, Sight};
pub use occurrences::{Form, ImportPath, NameKind, Names, Obstacle, Occurrence};
pub(crate) use occurrences::{import_paths, imported_keys, names, names_across};
pub(crate) use outline::outline;
pub use outline::{Construct, Flow, Link, Outline, Part, PortName, PortNames, Step, Written};
pub(crate) use typing::typing;

use algal_compiler::{Compiler, hir};

pub(crate) fn syntax<'db>(compiler: &'db Compiler, key: &str) -> Option<&'db algal_syntax::Parse> {
    Some(hir::parse(compiler.db(), compiler.file(key)?))
}
