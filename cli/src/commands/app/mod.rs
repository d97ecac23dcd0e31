//! `algal app`.

mod change;
mod init;
mod look;
pub(super) mod page;
mod propose;
mod text;
mod why;

use std::path::{Path, PathBuf};

use algal::Digest;
use algal::options::DEFAULT_STORE;
use algal::store::Database;
use algal_application::{Application, Operation};

use super::{example, parse_digest};
use crate::exit::{Result, usage};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::terminal::Format;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a small application that runs offline
    #[command(after_help = example!("algal app init tasks"))]
    Init(init::Args),
    /// Make the folder the first revision. Its store is FOLDER/.algal, unless --dir names another
    #[command(after_help = example!("algal app start tasks"))]
    Start(change::Start),
    /// Show the head, what applies, and what work is under way
    #[command(after_help = example!("algal app status tasks"))]
    Status(look::Status),
    /// Make one change: notice that a scope has moved, or run one intent and publish its result
    #[command(after_help = example!("algal app step tasks"))]
    Step(change::Step),
    /// Step until nothing is left to do
    #[command(after_help = example!("algal app run tasks"))]
    Run(change::Run),
    /// Run probes now, offer a hypothesis, or withdraw an observation
    #[command(after_help = example!("algal app observe tasks count"))]
    Observe(change::Observe),
    /// Show the proofs of a goal or a procedure down to their sources, or what is missing
    #[command(after_help = example!("algal app why tasks finish"))]
    Why(look::Why),
    /// List the changes, the oldest first
    #[command(after_help = example!("algal app history tasks"))]
    History(look::History),
    /// Evaluate the folder as it is now, or a rewrite, against the active revision
    #[command(after_help = example!("algal app propose tasks"))]
    Propose(propose::Args),
    /// Replay the last evaluation, and make a revision that it accepted the active one
    #[command(after_help = example!("algal app activate tasks"))]
    Activate(change::Activate),
    /// Make the revision before the active one again, for future work
    #[command(after_help = example!("algal app rollback tasks"))]
    Rollback(change::Rollback),
    /// Write a page of one state: what applies and why, what is missing, the work, the costs and a timeline
    #[command(after_help = example!("algal app report tasks --out tasks.html"))]
    Report(page::Args),
    /// Write the whole history as one file
    #[command(after_help = example!("algal app export tasks --out history.json"))]
    Export(look::Export),
    /// Make every state of an export, or of a folder's store, again and compare
    #[command(after_help = example!("algal app verify history.json"))]
    Verify(look::Verify),
}

// What every command takes.
#[derive(clap::Args)]
struct Target {
    /// The folder that has application.toml
    folder: PathBuf,
    /// How to write the answer
    #[arg(long, default_value = "text")]
    format: Format,
}

// What every change takes.
#[derive(clap::Args)]
#[command(mut_arg("responses", |it| it.hide(true)), mut_arg("responses_from", |it| it.hide(true)))]
struct ChangeFlags {
    #[command(flatten)]
    target: Target,
    /// Refuse the change unless this is the head [default: whichever is]
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    expect_head: Option<Digest>,
    /// The operation key: the same change under it again gives the first result [default: a new one]
    #[arg(long, value_name = "KEY")]
    key: Option<String>,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, dir: Option<PathBuf>) -> Result {
        let dir = dir.as_deref();
        match self.command {
            Command::Init(args) => args.run(),
            Command::Start(args) => args.run(dir),
            Command::Status(args) => args.run(dir),
            Command::Step(args) => args.run(dir),
            Command::Run(args) => args.run(dir),
            Command::Observe(args) => args.run(dir),
            Command::Why(args) => args.run(dir),
            Command::History(args) => args.run(dir),
            Command::Propose(args) => args.run(dir),
            Command::Activate(args) => args.run(dir),
            Command::Rollback(args) => args.run(dir),
            Command::Report(args) => args.run(dir),
            Command::Export(args) => args.run(dir),
            Command::Verify(args) => args.run(dir),
        }
    }
}

impl ChangeFlags {
    fn live(&self, dir: Option<&Path>) -> Result<(Application, Live)> {
        self.check_is_real()?;
        let live = self.host.live(&self.executors, &store(&self.target.folder, dir))?;
        Ok((Application::at(&self.target.folder, &live.host, live.options.clone())?, live))
    }

    /// A scripted answer would stay in the memory as an observation, or as a write that was never made.
    fn check_is_real(&self) -> algal::Result<()> {
        match self.executors.has_script() {
            true => Err(usage(
                "an application keeps all that it is told, and so takes no scripted answers; name a stand-in in algal.toml",
            )),
            false => Ok(()),
        }
    }

    fn operation(&self) -> algal::Result<Operation> {
        Operation::new(self.key.clone(), self.expect_head)
    }
}

/// For a command that runs nothing.
fn offline(folder: &Path, dir: Option<&Path>) -> algal::Result<Application> {
    Application::at(folder, &HostFlags::default().offline(&store(folder, dir))?, Default::default())
}

/// An application keeps its store beside its files, wherever the command is given.
fn store(folder: &Path, dir: Option<&Path>) -> Database {
    Database::at(dir.map_or_else(|| folder.join(DEFAULT_STORE), PathBuf::from))
}
