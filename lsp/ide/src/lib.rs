//! Editor features, as functions of a snapshot of one source root.
//!
//! They speak in byte offsets, labels and edits, and all of them work on half-typed code. This crate does not know
//! about the language server protocol, files or threads. It serves `algalc lsp` alone, and its API may change.
#![warn(clippy::disallowed_methods)]

mod actions;
mod bounds;
mod completion;
mod declarations;
mod diagram;
mod extract;
mod format;
mod hints;
mod hover;
mod import;
mod layout;
mod markdown;
mod moves;
mod navigation;
mod receipt;
mod rename;
mod rules;
mod signature;
mod structure;
mod symbols;
mod tokens;
mod trial;

use std::sync::Arc;

use algal_compiler::{Compiler, Dialect, Edit};
use algal_contract::Text;

pub use actions::{Action, ActionKind};
pub use completion::{Completion, CompletionKind};
pub use hints::{InlayHint, Lens};
pub use hover::Hover;
pub use navigation::{Highlight, Link};
pub use receipt::{RunMark, RunMarks};
pub use signature::Signature;
pub use structure::{Fold, FoldKind};
pub use symbols::{Symbol, SymbolKind};
pub use tokens::{Token, TokenKind};

/// A snapshot of the files under one source root.
#[derive(Clone)]
pub struct Analysis {
    /// Their compiler.
    pub compiler: Compiler,
    /// The keys of all of them, open or not.
    pub files: Arc<[Text]>,
    /// The language that the project accepts. No completion, action or rename leads out of it.
    pub dialect: Dialect,
    /// What the project's executors charge.
    pub rates: algal_compiler::Rates,
}

/// Edits to one file. They do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// The file's key.
    pub source: Text,
    /// The edits.
    pub edits: Vec<Edit>,
}
