//! `algal process`.

mod create;
pub(crate) mod decide;
mod dispatch;
pub(crate) mod evidence;
mod prune;
mod show;
mod tail;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use algal::process::{Decision, Processes};
use algal::store::Database;
use algal_contract::Value;

pub(crate) use self::dispatch::Connection;
pub(crate) use self::evidence::{Export, print_verified, verify_file};
use super::example;
use crate::exit::{Result, usage};
use crate::host::HostFlags;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Create a process, and run it until it ends or waits
    #[command(after_help = example!("algal process start release-2-1 main.algal --arg version=2.1"))]
    Start(create::Start),
    /// Show each question that waits for a person
    #[command(after_help = example!("algal process pending"))]
    Pending(decide::Pending),
    /// Say yes to a waiting question, and continue
    #[command(after_help = example!("algal process approve release-2-1 --proposal sha256:HEX"))]
    Approve(decide::Decide),
    /// Say no to a waiting question, and continue
    #[command(after_help = example!("algal process deny release-2-1 --proposal sha256:HEX"))]
    Deny(decide::Decide),
    /// List the processes
    #[command(after_help = example!("algal process list --format text"))]
    List(show::List),
    /// Check a process's records, and say where it stands
    #[command(after_help = example!("algal process inspect release-2-1 --format text"))]
    Inspect(show::Named),
    /// Create a process without running it
    #[command(after_help = example!("algal process create watch main.algal --args args.json"))]
    Create(create::Create),
    /// Run a process until it ends or waits
    #[command(after_help = example!("algal process tick watch"))]
    Tick(dispatch::Target),
    /// Run each process that is new, that a message or a timer has woken, or that met an obstacle
    #[command(after_help = example!("algal process schedule --max-ticks 100"))]
    Schedule(dispatch::Schedule),
    /// Show the journal of the latest dispatch
    #[command(after_help = example!("algal process journal watch --format text"))]
    Journal(show::Named),
    /// Finish a dispatch that was killed
    #[command(after_help = example!("algal process recover watch --expected-intent sha256:HEX"))]
    Recover(dispatch::Recover),
    /// Record what became of an uncertain call, and continue
    #[command(after_help = example!("algal process settle watch --done '{\"ok\": true}' --note 'It is in the ledger'"))]
    Settle(decide::Settle),
    /// Follow what happens to one process, or to all
    #[command(after_help = example!("algal process tail watch --format text"))]
    Tail(tail::Args),
    /// Delete processes that have ended
    #[command(after_help = example!("algal process prune --older-than 90d --status complete --dry-run"))]
    Prune(prune::Args),
    /// Retire a process from the listings, and keep its evidence
    #[command(after_help = example!("algal process abandon watch"))]
    Abandon(show::Named),
    /// Replay every receipt of a process
    #[command(after_help = example!("algal process verify watch --format text"))]
    Verify(evidence::Check),
    /// Print evidence that verifies anywhere
    #[command(after_help = example!("algal process export watch > evidence.json"))]
    Export(evidence::Export),
    /// Verify exported evidence, with no store
    #[command(after_help = example!("algal process verify-evidence evidence.json"), arg = super::refused_dir())]
    VerifyEvidence {
        /// A file that `export` wrote
        file: PathBuf,
        #[command(flatten)]
        output: Output,
        #[arg(from_global)]
        dir: Option<PathBuf>,
    },
    /// Try a changed program on a process's latest receipt
    #[command(after_help = example!("algal process replay watch --with next.algal --format text"))]
    Replay(evidence::Replay),
}

#[derive(clap::Args)]
pub(crate) struct Output {
    /// How to write the answer [default: json; at a terminal, text for start, pending, approve, deny, settle, tail and worker]
    #[arg(long)]
    format: Option<Format>,
}

impl Output {
    /// The same, for a command that people type.
    pub(crate) fn for_people(&self) -> Output {
        Output { format: self.format.or(io::stdout().is_terminal().then_some(Format::Text)) }
    }

    fn is_text(&self) -> bool {
        self.format == Some(Format::Text)
    }

    /// `text` has been masked, and may have colour codes.
    pub(crate) fn print(
        &self,
        json: &Value,
        text: impl FnOnce() -> algal_contract::Result<String>,
    ) -> Result<()> {
        if self.is_text() { terminal::print_styled(&text()?) } else { terminal::print_json(json) }
    }
}

/// For a command that dispatches nothing, and takes no flags for a host.
fn stored(store: &Database) -> Result<Processes> {
    Ok(HostFlags::default().offline(store)?.processes())
}

/// Says that a listing is empty, and why if the folder may be the wrong one.
fn nothing(found: &str, store: &Database) -> String {
    if store.exists() != Ok(false) {
        return format!("{found}\n");
    }
    format!(
        "{found}: there is no store at {}\n",
        terminal::mask_line(&crate::process::folder_of(store).to_string_lossy())
    )
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        match self.action {
            Action::Start(args) => args.run(&store),
            Action::Pending(args) => args.run(&store),
            Action::Approve(args) => args.run(Decision::Approve, &store),
            Action::Deny(args) => args.run(Decision::Deny, &store),
            Action::List(args) => args.run(&store),
            Action::Inspect(args) => args.inspect(&store),
            Action::Create(args) => args.run(&store),
            Action::Tick(args) => args.tick(&store),
            Action::Schedule(args) => args.run(&store),
            Action::Journal(args) => args.journal(&store),
            Action::Recover(args) => args.run(&store),
            Action::Settle(args) => args.run(&store),
            Action::Tail(args) => args.run(&store),
            Action::Prune(args) => args.run(&store),
            Action::Abandon(args) => args.abandon(&store),
            Action::Verify(args) => args.run(&store),
            Action::Export(args) => args.run(&store),
            Action::VerifyEvidence { dir: Some(_), .. } => {
                Err(usage("evidence is verified without a store; leave out --dir").into())
            }
            Action::VerifyEvidence { file, output, dir: None } => {
                verify_file(&file, output.format.unwrap_or(Format::Json))
            }
            Action::Replay(args) => args.run(&store),
        }
    }
}
