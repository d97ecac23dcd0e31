//! What a person sets, in `algal.toml` or with flags: one [`Options`], read with serde.
//!
//! This crate reads that one file and checks that its entries fit together. It does not know what a lint is, and
//! starts no model or tool: the project resolves its part into settings, and the providers theirs.

mod check;
mod headers;
mod host;
mod mistake;
mod options;
mod overrides;
mod preset;
mod project;
mod read;
#[cfg(test)]
mod reference;
mod values;

pub use headers::Headers;
pub use host::{Effect, Executor, Provider, ResponseFormat, Server, Tool};
pub use indexmap::IndexMap as Table;
pub use mistake::{Mistake, OptionsError, suggest};
pub use options::{DEFAULT_STORE, FILE_NAME, Options};
pub use overrides::Overrides;
pub use preset::Preset;
pub use project::{Ceilings, Level, Limits};
pub use read::read_toml;
pub use values::Variables;
