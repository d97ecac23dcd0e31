//! The `algalc` and `algal` commands: flags in, text out, and exit codes.
//!
//! Each command is one file or folder in `commands`. This crate does not know what a program means or how it runs:
//! it turns flags into options for the library, and renders what that gives back.
//!
//! The commands are stable. This crate's API is internal.

mod arguments;
mod binary;
mod commands;
mod destination;
mod exit;
mod extensions;
mod files;
mod host;
mod input;
#[doc(hidden)]
pub mod kit;
mod notices;
mod process;
mod program;
mod recorded;
mod report;
mod terminal;

pub use binary::{algal, algalc};
