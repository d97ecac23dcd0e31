//! `algalc`: the author's tool, which speaks to people unless asked for JSON.

use std::process::ExitCode;

use algal::options::DEFAULT_STORE;
use algal::store::Database;
use clap::{CommandFactory, Parser, Subcommand};

use super::help::{self, Job};
use super::misdirected;
use crate::commands::diagram::Form;
use crate::commands::{
    bounds, compile, diagram, example, findings, fmt, init, lsp, rule, shell, test, types, vendor,
};
use crate::exit::{Exit, Failure, Result, usage};
use crate::report::{self, Style};
use crate::terminal::Format;

/// Compile and check ALGAL programs
#[derive(Parser)]
#[command(
    name = "algalc",
    version,
    args_override_self = true,
    after_help = "\
Example:
  algalc init hello && algalc check hello

`algalc help COMMAND` has a command's flags. To run a program, see `algal --help`.

Exit status: 0 nothing to report, 1 findings, 2 the command could not run."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to write the report and any errors; github and sarif are for `check`, junit for `test`,
    /// mermaid, svg and html for `diagram` [default: text]
    #[arg(long, global = true, alias = "diagnostic-format", display_order = 100)]
    format: Option<AnyFormat>,
    /// The same as --format json
    #[arg(long, global = true, display_order = 101)]
    json: bool,
}

/// Where each job begins in the list below. A new command goes among those of its job.
const JOBS: [Job; 4] =
    [("Write a program", "init"), ("Understand it", "bounds"), ("Ship it", "compile"), ("Set up", "lsp")];

// Deferred, so that start-up builds the flags of the chosen command alone.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a small working project
    #[command(after_help = example!("algalc init hello\n  algalc init helpdesk --template support"))]
    Init(init::Args),
    /// Report errors and lints, and hold programs to their bounds
    #[command(after_help = example!("algalc check src --deny-warnings --max-agent-calls 8"))]
    Check(findings::Args),
    /// Run the tests in source files, offline
    #[command(after_help = example!("algalc test src --filter refund --coverage"))]
    Test(test::Args),
    /// Format source files
    #[command(after_help = example!("algalc fmt src --check"))]
    Fmt(fmt::AuthorArgs),

    /// Show what each program can cost, and where that comes from
    #[command(after_help = example!("algalc bounds main.algal --tree steps,work"))]
    Bounds(bounds::Args),
    /// Draw a program, or what a run of it did
    #[command(after_help = example!("algalc diagram main.algal --view source --format svg --out main.svg"))]
    Diagram(diagram::Drawing),
    /// Explain an error or lint, or list them all
    #[command(after_help = example!("algalc rule unknown-name"))]
    Rule(rule::Args),

    /// Compile source to a manifest
    #[command(after_help = example!("algalc compile main.algal --out main.algal.json --bundle-out app.bundle.json"))]
    Compile(compile::AuthorArgs),
    /// Write a typed client of a program, in Python or TypeScript
    #[command(after_help = example!("algalc types triage.algal --lang python --out triage_client.py"))]
    Types(types::Args),
    /// Copy the library programs in use into the project
    #[command(after_help = example!("algalc vendor src"))]
    Vendor(vendor::Args),

    /// Serve an editor over standard input and output
    #[command(after_help = example!("algalc lsp"))]
    Lsp(lsp::Args),
    /// Print a script that completes this command in a shell
    #[command(after_help = example!("algalc completions zsh > ~/.zfunc/_algalc"))]
    Completions(shell::Completions),
    /// Write the manual pages
    #[command(hide = true, after_help = example!("algalc man-pages man/man1"))]
    ManPages(shell::ManPages),
}

/// Runs `algalc` on this process's arguments.
pub fn algalc() -> ExitCode {
    let Cli { command, format, json } =
        match Cli::try_parse().map_err(|stop| help::by_job(stop, Cli::command, &JOBS)) {
            Ok(cli) => cli,
            Err(mistake) if mistake.use_stderr() => misdirected::redirect(mistake).exit(),
            Err(help) => return report::help(&help, Format::Text).into(),
        };
    let format = format.unwrap_or(if json { AnyFormat::Json } else { AnyFormat::Text });
    let (style, form) = format.meanings();
    let ended = match (command, style, form) {
        _ if json && style != Some(Style::Json) => Err(usage("--json goes with no other --format").into()),
        (Command::Diagram(args), _, Some(form)) => args.draw(form, Database::at(DEFAULT_STORE)),
        (Command::Diagram(_), ..) => {
            Err(usage("`diagram` writes the formats mermaid, svg, json and html").into())
        }
        (_, None, _) => Err(usage("only `diagram` writes the formats mermaid, svg and html").into()),
        (command, Some(style), _) => command.run(style),
    };
    let report = |failure| {
        report::failure(&failure, style.and_then(Style::format).unwrap_or(Format::Text));
        match failure {
            Failure::Source(findings) if findings.entry_was_found() => Exit::Negative,
            _ => Exit::CouldNotRun,
        }
    };
    ended.unwrap_or_else(report).into()
}

impl Command {
    fn run(self, style: Style) -> Result {
        let format = style.format().unwrap_or(Format::Text);
        match self {
            Command::Diagram(_) => unreachable!("it has formats of its own"),
            Command::Test(args) => args.run(style),
            _ if style == Style::Junit => Err(usage("only `test` writes the format junit").into()),
            Command::Check(args) => args.run(style),
            _ if style.format().is_none() => {
                Err(usage("only `check` writes the formats github and sarif").into())
            }
            Command::Fmt(args) => args.run(format),
            Command::Bounds(args) => args.run(format),
            Command::Types(args) => args.run(),
            Command::Init(args) => args.run(format),
            Command::Vendor(args) => args.run(format),
            Command::Rule(args) => args.run(format),
            Command::Lsp(args) => args.run(),
            Command::Completions(args) => args.run(Cli::command()),
            Command::ManPages(args) => args.run(Cli::command()),
            Command::Compile(args) => args.run(),
        }
    }
}

/// Every format of any command, since `--format` may stand before the command's name.
#[derive(Clone, Copy, clap::ValueEnum)]
enum AnyFormat {
    Text,
    Json,
    Github,
    Sarif,
    Junit,
    Mermaid,
    Svg,
    Html,
}

impl AnyFormat {
    /// What it means for a report, and for a diagram.
    fn meanings(self) -> (Option<Style>, Option<Form>) {
        match self {
            AnyFormat::Text => (Some(Style::Text), Some(Form::Mermaid)),
            AnyFormat::Json => (Some(Style::Json), Some(Form::Json)),
            AnyFormat::Github => (Some(Style::Github), None),
            AnyFormat::Sarif => (Some(Style::Sarif), None),
            AnyFormat::Junit => (Some(Style::Junit), None),
            AnyFormat::Mermaid => (None, Some(Form::Mermaid)),
            AnyFormat::Svg => (None, Some(Form::Svg)),
            AnyFormat::Html => (None, Some(Form::Html)),
        }
    }
}
