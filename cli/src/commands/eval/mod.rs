//! `algal eval`.

pub(super) mod page;
mod plot;
pub(super) mod text;

use std::path::{Path, PathBuf};

use algal::store::Database;
use algal::{Host, Program, Value};
use algal_foundry::Crew;
use algal_foundry::eval::{Case, Evaluation, read_cases};

use super::example;
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::host::{ExecutorFlags, Gauge, HostFlags, tell_shortfall};
use crate::program::{ProgramArgs, RootFlag};
use crate::report::receipt::mismatches;
use crate::terminal::{self, Format, count, mask_line};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    check: Option<Check>,
    /// .algal files, manifests or bundles. The others are compared with the first
    #[arg(required = true, value_name = "PROGRAM")]
    programs: Vec<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    trials: TrialFlags,
    /// Give this executor of algal.toml all of each program's model requests; repeat it to compare models
    #[arg(long = "executor", value_name = "NAME")]
    models: Vec<String>,
    /// Use only the cases of this split
    #[arg(long, value_name = "NAME")]
    split: Option<String>,
    /// Write a page with a plot of score against cost, and every run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit with 1 if a candidate scores less than this, from 0 to 1
    #[arg(long, value_name = "SCORE", value_parser = score)]
    min_score: Option<f64>,
}

// Also a subcommand of `improve`.
#[derive(clap::Subcommand)]
pub(super) enum Check {
    /// Replay every run of a report, and work out every figure again
    #[command(after_help = example!("algal eval verify report.json"))]
    Verify {
        /// What --out or --format json wrote
        report: PathBuf,
        /// How to write the answer
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

// What `eval` and `improve` share.
#[derive(clap::Args)]
pub(super) struct TrialFlags {
    /// JSON lines of {id?, split?, args, expect}, or a table with a column for each parameter and one for `expect`
    #[arg(long, required = true, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// A program that scores each result, from any of `args`, `expect` and `result` [default: it must equal `expect`]
    #[arg(long, value_name = "PROGRAM")]
    scorer: Option<PathBuf>,
    /// Ask the models again, and replace the answers that the store has
    #[arg(long, conflicts_with = "cache_effects")]
    fresh: bool,
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub(super) format: Format,
    /// Also save the report here, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

/// All that those flags name.
pub(super) struct Trials {
    pub(super) host: Host,
    pub(super) crew: Crew,
    pub(super) gauge: Gauge,
    pub(super) cases: Vec<Case>,
    pub(super) scorer: Option<Program>,
    /// What no output may replace.
    pub(super) inputs: Vec<PathBuf>,
}

impl TrialFlags {
    /// The cases are read by the types of the first of the `programs`.
    pub(super) fn read(&self, programs: &[&Program], root: &RootFlag, store: &Database) -> Result<Trials> {
        let scorer = self.scorer.as_ref().map(|path| load(path, root)).transpose()?;
        let (host, mut crew, gauge) = self.host.crewed(&self.executors, store, "run")?;
        (crew.options.cache, crew.options.renews_cache) = (true, self.fresh);
        let path = self.cases.clone().unwrap_or_default();
        let rest = self.arguments.read_some(programs[0], store)?;
        let cases = read_cases(&path, &host, programs[0], scorer.as_ref(), &rest)?;
        let results = programs[0].signature().outputs;
        let hopeless: Vec<_> =
            cases.iter().filter(|case| scorer.is_none() && !case.can_pass(&results)).collect();
        if let Some(Case { id, expect, .. }) = hopeless.first() {
            let (number, expect) = (count(hopeless.len(), "case"), expect.canonical());
            terminal::warn(format_args!(
                "no result can equal the `expect` of {number}, such as {expect:.100} in case `{id}`"
            ));
        }
        let sources = programs.iter().copied().chain(&scorer).flat_map(Program::files);
        let inputs = sources.chain(host.input_files()).chain(self.arguments.files()).chain([path]).collect();
        Ok(Trials { host, crew, gauge, cases, scorer, inputs })
    }

    /// No report is given out that could not be verified. The store has the answers, so a smaller one costs nothing.
    pub(super) fn check_size(&self, report: &Value) -> Result<()> {
        let is_wanted = self.out.is_some() || self.format == Format::Json;
        if is_wanted { Ok(algal_foundry::check_size(report)?) } else { Ok(()) }
    }
}

pub(super) fn load(path: &Path, root: &RootFlag) -> Result<Program> {
    ProgramArgs { program: path.into(), root: root.clone() }.load_for_running()
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        if let Some(check) = self.check {
            return check.run(&store);
        }
        let programs = self.programs.iter().map(|path| load(path, &self.root)).collect::<Result<Vec<_>>>()?;
        let Trials { host, crew, gauge, mut cases, scorer, inputs } =
            self.trials.read(&Vec::from_iter(&programs), &self.root, &store)?;
        if let Some(split) = self.split.map(|it| it.to_lowercase()) {
            cases.retain(|case| case.split.as_ref() == Some(&split));
            cases.first().ok_or_else(|| usage(format_args!("--split: no case has the split `{split}`")))?;
        }
        let outputs = [&self.trials.out, &self.html];
        files::targets(outputs.into_iter().flatten().map(PathBuf::as_path), &inputs)?;

        let evaluation = Evaluation {
            host: &host,
            programs: &programs,
            executors: &self.models,
            cases: &cases,
            scorer: scorer.as_ref(),
        };
        let report = evaluation.run(&crew);
        drop(gauge);
        let report = report.inspect_err(|_| tell_spent(&crew))?;
        let document = report.document();
        self.trials.check_size(&document).inspect_err(|_| tell_spent(&crew))?;
        self.trials.format.print(&document, &text::report(&report))?;
        tell_spent(&crew);
        let mut files =
            Vec::from_iter(self.trials.out.as_deref().map(|path| (path, terminal::json_line(&document))));
        files.extend(
            self.html
                .as_deref()
                .map(|path| Ok::<_, algal::Error>((path, page::render(&report, &store)?)))
                .transpose()?,
        );
        files::write_all(&files, &inputs)?;

        let least = self.min_score.unwrap_or(0.0);
        let short: Vec<_> = report.candidates.iter().filter(|it| it.share.score < least).collect();
        for candidate in &short {
            let (name, score) = (candidate.subject.name(), candidate.share.score);
            terminal::note(mask_line(&format!(
                "{name} scores {score:.4}, which is less than --min-score {least}"
            )));
        }
        Ok(Exit::answer(short.is_empty()))
    }
}

impl Check {
    pub(super) fn run(self, store: &Database) -> Result {
        let Check::Verify { report, format } = self;
        // A report holds all that its runs need, so no project has a say.
        let host = Host::builder(Default::default()).store(store.clone()).build()?;
        let checked = algal_foundry::verify(&host, &report)?;
        let text = match checked.ok {
            true => format!(
                "verified: {} replayed, and every figure follows from them",
                count(checked.checked_receipts, "run")
            ),
            false => mismatches("not verified:", &checked.mismatches),
        };
        format.print(&algal::report::document(&checked), &text)?;
        Ok(Exit::answer(checked.ok))
    }
}

fn tell_spent(crew: &Crew) {
    terminal::note(format_args!("spent now: {}", crew.spent()));
    tell_shortfall(crew);
}

fn score(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("expected a number from 0 to 1")
}
