//! What editor features and diagrams need to know of a file's meaning. It may change in any release.

mod cost;
mod describe;
mod occurrences;
mod outline;
pub mod typing;

pub use crate::lower::PortUse;
pub use cost::Note;
pub use describe::{Description, Sight};
pub use occurrences::{Form, ImportPath, NameKind, Names, Obstacle, Occurrence};
pub use outline::{Construct, Flow, Link, Outline, Part, Step, Written};

use crate::compiler::Compiler;
use crate::hir;

impl Compiler {
    /// The syntax tree of the file `key`.
    #[doc(hidden)]
    pub fn syntax(&self, key: &str) -> Option<&algal_syntax::Parse> {
        Some(hir::parse(&self.db, self.file(key)?))
    }
}
