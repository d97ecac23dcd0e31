//! What editor features need to know of a file's meaning. It serves `algalc lsp` alone, and may change in any release.

mod cost;
mod describe;
mod occurrences;
pub mod typing;

pub use cost::Note;
pub use describe::{Description, Sight};
pub use occurrences::{Form, ImportPath, NameKind, Names, Obstacle, Occurrence};

use crate::compiler::Compiler;
use crate::hir;

impl Compiler {
    /// The syntax tree of the file `key`.
    #[doc(hidden)]
    pub fn syntax(&self, key: &str) -> Option<&algal_syntax::Parse> {
        Some(hir::parse(&self.db, self.file(key)?))
    }
}
