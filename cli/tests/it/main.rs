//! Tests that drive the real binaries, as a user does.

mod arguments;
mod bad_input;
mod check;
mod compile;
mod diagnose;
mod diagnostics;
#[cfg(unix)]
mod docs;
mod examples;
mod host;
mod lock;
mod projects;
mod receipts;
mod rules;
mod sandbox;
mod store;
mod usage;
