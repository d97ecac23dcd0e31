//! `algalc check`. Here errors in source are the answer; for `algal check` they are a failure to give one.

mod applications;
mod fix;
mod summary;
mod watch;

use std::path::{Path, PathBuf};

use algal::parallel::{self, Compilers, fresh};
use algal::{Baseline, Bounds, Findings, Money, Program};
use algal_compiler::{Ceilings, Compilation, Compiler, Dialect, Severity};
use algal_contract::{Error, ErrorCode};
use algal_project::{Discovery, Entry, Sought};

use self::summary::Checked;
use crate::exit::{Exit, Result, usage};
use crate::program::{self, RootFlag, StrictFlag};
use crate::report::{Collector, Style};
use crate::terminal::{self, count};
use crate::{extensions, files, host};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files to check, and folders to search for .algal and .dl files and for applications
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    strict: StrictFlag,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// First apply the fixes that cannot change what a program means
    #[arg(long)]
    fix: bool,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["fix", "update_baseline"])]
    watch: bool,
    /// Fail a program that can make more model calls
    #[arg(long, value_name = "N", help_heading = "Bounds")]
    max_agent_calls: Option<u64>,
    /// Fail a program whose calls can nest deeper
    #[arg(long, value_name = "N", help_heading = "Bounds")]
    max_depth: Option<u64>,
    /// Fail a program that can take more steps
    #[arg(long, value_name = "N", help_heading = "Bounds")]
    max_steps: Option<u64>,
    /// Fail a program that can take more work units, with every value at its limit
    #[arg(long, value_name = "N", help_heading = "Bounds")]
    max_work: Option<u64>,
    /// Fail a program that can cost more, at the prices in algal.toml
    #[arg(long, value_name = "AMOUNT", value_parser = host::plainly::<Money>, allow_negative_numbers = true, help_heading = "Bounds")]
    max_cost: Option<Money>,
    /// Fail a program whose bounds rose above those in this file
    #[arg(long, value_name = "FILE", help_heading = "Bounds")]
    baseline: Option<PathBuf>,
    /// Record the bounds in the baseline instead
    #[arg(long, requires = "baseline", help_heading = "Bounds")]
    update_baseline: bool,
}

/// Everything that decides a report, apart from the flags and the source text.
#[derive(PartialEq)]
struct Plan {
    sources: Discovery,
    /// Manifests and bundles that were named.
    compiled: Vec<Checked>,
    applications: Vec<applications::Application>,
    baseline: Option<Baseline>,
}

impl Args {
    pub(crate) fn run(self, style: Style) -> Result {
        if self.watch {
            return watch::run(&self, style);
        }
        let plan = self.plan()?;
        if plan.files() == 0 {
            return Err(program::no_files("check").into());
        }
        if self.fix {
            fix::run(&self, &plan.sources.entries)?;
        }
        self.report(&plan, &fresh, style)
    }

