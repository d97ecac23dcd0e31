//! One module for each command: its flags, and a `run` that prints its answer.
//!
//! A struct of flags takes `//` comments: clap would show a doc comment in place of the command's description.

pub(crate) mod acp;
pub(crate) mod app;
pub(crate) mod batch;
pub(crate) mod bounds;
pub(crate) mod call;
pub(crate) mod chat;
pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod context;
pub(crate) mod demo;
pub(crate) mod dependencies;
pub(crate) mod diagnose;
pub(crate) mod diagram;
pub(crate) mod diff;
pub(crate) mod digest;
pub(crate) mod doctor;
pub(crate) mod envelope;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod findings;
pub(crate) mod fmt;
pub(crate) mod foundry;
pub(crate) mod import_mcp;
pub(crate) mod improve;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod lock;
pub(crate) mod lsp;
pub(crate) mod mailbox;
pub(crate) mod manifest;
pub(crate) mod manifests;
pub(crate) mod memory;
pub(crate) mod pack;
pub(crate) mod process;
pub(crate) mod repair;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod resume;
pub(crate) mod rule;
pub(crate) mod run;
pub(crate) mod runs;
pub(crate) mod serve;
pub(crate) mod shell;
pub(crate) mod shepherd;
pub(crate) mod slot;
pub(crate) mod slots;
pub(crate) mod store;
pub(crate) mod test;
pub(crate) mod tool_def;
pub(crate) mod types;
pub(crate) mod unattended;
pub(crate) mod unpack;
pub(crate) mod vendor;
pub(crate) mod verify;
pub(crate) mod version;
pub(crate) mod worker;
mod workflow;

use algal::store::{Shelf, Store};
use algal_contract::{Digest, Value, value};

use crate::exit::{Exit, Result};
use crate::terminal;

/// The end of a command's `--help`.
macro_rules! example {
    ($command:literal) => {
        concat!("Example:\n  ", $command)
    };
}
pub(crate) use example;

/// Takes the place of the global `--dir` in a command that refuses it, so that the help leaves it out.
pub(crate) fn refused_dir() -> clap::Arg {
    clap::Arg::new("dir")
        .long("dir")
        .value_parser(clap::value_parser!(std::path::PathBuf))
        .global(true)
        .hide(true)
}

/// Prints a command's whole answer.
fn succeed(answer: &Value) -> Result {
    terminal::print_json(answer)?;
    Ok(Exit::Success)
}

/// Prints `{ok}`, which is the exit status too.
fn verdict(is_ok: bool) -> Result {
    terminal::print_json(&value!({ "ok": is_ok }))?;
    Ok(Exit::answer(is_ok))
}

/// A digest that is given on the command line.
pub fn parse_digest(text: &str) -> std::result::Result<Digest, &'static str> {
    Digest::parse(text).ok_or("expected sha256: and 64 lower-case hex digits")
}

/// A row for each object on a shelf. A damaged one gets a row that says so, and hides none of the others.
fn listing(
    store: &dyn Store,
    shelf: Shelf,
    row: impl Fn(&dyn Store, Digest) -> algal_contract::Result<Option<Value>>,
) -> Result<Value> {
    let rows = store.list(shelf)?.into_iter().filter_map(|digest| {
        row(store, digest)
            .unwrap_or_else(|error| Some(value!({ "digest": digest, "error": error.to_value() })))
    });
    Ok(rows.collect())
}
