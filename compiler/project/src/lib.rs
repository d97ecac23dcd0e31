//! ALGAL projects on disk: `algal.toml`, finding source files and their root, and reading without leaving it.
//!
//! This crate only reads. It does not know what source text means, nor which files a program imports:
//! the compiler asks for them by key.
//!
//! Its API is stable, except for what is hidden from this documentation.

mod config;
mod discover;
mod entry;
mod locator;
mod root;

#[doc(hidden)]
pub use config::host;
pub use config::{CONFIG_FILE, Config, ConfigError};
pub use discover::Discovery;
pub use entry::{Entry, EntryError};
pub use locator::Locator;
pub use root::Root;
