//! The engine, tested through its public interface.

mod conformance;
mod context;
mod naive;
mod snapshots;