    fn plan(&self) -> Result<Plan> {
        let is_compiled = |path: &PathBuf| !Program::is_source(path) && path.exists() && !path.is_dir();
        let (definitions, paths): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|it| applications::is_named(it));
        let (compiled, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_compiled);
        let sources = self.root.discover(&paths, Sought::WithRules)?;
        Ok(Plan {
            applications: applications::check(&definitions, &sources),
            sources,
            compiled: compiled.iter().map(|path| self.admit(path)).collect::<Result<_>>()?,
            baseline: self.baseline.as_deref().map(|path| self.read_baseline(path)).transpose()?,
        })
    }

    fn read_baseline(&self, path: &Path) -> algal_contract::Result<Baseline> {
        if self.update_baseline {
            return Baseline::read_or_start(path);
        }
        if let Ok(false) = path.try_exists() {
            let message = format!("{}: no such baseline; `--update-baseline` makes it", path.display());
            return Err(Error::new(ErrorCode::IoFailed, message));
        }
        Baseline::read(path)
    }

    fn admit(&self, path: &Path) -> Result<Checked> {
        let program = self.root.load(path)?;
        if self.baseline.is_some() || self.ceilings(Ceilings::default()) != Ceilings::default() {
            let path = path.display();
            return Err(usage(format_args!("bounds are inferred from source, and {path} is compiled")).into());
        }
        let used = extensions::of_program(&program, host::check_alone(&program)?.as_deref());
        Ok(Checked::of_manifest(path, program.manifest(), used))
    }

    /// A flag wins over `algal.toml`.
    fn ceilings(&self, configured: Ceilings) -> Ceilings {
        Ceilings {
            agent_calls: self.max_agent_calls.or(configured.agent_calls),
            depth: self.max_depth.or(configured.depth),
            steps: self.max_steps.or(configured.steps),
            work: self.max_work.or(configured.work),
            cost: self.max_cost.or(configured.cost),
        }
    }

    fn check(&self, entry: &Entry, compiler: &Compiler) -> Compilation {
        let mut settings = entry.settings();
        settings.ceilings = self.ceilings(settings.ceilings);
        if self.strict.dialect() == Dialect::Strict {
            settings.dialect = Dialect::Strict;
        }
        let mut compilation = compiler.check(&entry.key, &settings);
        let compiles = compilation.program.is_some();
        compilation.diagnostics.retain(|found| {
            !((found.code.is_lint() || compiles) && is_foreign(entry, &found.location.source))
        });
        compilation
    }

    fn report(&self, plan: &Plan, compilers: Compilers, style: Style) -> Result {
        let collector = Collector::new(style);
        let compared = plan.baseline.as_ref().filter(|_| !self.update_baseline);
        let mut programs = parallel::map(&plan.sources.entries, compilers, |entry, compiler| {
            // Many entries keep the cores busy by themselves.
            if plan.sources.entries.len() == 1 {
                compiler.work_ahead(&entry.key);
            }
            let Compilation { diagnostics, program, .. } = self.check(entry, compiler);
            let rates = entry.settings().rates;
            let mut findings =
                Findings::new(entry.root.clone(), entry.key.clone(), compiler.clone(), diagnostics);
            if let Some(baseline) = compared.filter(|_| program.is_some()) {
                findings.diagnostics.extend(baseline.rises(&findings, &rates));
            }
            collector.add(&findings);
            program.map(|program| {
                let cost = compiler.most_cost(&entry.key, &rates).and_then(|most| most.whole());
                Checked::of_source(entry, &program, cost, style)
            })
        });
        plan.applications.iter().for_each(|application| collector.add(&application.findings()));
        let problems = collector.finish();
        if let Some(baseline) = &plan.baseline {
            let bounds = plan.sources.entries.iter().zip(&programs);
            let bounds = bounds.filter_map(|(entry, program)| {
                program.as_ref()?.bounds().map(|(bounds, cost)| (entry.path(), bounds, cost))
            });
            if self.update_baseline {
                files::write_all(&[(baseline.path(), baseline.updated(bounds))], &[])?;
            } else {
                note_unrecorded(baseline, bounds);
            }
        }
        program::warn_of_outsiders(&plan.sources);
        programs.extend(plan.compiled.iter().cloned().map(Some));
        let programs: Vec<Checked> = programs.into_iter().flatten().collect();
        problems.print(|| algal::report::document(&programs))?;

        let sound = problems.count(Severity::Error) == 0;
        let denied = self.deny_warnings && problems.count(Severity::Warning) > 0;
        if style != Style::Json && sound {
            summary::note_extensions(&programs);
        }
        if style == Style::Text && sound {
            if denied {
                terminal::note("failed: `--deny-warnings` is set");
            } else {
                let files = plan.files() - plan.applications.len();
                let own = (files > 0).then(|| summary::verdict(&programs, files - programs.len()));
                let applications = plan.applications.iter().map(|it| terminal::mask_line(&it.verdict()));
                terminal::print_text(&Vec::from_iter(own.into_iter().chain(applications)).join("\n"))?;
            }
        }
        Ok(Exit::answer(sound && !denied))
    }
}

impl Plan {
    fn files(&self) -> usize {
        self.sources.entries.len() + self.compiled.len() + self.applications.len()
    }
}

/// Nothing guards a new program until it is recorded.
fn note_unrecorded(baseline: &Baseline, checked: impl Iterator<Item = (PathBuf, Bounds, Option<Money>)>) {
    let (new, mut uncosted): (Vec<_>, Vec<_>) = checked.partition(|(file, ..)| baseline.get(file).is_none());
    uncosted.retain(|(file, _, cost)| cost.is_some() && baseline.cost(file).is_none());
    for (what, programs) in [("record", new), ("cost", uncosted)] {
        let Some((first, ..)) = programs.first() else { continue };
        let (path, programs, first) =
            (baseline.path().display(), count(programs.len(), "program"), first.display());
        terminal::warn(format_args!(
            "{path} has no {what} of {programs}, such as {first}; `--update-baseline` adds them"
        ));
    }
}

/// An excluded file that `entry` imports. Its errors stop the entry from compiling, but it is not ours to improve.
fn is_foreign(entry: &Entry, key: &str) -> bool {
    key != entry.key && entry.excludes(key)
}
