//! The flags and the output of these commands, for their twins in `algal-temporal`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use algal::options::DEFAULT_STORE;
use algal::process::{Attributed, Settlement};
use algal::store::Database;
use algal::{Arguments, Host, LoadError, Map, Outcome, Program, Run, Value};
use algal_foundry::batch::Elsewhere;
use algal_project::Locator;

use crate::arguments::ArgumentFlags;
pub use crate::commands::parse_digest;
use crate::commands::process::{decide, evidence};
use crate::commands::{batch, unattended};
use crate::exit::{Exit, usage};
use crate::host::{EndpointFlags, ExecutorFlags, HostFlags, ModulesFlag};
pub use crate::notices::Notices;
use crate::program::ProgramArgs;
use crate::report::{self, diagnosis, receipt};
use crate::{binary, files, process, terminal};

pub type Result<T = bool> = std::result::Result<T, LoadError>;

/// Parses the command line, and turns an answer of yes or no, or an error, into the exit status. `wants_json` tells from
/// the flags whether an error is to be JSON even at a terminal.
pub fn main<C: clap::Parser>(wants_json: impl Fn(&C) -> bool, run: impl FnOnce(C) -> Result) -> ExitCode {
    let flags = match C::try_parse() {
        Ok(flags) => flags,
        Err(error) => return binary::report_usage(&error).into(),
    };
    let format = if wants_json(&flags) { terminal::Format::Json } else { binary::error_format() };
    let ended = run(flags).inspect_err(|failure| report::failure(failure, format));
    ended.map_or(Exit::CouldNotRun, Exit::answer).into()
}

// A program and its arguments.
#[derive(clap::Args)]
pub struct Launch {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    modules: ModulesFlag,
}

impl Launch {
    /// `complete` may give parameters that the flags leave out.
    pub fn read(self, complete: impl FnOnce(&Program, &mut Arguments)) -> Result<(Host, Program, Arguments)> {
        let (program, store) = (self.program.load_for_running()?, Database::in_memory());
        let mut arguments = self.arguments.read_some(&program, &store)?;
        complete(&program, &mut arguments);
        Ok((HostFlags::from(self.modules).offline(&store)?, program, arguments))
    }
}

#[derive(clap::Args)]
pub struct BatchFlags {
    #[command(flatten)]
    rows: batch::Rows,
    #[command(flatten)]
    modules: ModulesFlag,
    /// The store that notes each row, and keeps its receipt
    #[arg(long, value_name = "PATH", default_value = DEFAULT_STORE)]
    dir: PathBuf,
}

impl BatchFlags {
    /// The same, with its summary as JSON.
    #[must_use]
    pub fn in_json(mut self) -> BatchFlags {
        self.rows.format = terminal::Format::Json;
        self
    }

    /// Has up to `jobs` rows under way at once, where `elsewhere` runs them.
    pub fn run<E: Elsewhere>(
        self,
        jobs: usize,
        elsewhere: impl FnOnce(&Host, &Program) -> algal::Result<E>,
    ) -> Result {
        let (program, store) = (self.rows.program.load_for_running()?, Database::at(self.dir));
        let (host, mut crew, gauge) =
            HostFlags::from(self.modules).crewed(&ExecutorFlags::default(), &store, "row")?;
        crew.jobs = jobs;
        let elsewhere = elsewhere(&host, &program)?;
        Ok(matches!(self.rows.run(&program, (host, crew, gauge), Some(&elsewhere))?, Exit::Success))
    }
}

// Who answers model requests, where `algal.toml` does not say.
#[derive(clap::Args)]
pub struct Models {
    #[command(flatten)]
    endpoint: EndpointFlags,
    /// A shell command that reads a request and prints the answer
    #[arg(long, help_heading = "Models", value_name = "SHELL", conflicts_with = "model")]
    executor_cmd: Option<String>,
    /// Print what is sent, without secrets
    #[arg(long, help_heading = "Models")]
    show_requests: bool,
}

impl Models {
    /// A host for the working folder, and the names of its chat endpoints.
    pub fn host(self) -> Result<(Host, Vec<String>)> {
        let (shows_requests, has_own) = (self.show_requests, self.endpoint.options()?.model.is_some());
        let executors = ExecutorFlags::of(self.endpoint, self.executor_cmd, shows_requests);
        let host = HostFlags::storeless(&executors, move |event| unattended::hear(event, shows_requests))?;
        let config = Locator::new(None).nearest_config(Path::new(""))?;
        if config.is_none() {
            terminal::warn(
                "there is no algal.toml here, so this worker has no tools, and only the models of its flags",
            );
        }
        let configured =
            config.iter().flat_map(|it| &it.options().executors).filter(|(_, it)| it.model.is_some());
        Ok((
            host,
            configured.map(|(name, _)| name.clone()).chain(has_own.then(|| "default".into())).collect(),
        ))
    }
}

#[derive(clap::Args)]
pub struct Signer {
    #[command(flatten)]
    author: decide::Author,
}

impl Signer {
    pub fn sign<T>(self, what: T) -> Attributed<T> {
        self.author.sign(what)
    }
}

#[derive(clap::Args)]
pub struct Fate {
    #[command(flatten)]
    outcome: decide::Outcome,
}

impl Fate {
    pub fn read(&self) -> algal::Result<Settlement> {
        self.outcome.read()
    }
}

/// A JSON file, or standard input for `-`.
pub fn read_message(path: &Path) -> algal::Result<Value> {
    files::read_exact(path, files::SMALL, Ok)
}

pub fn mistake(text: impl std::fmt::Display) -> algal::Error {
    usage(text)
}

pub fn note(text: &str) {
    terminal::note(terminal::mask_line(text));
}

pub fn print_json(value: &Value) -> Result<()> {
    terminal::print_json(value)
}

/// Nothing in it can command a terminal.
pub fn print_text(text: &str) -> Result<()> {
    terminal::print_text(text)
}

/// Someone's text, kept to one line.
pub fn line(text: &str) -> String {
    terminal::mask_line(text)
}

/// A value that is put up for approval, set off from the lines around it.
pub fn quoted(value: &Value) -> String {
    terminal::quoted(&receipt::readable(value))
}

/// The line for a decision, an expiry or a settlement.
pub fn act(event: &Value) -> String {
    process::settlement_line(event)
}

/// A process's snapshot, with what `process start` adds once it is complete.
pub fn with_outputs(snapshot: &Map, run: &Run) -> Map {
    process::with_outputs(snapshot, run)
}

/// Prints `top`, and below it a run's result or why it has none.
pub fn print_ending(top: &str, run: &Run) -> Result<()> {
    match receipt::result(run).filter(|_| run.outcome() == Outcome::Complete) {
        Some(result) => terminal::print_value(&format!("{top}\n{result}")),
        None => {
            let why = diagnosis::explain(run.program(), run.receipt());
            terminal::print_styled(&format!(
                "{top}\n{}",
                why.unwrap_or_else(|| receipt::summary(run.receipt()) + "\n")
            ))
        }
    }
}

pub fn hand_over_evidence(document: &Value, out: Option<&Path>, is_text: bool) -> Result {
    evidence::hand_over(document, out, is_text, &[]).map(|_| true)
}
