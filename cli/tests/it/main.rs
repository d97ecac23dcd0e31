//! Tests that drive the real binaries, as a user does.

mod arguments;
mod bad_input;
mod compile;
mod diagnostics;
#[cfg(unix)]
mod docs;
mod examples;
mod host;
mod receipts;
mod sandbox;
mod store;
mod usage;
