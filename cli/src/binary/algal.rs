//! `algal`: runs programs, and speaks JSON as the reference implementation does.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use algal::options::DEFAULT_STORE;
use algal::store::Database;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{CommandFactory, Parser, Subcommand};

use super::help::{self, Job};
use super::misdirected;
use crate::commands::{self, *};
use crate::exit::{Exit, Failure, Result, usage};
use crate::report;
use crate::terminal::{self, Format};

/// Run ALGAL programs and verify their receipts
#[derive(Parser)]
#[command(
    name = "algal",
    args_override_self = true,
    after_help = "\
Example:
  algal run main.algal --arg message=Hello --responses responses.json --format text

`algal help COMMAND` has a command's flags. To start, check or test a project, see `algalc --help`.

Exit status: 0 success, 1 the answer is no, 2 the command could not run."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The store's folder [default: .algal]
    #[arg(long, global = true, value_name = "PATH", display_order = 100)]
    dir: Option<PathBuf>,
    /// How to write errors in source [default: text at a terminal, else json]
    #[arg(long, global = true, value_name = "FORMAT", display_order = 101)]
    diagnostic_format: Option<Format>,
    /// Write the answer and any error as JSON, even at a terminal
    #[arg(long, global = true, display_order = 102)]
    json: bool,
}

/// Where each job begins in the list below. A new command goes among those of its job.
const JOBS: [Job; 10] = [
    ("Run a program", "run"),
    ("Run over data, measure and improve", "batch"),
    ("Wait for people, timers and messages", "process"),
    ("Connect to other software", "serve"),
    ("Look into a run", "verify"),
    ("Look into a program", "check"),
    ("Build and ship a program", "fmt"),
    ("Applications, memory and ready-made workflows", "app"),
    ("Use the store", "store"),
    ("Set up", "doctor"),
];

