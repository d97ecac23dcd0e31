//! The `algalc` and `algal` commands: arguments, the terminal and exit codes.
//!
//! Each command is one file in `commands`. This crate does not know what a program means or how it runs;
//! it loads one, hands it to the compiler or the runtime, and reports what they say.
//!
//! The commands are stable. This crate's API is internal.

mod algal;
mod algalc;
mod arguments;
mod commands;
mod destination;
mod exit;
mod files;
mod host;
mod memory;
mod parallel;
mod process;
mod program;
mod recorded;
mod report;
mod terminal;

pub use algal::algal;
pub use algalc::algalc;
