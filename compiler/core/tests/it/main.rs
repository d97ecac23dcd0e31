//! The compiler, driven through its public API.

mod bounds;
mod conformance;
mod fixture;
mod generate;
mod lints;
mod robustness;
