//! `algalc test`.

mod coverage;
mod failure;
mod from_receipt;
mod json;
mod junit;
mod text;

use std::path::PathBuf;

use algal_compiler::{Compilation, Compiler, Severity, Span, Test};
use algal_contract::{Error, ErrorCode, Text};
use algal_project::Entry;
use algal_testing::Subject;

use self::coverage::{Coverage, Sighting};
use self::failure::Complaint;
use crate::exit::{Exit, Result, usage};
use crate::parallel;
use crate::program::RootFlag;
use crate::report::{Collector, Findings, Style};
use crate::terminal::{self, count};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files to test, and folders to search for .algal files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose title holds this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    filter: Option<String>,
    /// The filter is a whole title
    #[arg(long, requires = "filter")]
    exact: bool,
    /// List the arms and effects that no test reached
    #[arg(long)]
    coverage: bool,
    /// Instead, print a test that reproduces this run of PATH: a receipt, a process or its evidence
    #[arg(long, value_name = "RECEIPT", conflicts_with_all = ["filter", "coverage"])]
    from_receipt: Option<PathBuf>,
    /// The store in which a receipt's address or a process's name is looked up
    #[arg(long, value_name = "DIR", default_value = ".algal", requires = "from_receipt")]
    dir: PathBuf,
    #[command(flatten)]
    root: RootFlag,
}

/// What came of one file.
#[derive(Default)]
struct Tested {
    path: String,
    /// Why it does not compile, a line for each error.
    errors: Vec<String>,
    cases: Vec<Case>,
    filtered_out: usize,
    sightings: Vec<Sighting>,
}

/// What came of one test.
struct Case {
    title: Text,
    span: Span,
    complaints: Vec<Complaint>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    filtered_out: usize,
    /// Files that do not compile.
    broken: usize,
}

impl Args {
    pub(crate) fn run(self, style: Style) -> Result {
        if !matches!(style, Style::Text | Style::Json | Style::Junit) {
            return Err(usage("`test` writes the formats text, json and junit").into());
        }
        if let Some(receipt) = &self.from_receipt {
            return from_receipt::run(&self, receipt, style);
        }
        if self.coverage && style == Style::Junit {
            return Err(usage("a junit report has no place for --coverage; use text or json").into());
        }
        let entries = self.root.entries(&self.paths, "test")?;
        let collector = Collector::new(style);
        let files = parallel::map(&entries, &parallel::fresh, |entry, compiler| {
            self.test_file(entry, compiler, &collector)
        });
        let problems = collector.finish();
        let tally = Tally::of(&files);
        if tally.passed + tally.failed + tally.broken == 0 {
            return Err(self.nothing_to_run(files.len(), tally.filtered_out).into());
        }
        let coverage = self.coverage.then(|| Coverage::merge(files.iter().flat_map(|file| &file.sightings)));
        if style != Style::Json {
            problems.print(Default::default)?;
        }
        match style {
            Style::Json => {
                terminal::print_json(&json::report(&files, &tally, problems.rendered(), coverage.as_ref()))?;
            }
            Style::Junit => terminal::print_text(&junit::report(&files))?,
            _ => text::print(&files, &tally, coverage.as_ref())?,
        }
        Ok(Exit::answer(tally.failed == 0 && problems.count(Severity::Error) == 0))
    }

    fn test_file(&self, entry: &Entry, compiler: &Compiler, collector: &Collector) -> Tested {
        let Compilation { mut diagnostics, program, .. } =
            compiler.compile(&entry.key, entry.settings().dialect);
        diagnostics.retain(|found| found.is_error());
        let (root, key) = (entry.root.clone(), entry.key.clone());
        let findings = Findings { root, entry: key, compiler: Some(compiler.clone()), diagnostics };
        let path = findings.path(&entry.key);
        let Some(program) = &program else {
            collector.add(&findings);
            let errors = findings.diagnostics.iter();
            let errors = errors
                .map(|it| format!("{}: error[{}]: {}", findings.place(&it.location), it.code, it.message));
            return Tested { path, errors: errors.collect(), ..Tested::default() };
        };
        let subject = Subject { compiler, entry: &entry.key, program };
        let (chosen, others): (Vec<_>, Vec<_>) =
            compiler.tests(&entry.key).into_iter().partition(|test| self.selects(test));
        let (mut cases, mut receipts) = (Vec::new(), Vec::new());
        for test in chosen {
            let verdict = subject.run(&test);
            let complaints = failure::complaints(&findings, subject, &test, &verdict);
            cases.push(Case { span: findings.span(&test.location), title: test.title, complaints });
            receipts.extend(verdict.receipt.filter(|_| self.coverage));
        }
        let sightings = if self.coverage {
            coverage::sightings(entry, &findings, compiler, &receipts)
        } else {
            Vec::new()
        };
        Tested { path, errors: Vec::new(), cases, filtered_out: others.len(), sightings }
    }

    fn selects(&self, test: &Test) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|text| if self.exact { test.title == *text } else { test.title.contains(text) })
    }

    /// A run of no tests proves nothing, so it does not pass.
    fn nothing_to_run(&self, files: usize, filtered_out: usize) -> Error {
        let message = match &self.filter {
            Some(text) if filtered_out > 0 => {
                let relation = if self.exact { "is" } else { "holds" };
                format!("among {}, no title {relation} `{text}`", count(filtered_out, "test"))
            }
            _ => format!(
                "no tests in {}; after a program, write `test \"title\" using {{ … }} {{ expect … }}`",
                count(files, "file")
            ),
        };
        Error::new(ErrorCode::InputMissing, message)
    }
}

impl Case {
    fn passed(&self) -> bool {
        self.complaints.is_empty()
    }
}

impl Tally {
    fn of(files: &[Tested]) -> Tally {
        let cases = || files.iter().flat_map(|file| &file.cases);
        Tally {
            passed: cases().filter(|case| case.passed()).count(),
            failed: cases().filter(|case| !case.passed()).count(),
            filtered_out: files.iter().map(|file| file.filtered_out).sum(),
            broken: files.iter().filter(|file| !file.errors.is_empty()).count(),
        }
    }
}
