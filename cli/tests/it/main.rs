//! Tests that drive the real binaries, as a user does.

#[cfg(unix)]
mod acp;
#[cfg(unix)]
mod app;
mod arguments;
mod bad_input;
#[cfg(unix)]
mod chat;
mod check;
#[cfg(unix)]
mod commands;
mod compile;
mod data;
mod declared_tools;
#[cfg(unix)]
mod demo;
mod diagnose;
mod diagnostics;
mod diagram;
#[cfg(unix)]
mod docs;
mod drawn_agents;
mod drawn_forms;
mod drawn_runs;
mod examples;
mod extended_schemas;
mod flags;
mod fmt;
mod foundry;
mod host;
#[cfg(unix)]
mod images;
mod library;
#[cfg(unix)]
mod limits;
mod line_ends;
mod linking;
mod lock;
mod lsp;
#[cfg(unix)]
mod mcp;
mod memory;
mod pages;
#[cfg(unix)]
mod process;
mod projects;
mod providers;
mod receipts;
#[cfg(unix)]
mod replacing;
mod rule_files;
mod rules;
mod running;
#[cfg(unix)]
mod safety;
mod sandbox;
mod saved_files;
mod scripts;
#[cfg(unix)]
mod server;
mod shown_text;
mod snippets;
mod store;
mod testing;
mod tool_def;
#[cfg(unix)]
mod types;
mod unwritable;
mod usage;
mod waiting;
mod wire;
#[cfg(unix)]
mod workflows;
