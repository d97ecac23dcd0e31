//! The list of commands. Each has the flags and the JSON of its twin under `algal process`.

mod asking;
mod output;
mod running;

use algal::{Error, ErrorCode};
use algal_cli::kit::Result;
use clap::{Parser, Subcommand};

use self::output::Output;
use crate::client::Temporal;

/// As much as a command's main thread has, for a run or the compiler on any other.
const STACK_BYTES: usize = 8 << 20;

/// Run ALGAL programs as Temporal workflows
#[derive(Parser)]
#[command(
    name = "algal-temporal",
    version,
    after_help = "\
The connection follows TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS and Temporal's other settings.

Exit status: 0 success, 1 the answer is no, 2 the command could not run."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The task queue of the workers
    #[arg(long, global = true, value_name = "NAME", default_value = "algal", value_parser = queue, display_order = 100)]
    task_queue: String,
    /// Write the answer and any error as JSON, even at a terminal
    #[arg(long, global = true, display_order = 101)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Make the calls of any process, with a folder's models and tools
    Worker(running::Worker),
    /// Make a process, and wait until it ends or waits
    Start(running::Start),
    /// Show the questions that wait for a person
    Pending(asking::Pending),
    /// Approve what a process proposes, and wait until it ends or waits again
    Approve(asking::Decide),
    /// Deny it
    Deny(asking::Decide),
    /// Say what became of a call whose outcome is unknown
    Settle(asking::Settle),
    /// Send a message to a process
    Send(asking::Send),
    /// Show where a process stands
    Inspect(asking::Inspect),
    /// Print a process's evidence, for `algal process verify-evidence`
    Export(asking::Export),
    /// Run a program on each row of a file
    Batch(running::Batch),
}

/// What every command has.
struct Session {
    runtime: tokio::runtime::Runtime,
    queue: String,
    json: bool,
}

impl Session {
    fn connect(&self) -> algal::Result<Temporal> {
        self.runtime.block_on(Temporal::connect(self.queue.clone()))
    }
}

impl Cli {
    pub fn wants_json(&self) -> bool {
        self.json
    }

    pub fn run(self) -> Result {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime =
            builder.thread_stack_size(STACK_BYTES).max_blocking_threads(20_000).enable_all().build();
        let runtime = runtime.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?;
        let session = Session { runtime, queue: self.task_queue, json: self.json };
        let ended = match self.command {
            Command::Worker(flags) => flags.run(&session),
            Command::Start(flags) => flags.run(&session),
            Command::Pending(flags) => flags.run(&session),
            Command::Approve(flags) => flags.run(true, &session),
            Command::Deny(flags) => flags.run(false, &session),
            Command::Settle(flags) => flags.run(&session),
            Command::Send(flags) => flags.run(&session),
            Command::Inspect(flags) => flags.run(&session),
            Command::Export(flags) => flags.run(&session),
            Command::Batch(flags) => flags.run(&session),
        };
        session.runtime.shutdown_background();
        ended
    }
}

/// It is written into queries, and a `/` leads to the queue of an executor with a rate.
fn queue(text: &str) -> std::result::Result<String, &'static str> {
    let is_plain =
        !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    is_plain.then(|| text.into()).ok_or("expected letters, digits, `.`, `_` and `-`")
}
