//! ALGAL projects on disk: which folder is the source root, and reading files without leaving it.
//!
//! This crate only reads. It does not know what source text means, nor which files a program imports:
//! the compiler asks for them by key.

mod entry;
mod root;

pub use entry::{Entry, EntryError};
pub use root::Root;
