//! Tests that drive the real binaries, as a user does.

mod arguments;
mod bad_input;
mod check;
mod compile;
mod declared_tools;
mod diagnose;
mod diagnostics;
mod diagram;
#[cfg(unix)]
mod docs;
mod examples;
mod fmt;
mod host;
mod library;
mod lock;
mod lsp;
mod pages;
mod projects;
mod receipts;
mod rules;
mod sandbox;
mod snippets;
mod store;
mod testing;
mod usage;
mod wire;