// Deferred, so that start-up builds the flags of the chosen command alone.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run a program and print its receipt
    #[command(after_help = example!("algal run main.algal --arg message=Hello --responses responses.json --format text"))]
    Run(run::Args),
    /// Talk with a program that has a parameter `history`, a line at a time
    #[command(after_help = example!("algal chat main.algal --model ollama/llama3.2"))]
    Chat(chat::Args),
    /// Run a program, store its receipt and print its outputs
    #[command(after_help = example!("algal call app.bundle.json --interface --args inputs.json --responses responses.json"))]
    Call(call::Args),
    /// Continue a suspended run from its receipt
    #[command(after_help = example!("algal resume receipt.json main.algal --responses responses.json"))]
    Resume(resume::Args),

    /// Run a program on each row of a file
    #[command(after_help = example!("algal batch main.algal --rows tickets.csv --out results.csv --jobs 16"))]
    Batch(batch::Args),
    /// Score programs or models on cases, and compare them
    #[command(after_help = example!("algal eval old.algal new.algal --cases cases.jsonl --html report.html"))]
    Eval(eval::Args),
    /// Search for a program that scores higher on cases
    #[command(after_help = example!("algal improve main.algal --cases cases.jsonl --max-calls 500"))]
    Improve(improve::Args),
    /// Rank candidate programs on cases, and try the winner on those held back
    #[command(after_help = example!("algal foundry foundry.json --responses answers.json --out report.json"))]
    Foundry(foundry::Args),

    /// Start, approve and recover runs that last
    #[command(after_help = example!("algal process start release-2-1 main.algal --arg version=2.1\n  algal process pending"))]
    Process(process::Args),
    /// Serve a store until stopped: mail, timers, retries and safe recoveries
    #[command(after_help = example!("algal worker --concurrency 8"))]
    Worker(worker::Args),
    /// Make and use the queues that processes wait on
    #[command(after_help = example!("algal mailbox create alerts"))]
    Mailbox(mailbox::Args),
    /// Try an approval and a recovery, with nothing to set up
    #[command(after_help = example!("algal demo start review\n  algal demo prove proof"), arg = refused_dir())]
    Demo(demo::Args),

    /// Serve a project's programs over HTTP, with the workbench and a worker
    #[command(after_help = example!("algal serve . --listen 127.0.0.1:7070"))]
    Serve(serve::Args),
    /// Offer a project's programs as MCP tools, on standard input and output
    #[command(after_help = example!("algal mcp ."))]
    Mcp(serve::Project),
    /// Serve a program to an editor, over the Agent Client Protocol
    #[command(after_help = example!("algal acp main.algal --model ollama/llama3.2"))]
    Acp(acp::Args),
    /// Describe a program as a tool that a model can call
    #[command(after_help = example!("algal tool-def main.algal --format anthropic"))]
    ToolDef(tool_def::Args),
    /// Write declarations for the tools of an MCP server
    #[command(after_help = example!("algal import-mcp files read_text_file write_file > main.algal"))]
    ImportMcp(import_mcp::Args),

    /// Replay a receipt, or a folder of them, offline and compare
    #[command(after_help = example!("algal verify receipt.json main.algal --format text\n  algal verify receipts/ main.algal"))]
    Verify(verify::Args),
    /// Explain how a run ended, in its source
    #[command(after_help = example!("algal diagnose receipt.json --source main.algal --format text"))]
    Diagnose(diagnose::Args),
    /// Write a page that steps through a run
    #[command(after_help = example!("algal report receipt.json --source main.algal --out run.html"))]
    Report(commands::report::Args),
    /// Summarise a receipt
    #[command(after_help = example!("algal inspect receipt.json --format text"))]
    Inspect(inspect::Args),
    /// Compare two receipts
    #[command(after_help = example!("algal diff before.json after.json --source main.algal --format text"))]
    Diff(diff::Args),
    /// Try a changed program on a recorded run's answers
    #[command(after_help = example!("algal replay receipt.json --with main.algal --format text"))]
    Replay(replay::Args),

    /// Admit a program without running it
    #[command(after_help = example!("algal check main.algal --strict"))]
    Check(check::Args),
    /// Draw a program, or what a run of it did
    #[command(after_help = example!("algal diagram main.algal --view source --format svg --out main.svg"))]
    Diagram(diagram::Args),
    /// Show the ports of every cell, and the edges
    #[command(after_help = example!("algal explain main.algal"))]
    Explain(explain::Args),
    /// List a project's files, modules and call sites
    #[command(after_help = example!("algal dependencies main.algal --estimate --format text"))]
    Dependencies(dependencies::Args),
    /// Bound what a program can spend and touch
    #[command(after_help = example!("algal envelope main.algal --capability mailbox-send --format text"))]
    Envelope(envelope::Args),
    /// Print a program's digest
    #[command(after_help = example!("algal digest main.algal"))]
    Digest(digest::Args),

    /// Format source
    #[command(after_help = example!("algal fmt src --check"))]
    Fmt(fmt::Args),
    /// Compile source to a manifest
    #[command(after_help = example!("algal compile main.algal --out main.algal.json --bundle-out app.bundle.json"))]
    Compile(compile::Args),
    /// Pin what a project compiles to, or verify that it still does
    #[command(after_help = example!("algal lock main.algal --out main.lock.json\n  algal lock main.algal --verify main.lock.json"))]
    Lock(lock::Args),
    /// Bundle a program with everything that it calls
    #[command(after_help = example!("algal pack main.algal > app.bundle.json"))]
    Pack(pack::Args),
    /// Install a bundle in the store
    #[command(after_help = example!("algal unpack app.bundle.json"))]
    Unpack(unpack::Args),

    /// Run an application: programs that observe, act on what is proven, and are revised on evidence
    #[command(after_help = example!("algal app init tasks\n  algal app start tasks\n  algal app run tasks"))]
    App(app::Args),
    /// Keep sourced facts, query them with Datalog, and check or explain the proofs
    #[command(after_help = example!("algal memory import depends.csv changed.csv --out facts.json\n  algal memory query facts.json impact.dl"))]
    Memory(memory::Args),
    /// Fit a list of messages into a size, with nothing lost
    #[command(after_help = example!("algal context compact context.json --max-bytes 4096"))]
    Context(context::Args),
    /// Have a coding agent write a patch, and check it in a fresh checkout
    #[command(after_help = example!("algal repair start fix-7 --repo . --task 'Fix the rounding' --agent 'my-agent --yes' --check 'make test'\n  algal repair patch fix-7 | git apply"))]
    Repair(repair::Args),
    /// Watch a pull request until it is ready or needs someone, with no model
    #[command(after_help = example!("algal shepherd start pr-7 --repo OWNER/REPO --pr 7\n  algal shepherd watch pr-7"))]
    Shepherd(shepherd::Args),

    /// Put or get a JSON value or an image by its digest; check, shrink or back up the store
    #[command(after_help = example!("algal store put value.json"))]
    Store(store::Args),
    /// List the receipts in the store
    #[command(after_help = example!("algal runs"))]
    Runs,
    /// List the manifests in the store
    #[command(after_help = example!("algal manifests"))]
    Manifests,
    /// Print a stored manifest
    #[command(after_help = example!("algal manifest sha256:HEX"))]
    Manifest(manifest::Args),
    /// List the slots in the store
    #[command(after_help = example!("algal slots"))]
    Slots,
    /// Read or write a named slot
    #[command(after_help = example!("algal slot set counter value.json"))]
    Slot(slot::Args),

    /// Describe this runtime, and check its executors
    #[command(after_help = example!("algal doctor --probe --format text"))]
    Doctor(doctor::Args),
    /// Print a script that completes this command in a shell
    #[command(after_help = example!("algal completions zsh > ~/.zfunc/_algal"))]
    Completions(shell::Completions),
    /// Print the version
    #[command(long_flag = "version", after_help = example!("algal version"))]
    Version,
    /// Write the manual pages
    #[command(hide = true, after_help = example!("algal man-pages man/man1"))]
    ManPages(shell::ManPages),
}

