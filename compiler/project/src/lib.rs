//! ALGAL projects on disk: finding source files, their root and their options, and reading without leaving the root.
//!
//! This crate only reads. It does not know what source text means, nor which files a program imports:
//! the compiler asks for them by key.

mod config;
mod discover;
mod entry;
mod locator;
mod root;

pub use algal_options::{FILE_NAME as CONFIG_FILE, OptionsError};
pub use config::Config;
pub use discover::{Discovery, Sought};
pub use entry::{Entry, EntryError};
pub use locator::Locator;
pub use root::Root;
