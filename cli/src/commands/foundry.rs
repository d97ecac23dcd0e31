//! `algal foundry`.

use std::path::{Path, PathBuf};

use algal::store::{Database, DirectoryTransport};
use algal::value;
use algal_foundry::reference::{Config, Foundry, Kind, Saved};

use super::{example, succeed};
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags};
use crate::program::{ProgramArgs, RootFlag};
use crate::{files, terminal};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Have a generator propose candidates, and select among them, for some generations
    #[command(after_help = example!("algal foundry search search.json --out search-report.json"))]
    Search(Box<SelectionArgs>),
    /// Replay every run of a report, and work out every figure again
    #[command(after_help = example!("algal foundry verify report.json"))]
    Verify(VerifyArgs),
    /// Replay every run of a search's report, and work out every figure again
    #[command(after_help = example!("algal foundry search-verify search-report.json"))]
    SearchVerify(VerifyArgs),
    /// Summarise a report, without checking it
    #[command(after_help = example!("algal foundry inspect report.json"))]
    Inspect(ReportArg),
    /// Summarise a search's report, without checking it
    #[command(after_help = example!("algal foundry search-inspect search-report.json"))]
    SearchInspect(ReportArg),
    /// Verify a report, and bundle its winner
    #[command(after_help = example!("algal foundry pack report.json --out bundles"))]
    Pack(PackArgs),
    /// Verify a search's report, and bundle its winner
    #[command(after_help = example!("algal foundry search-pack search-report.json --out bundles"))]
    SearchPack(PackArgs),
}

#[derive(clap::Args)]
struct SelectionArgs {
    /// A JSON file that names the candidates, the generator and the cases
    #[arg(required = true)]
    config: Option<PathBuf>,
    /// Also save the report here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(clap::Args)]
struct ReportArg {
    /// What --out wrote
    report: PathBuf,
}

#[derive(clap::Args)]
struct VerifyArgs {
    #[command(flatten)]
    report: ReportArg,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(clap::Args)]
struct PackArgs {
    #[command(flatten)]
    verify: VerifyArgs,
    /// Write HEX.bundle.json in this folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        match self.action {
            None => self.selection.run(Kind::Foundry, &store),
            Some(Action::Search(args)) => args.run(Kind::Search, &store),
            Some(Action::Verify(args)) => args.run(Kind::Foundry, &store),
            Some(Action::SearchVerify(args)) => args.run(Kind::Search, &store),
            Some(Action::Inspect(args)) => succeed(&args.read(Kind::Foundry)?.summary()),
            Some(Action::SearchInspect(args)) => succeed(&args.read(Kind::Search)?.summary()),
            Some(Action::Pack(args)) => args.run(Kind::Foundry, &store),
            Some(Action::SearchPack(args)) => args.run(Kind::Search, &store),
        }
    }
}

impl SelectionArgs {
    fn run(&self, kind: Kind, store: &Database) -> Result {
        let load = |path: &Path| {
            let program = ProgramArgs { program: path.into(), root: self.root.clone() };
            if self.executors.is_rehearsal() {
                program.load_for_rehearsal()
            } else {
                program.load_for_running()
            }
        };
        let config = Config::read(&self.config.clone().unwrap_or_default(), kind, load)?;
        let (host, mut crew, gauge) = self.host.crewed(&self.executors, store, "run")?;
        // The format promises an order, on which an executor that keeps state may depend.
        crew.jobs = self.executors.jobs.unwrap_or(1).into();
        let inputs = Vec::from_iter(config.files().into_iter().chain(host.input_files()));
        files::targets(self.out.as_deref(), &inputs)?;

        let warn = |text: &str| gauge.note(&format!("warning: {text}"));
        let report = Foundry { host: &host, config: &config, warn: &warn }.run(&crew);
        drop(gauge);
        if crew.spent().money.is_some() {
            terminal::note(format_args!("spent now: {}", crew.spent()));
        }
        let report = report?;
        algal_foundry::check_size(&report)?;
        files::write_all(self.out.as_deref().map(|path| (path, report.canonical())).as_slice(), &inputs)?;
        succeed(&report)
    }
}

impl ReportArg {
    fn read(&self, kind: Kind) -> Result<Saved> {
        Ok(Saved::read(&self.report, kind)?)
    }
}

impl VerifyArgs {
    fn run(&self, kind: Kind, store: &Database) -> Result {
        let checked = self.report.read(kind)?.verify(&self.host.offline(store)?)?;
        terminal::print_json(&algal::report::document(&checked))?;
        Ok(Exit::answer(checked.ok))
    }
}

impl PackArgs {
    fn run(&self, kind: Kind, store: &Database) -> Result {
        let VerifyArgs { report, host } = &self.verify;
        let saved = report.read(kind)?;
        let bundle = saved.winner(&host.offline(store)?)?;
        let root = bundle.root().digest();
        let path = DirectoryTransport::new(&self.out).path(root);
        std::fs::create_dir_all(&self.out).map_err(files::unwritable(&self.out))?;
        files::write_all(&[(&path, bundle.to_value().canonical())], std::slice::from_ref(&report.report))?;
        let (path, digest) = (path.display().to_string(), saved.digest());
        succeed(&match kind {
            Kind::Foundry => value!({ "bundle": path, "root": root, "foundry": digest }),
            Kind::Search => value!({ "bundle": path, "root": root, "search": digest }),
        })
    }
}