impl Command {
    fn run(self, dir: Option<PathBuf>) -> Result {
        let store = Database::at(dir.as_deref().unwrap_or(DEFAULT_STORE.as_ref()));
        match self {
            Command::Completions(args) => args.run(Cli::command()),
            Command::ManPages(args) => args.run(Cli::command()),
            Command::Compile(args) => args.run(),
            Command::Fmt(args) => args.run(),
            Command::Check(args) => args.run(store),
            Command::Digest(args) => args.run(),
            Command::Explain(args) => args.run(store),
            Command::Dependencies(args) => args.run(store),
            Command::Envelope(args) => args.run(store),
            Command::Lock(args) => args.run(),
            Command::Run(args) => args.run(store),
            Command::Call(args) => args.run(store),
            Command::Chat(args) => args.run(store),
            Command::Acp(args) => args.run(store),
            Command::Serve(args) => args.run(dir),
            Command::Mcp(project) => project.serve_mcp(dir),
            Command::Batch(args) => args.run(store),
            Command::Eval(args) => args.run(store),
            Command::Improve(args) => args.run(store),
            Command::Foundry(args) => args.run(store),
            Command::App(args) => args.run(dir),
            Command::Repair(args) => args.run(store),
            Command::Shepherd(args) => args.run(store),
            Command::Resume(args) => args.run(store),
            Command::Verify(args) => args.run(store),
            Command::Replay(args) => args.run(store),
            Command::Diagnose(args) => args.run(store),
            Command::Diagram(args) => args.run(store),
            Command::Report(args) => args.run(store),
            Command::Diff(args) => args.run(store),
            Command::Inspect(args) => args.run(store),
            Command::Process(args) => args.run(store),
            Command::Worker(args) => args.run(store),
            Command::Mailbox(args) => args.run(store),
            Command::Memory(args) => args.run(store),
            Command::Context(args) => args.run(store),
            Command::Demo(args) => args.run(),
            Command::Pack(args) => args.run(store),
            Command::Unpack(args) => args.run(store),
            Command::ToolDef(args) => args.run(store),
            Command::ImportMcp(args) => args.run(),
            Command::Store(args) => args.run(store),
            Command::Slot(args) => args.run(store),
            Command::Slots => slots::run(store),
            Command::Runs => runs::run(store),
            Command::Manifests => manifests::run(store),
            Command::Manifest(args) => args.run(store),
            Command::Doctor(args) => args.run(),
            Command::Version => version::run(),
        }
    }
}

