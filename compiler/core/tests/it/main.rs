//! The compiler, driven through its public API.

mod bounds;
mod conformance;
mod diagnostics;
mod fixture;
mod generate;
mod lints;
mod locate;
mod mistakes;
mod robustness;
