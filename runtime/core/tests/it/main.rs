//! The runtime, tested through its public interface.

mod bundles;
mod cancellation;
mod conformance;
mod envelope;
mod executors;
mod expressions;
mod memory;
mod properties;
mod receipts;
mod stores;
mod support;
mod suspension;