/// Runs `algal` on this process's arguments.
pub fn algal() -> ExitCode {
    let cli = match Cli::try_parse()
        .and_then(|cli| if cli.json { Cli::try_parse_from(asking_for_json()?) } else { Ok(cli) })
    {
        Ok(cli) => cli,
        Err(error) => {
            return report_usage(&misdirected::redirect(help::by_job(error, Cli::command, &JOBS))).into();
        }
    };
    crate::host::traces::start();
    let ended = cli.command.run(cli.dir);
    crate::host::traces::finish();
    let format = if cli.json { Format::Json } else { error_format() };
    ended.unwrap_or_else(|failure| report_failure(&failure, format, cli.diagnostic_format)).into()
}

/// This process's arguments, with `--format json` if the command has that choice.
fn asking_for_json() -> std::result::Result<Vec<OsString>, clap::Error> {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    let mut root = Cli::command();
    let matches = root.try_get_matches_from_mut(&arguments)?;
    let refuse = |mistake| Err(clap::Error::raw(ErrorKind::ArgumentConflict, format!("{mistake}\n")));
    if let Some(name @ ("report" | "completions" | "man-pages")) = matches.subcommand_name() {
        return refuse(format!("`{name}` writes no JSON"));
    }
    if let Some((group @ ("repair" | "shepherd"), inner)) = matches.subcommand()
        && let Some(name @ ("report" | "patch")) = inner.subcommand_name()
    {
        return refuse(format!("`{group} {name}` writes no JSON"));
    }
    if matches.subcommand_matches("fmt").is_some_and(|fmt| !fmt.get_flag("check") && !fmt.get_flag("write")) {
        return refuse("`fmt` writes JSON only with --check or --write".into());
    }
    let (mut command, mut matches) = (&root, &matches);
    while let Some((name, inner)) = matches.subcommand() {
        (command, matches) = (command.find_subcommand(name).unwrap_or(command), inner);
    }
    let format = command.get_arguments().find(|flag| flag.get_id() == "format");
    if format.is_some_and(|flag| flag.get_possible_values().iter().any(|value| value.get_name() == "json")) {
        let is_given = matches.value_source("format") == Some(ValueSource::CommandLine);
        if is_given && matches.get_raw("format").into_iter().flatten().any(|value| value != "json") {
            return refuse("--json goes with no other --format".into());
        }
        let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
        arguments.insert(end, "--format=json".into());
    }
    Ok(arguments)
}

/// Scripts read the last line of standard error as JSON; someone at a terminal is better served by text.
pub(crate) fn error_format() -> Format {
    if io::stderr().is_terminal() { Format::Text } else { Format::Json }
}

fn report_failure(failure: &Failure, format: Format, diagnostic_format: Option<Format>) -> Exit {
    let chosen = diagnostic_format.filter(|_| matches!(failure, Failure::Source(_)));
    report::failure(failure, chosen.unwrap_or(format));
    Exit::CouldNotRun
}

pub(crate) fn report_usage(error: &clap::Error) -> Exit {
    if !error.use_stderr() {
        return report::help(error, error_format());
    }
    let explanation = error.render().to_string();
    terminal::note(&explanation);
    if error_format() == Format::Json {
        let mistake = match error.kind() {
            ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => "a command is required".to_owned(),
            _ => {
                let paragraph = explanation.lines().take_while(|line| !line.is_empty());
                paragraph.map(|line| line.trim_start_matches("error:").trim()).collect::<Vec<_>>().join(" ")
            }
        };
        report::failure(&usage(mistake).into(), Format::Json);
    }
    Exit::CouldNotRun
}
