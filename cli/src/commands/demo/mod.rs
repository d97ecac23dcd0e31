//! `algal demo`: a durable process that needs nothing but the binary.

mod coder;
mod crash;
mod folder;
mod page;
mod prove;
mod report;
mod review;
mod text;
mod workflow;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use algal::process::Decision;
use algal_contract::Digest;

use self::folder::Folder;
use self::report::Report;
use super::{example, parse_digest, process};
use crate::exit::{Exit, Result, usage};
use crate::host::ExecutorFlags;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// How to write the answer [default: text at a terminal, else json]
    #[arg(long, global = true)]
    format: Option<Format>,
    #[arg(from_global)]
    dir: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Draft a brief in a new folder, and wait for your decision
    #[command(after_help = example!("algal demo start review"))]
    Start {
        /// A folder that does not exist yet
        root: PathBuf,
        /// JSON to write the brief about, at most 8,192 bytes [default: a sample]
        #[arg(long, value_name = "FILE")]
        evidence: Option<PathBuf>,
        #[command(flatten)]
        executors: Box<ExecutorFlags>,
    },
    /// Verify the history, and write the reports and any missing outcome again
    #[command(after_help = example!("algal demo inspect review"))]
    Inspect {
        /// The folder that `start` made
        root: PathBuf,
    },
    /// Publish the proposal, as a file in the folder
    #[command(after_help = example!("algal demo approve review --proposal sha256:HEX --action publish-local-report"))]
    Approve(Decide),
    /// End the process without publishing
    #[command(after_help = example!("algal demo deny review --proposal sha256:HEX --action publish-local-report"))]
    Deny(Decide),
    /// Print evidence that verifies anywhere, and keep a copy in the folder
    #[command(after_help = example!("algal demo export review > evidence.json"))]
    Export {
        /// The folder that `start` made
        root: PathBuf,
    },
    /// Verify exported evidence, with no store
    #[command(after_help = example!("algal demo verify evidence.json"))]
    Verify {
        /// A file that `export` wrote
        file: PathBuf,
    },
    /// Check approval, denial, export and recovery after a real kill
    #[command(after_help = example!("algal demo prove proof"))]
    Prove {
        /// A folder that does not exist yet
        root: PathBuf,
    },
    /// The child that `prove` kills, and the one that recovers
    #[command(hide = true)]
    Crash(crash::Args),
    /// The agent of the repair that `prove` kills
    #[command(hide = true)]
    Coder(coder::Args),
}

#[derive(clap::Args)]
struct Decide {
    /// The folder that `start` made
    root: PathBuf,
    /// The digest of the proposal, as the report shows it
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    proposal: Digest,
    /// What is being decided: publish-local-report
    #[arg(long)]
    action: String,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        if self.dir.is_some() {
            return Err(usage("a demo keeps its store in its own folder; leave out --dir").into());
        }
        let default = if io::stdout().is_terminal() { Format::Text } else { Format::Json };
        let format = self.format.unwrap_or(default);
        match self.action {
            Action::Start { root, evidence, executors } => {
                let folder = review::start(&root, evidence.as_deref(), &executors)?;
                show(&folder, format).map_err(|failure| folder.keep_after(failure))
            }
            Action::Inspect { root } => show(&Folder::open(&root)?, format).map(|_| Exit::Success),
            Action::Approve(args) => args.run(Decision::Approve, format),
            Action::Deny(args) => args.run(Decision::Deny, format),
            Action::Export { root } => export(&Folder::open(&root)?, format),
            Action::Verify { file } => process::verify_file(&file, format),
            Action::Prove { root } => prove::run(&root, format),
            Action::Crash(args) => args.run(),
            Action::Coder(args) => args.run(),
        }
    }
}

impl Decide {
    fn run(self, decision: Decision, format: Format) -> Result {
        let folder = Folder::open(&self.root)?;
        review::decide(&folder, decision, self.proposal, &self.action)?;
        show(&folder, format)
    }
}

/// Verifies the process, brings the folder's files into line with it, and prints a report.
fn show(folder: &Folder, format: Format) -> Result {
    let report = Report::of(folder)?;
    review::save_outcome(&report)?;
    let json = report.to_value();
    folder.write_json(folder::REPORT, &json)?;
    folder.write(folder::PAGE, &page::render(&report))?;
    match format {
        Format::Json => terminal::print_json(&json)?,
        Format::Text => terminal::print_text(&text::render(&report))?,
    }
    Ok(Exit::answer(report.standing.is_sound()))
}

fn export(folder: &Folder, format: Format) -> Result {
    let document = folder.process(review::NAME)?.export()?;
    // With no final newline, the file's own SHA-256 is the evidence's digest.
    folder.write(folder::EVIDENCE, &document.canonical())?;
    match format {
        Format::Json => terminal::print_json_text(&document.canonical())?,
        Format::Text => {
            let verify = report::command(&["verify", &folder.file(folder::EVIDENCE)])?;
            terminal::print_text(&format!(
                "evidence {}, {} bytes\nTo verify it, here or on any other machine:\n  {}",
                document.digest(),
                document.size(),
                terminal::shown_command(&verify)
            ))?;
        }
    }
    Ok(Exit::Success)
}
