//! The compiler, driven through its public API.

mod bounds;
mod conformance;
mod diagnostics;
mod dialogue;
mod extensions;
mod fixture;
mod floors;
mod generate;
mod lints;
mod mistakes;
mod modules;
mod robustness;
mod sharing;
mod soundness;
mod strict;
mod typing;
