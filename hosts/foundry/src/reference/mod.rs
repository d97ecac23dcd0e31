//! The reference's foundry and search: rank candidates on cases, and only then try the winner on those held back.
//!
//! Its configs and reports are in the reference's formats, which have no room for anything of ours.

mod arena;
mod closed;
mod config;
mod generator;
mod interface;
mod report;
mod saved;
mod scorer;
mod selection;
mod tools;
mod verify;

pub use self::config::Config;
pub use self::report::Kind;
pub use self::saved::Saved;
pub use self::selection::Foundry;
