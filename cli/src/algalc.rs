//! `algalc`: the author's tool, which speaks to people unless asked for JSON.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{compile, example, findings};
use crate::exit::{Exit, Failure};
use crate::report;
use crate::terminal::Format;

/// Compile and check ALGAL programs
#[derive(Parser)]
#[command(
    name = "algalc",
    version,
    args_override_self = true,
    after_help = "\
Example:
  algalc check main.algal

Exit status: 0 no errors, 1 the program has errors, 2 the command could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to write the report and any errors
    #[arg(long, global = true, alias = "diagnostic-format", default_value = "text", display_order = 100)]
    format: Format,
}

// Deferred, so that start-up builds the flags of the chosen command alone.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Report every error in a program
    #[command(after_help = example!("algalc check main.algal --strict"))]
    Check(findings::Args),
    /// Compile source to a manifest
    #[command(after_help = example!("algalc compile main.algal --out main.algal.json --bundle-out app.bundle.json"))]
    Compile(compile::Args),
}

/// Runs `algalc` on this process's arguments.
pub fn algalc() -> ExitCode {
    let Cli { command, format } = Cli::parse();
    let ended = match command {
        Command::Check(args) => args.run(format),
        Command::Compile(args) => args.run(),
    };
    let report = |failure| {
        report::failure(&failure, format);
        match failure {
            Failure::Source(findings) if findings.entry_was_found() => Exit::Negative,
            _ => Exit::CouldNotRun,
        }
    };
    ended.unwrap_or_else(report).into()
}
