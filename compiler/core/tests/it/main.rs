//! The compiler, driven through its public API.

mod conformance;
mod fixture;
mod robustness;
