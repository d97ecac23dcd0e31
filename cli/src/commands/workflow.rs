//! What `algal repair` and `algal shepherd` share: a program that is built in, and a packet from a process.

use std::path::PathBuf;
use std::time::Duration;

use algal::process::{Process, parse_duration};
use algal::store::Database;
use algal::{Dialect, Host, Program};
use algal_contract::{Map, Value};

use super::init::write_project;
use crate::exit::Result;
use crate::host::{ExecutorFlags, HostFlags};
use crate::report::outline::{Block, Outline};
use crate::terminal::{self, Format, count};
use crate::{process, program};

type Files = [(&'static str, &'static str)];

#[derive(clap::Args)]
pub(super) struct Named {
    /// The name that it was started under
    pub(super) name: String,
    /// How to write the answer
    #[arg(long, default_value = "json")]
    pub(super) format: Format,
}

#[derive(clap::Args)]
pub(super) struct Page {
    /// The name that it was started under
    pub(super) name: String,
    /// Write the page here instead of printing it
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct ProgramFlag {
    /// Decide with this program, such as a changed `copy` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct Copy {
    /// Where to write it; made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// How to write the answer
    #[arg(long, default_value = "text")]
    format: Format,
}

impl ProgramFlag {
    pub(super) fn load(&self, host: &Host, built_in: &'static Files) -> Result<Program> {
        let Some(path) = self.program.as_deref() else {
            return host.compile(built_in[0].0, built_in.to_vec());
        };
        program::without_objections(Program::load(path, None, Dialect::Extended)?)
    }
}

impl Copy {
    pub(super) fn run(self, files: &Files) -> Result {
        write_project(
            &self.folder,
            files,
            "  algalc test\n  then give `start` this main.algal with --program",
            self.format,
        )
    }
}

pub(super) fn live(store: &Database) -> Result<Host> {
    Ok(HostFlags::default().live(&ExecutorFlags::default(), store)?.host)
}

pub(super) fn offline(store: &Database) -> Result<Host> {
    Ok(HostFlags::default().offline(store)?)
}

/// The process's status, but for one that is running now or was abandoned.
pub(super) fn status(process: &Process) -> &'static str {
    match process.status().as_str() {
        _ if process.is_running() => "running",
        _ if process.is_abandoned() => "abandoned",
        status => status,
    }
}

/// The program's packet, with where its process stands and `more`. With no packet, `action` is null.
pub(super) fn packet(process: &Process, result: Option<Value>, more: &Map) -> Map {
    let own = result.and_then(|result| result.as_map().cloned());
    let packet = own.unwrap_or_else(|| Map::new().with("action", Value::Null));
    let packet = packet.with("name", process.name()).with("status", status(process));
    let packet = packet.with("digest", process.head().digest);
    let packet = more.iter().fold(packet, |packet, (key, member)| packet.with(key.clone(), member));
    obstacle(process).into_iter().fold(packet, |packet, obstacle| packet.with("obstacle", obstacle))
}

/// Why it has failed, or must try a call again.
pub(super) fn obstacle(process: &Process) -> Option<String> {
    process::failure(process).or(process::reason_to_retry(process).map(String::from))
}

/// The outline reads the receipt again, so it is made only for text.
pub(super) fn print(
    format: Format,
    packet: Map,
    outline: impl FnOnce() -> algal::Result<Outline>,
) -> Result<()> {
    match format {
        Format::Json => terminal::print_json(&packet.into()),
        Format::Text => terminal::print_text(&outline()?.text()),
    }
}

/// A command to copy, for the store that the process is in.
pub(super) fn command(process: &Process, words: &[&str]) -> Block {
    Block::Command(process::in_store(process, &[&["algal"], words].concat()))
}

/// The page, which ends with the process's events and what replaying it has just shown.
pub(super) fn page(process: &Process, mut outline: Outline) -> Result<String> {
    let receipts = count(process.verify()?.receipts, "receipt");
    let events: String = process.events()?.iter().map(process::event_line).collect();
    let verified = format!(
        "Replayed {receipts}, up to `{}`. That shows that the verdict follows from the recorded facts, and not that they are true.",
        process.head().digest
    );
    let step_through = command(process, &["report", process.name(), "--out", "run.html"]);
    let blocks = vec![
        Block::Quote(events),
        Block::Line(verified),
        Block::Line("To step through the run:".into()),
        step_through,
    ];
    outline.sections.push(("History", blocks));
    Ok(outline.page())
}

/// A flag's length of time, in whole seconds.
pub(super) fn length(text: &str) -> std::result::Result<Duration, String> {
    let length = parse_duration(text).map_err(|error| error.message)?;
    if length.as_secs() == 0 { Err("it must be at least 1s".into()) } else { Ok(length) }
}
