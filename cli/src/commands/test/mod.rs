//! `algalc test`.

mod from_receipt;
mod junit;
mod text;

use std::path::PathBuf;

use algal::testing::{Coverage, Tested};
use algal::{Findings, Severity, parallel};
use algal_analysis::{Questions, Values};
use algal_compiler::Compiler;
use algal_contract::{Error, ErrorCode, Value};
use algal_project::{Entry, Sought};
use serde::Serialize;

use crate::exit::{Exit, Result, usage};
use crate::program::{self, Found, RootFlag};
use crate::report::diagnosis::Drawing;
use crate::report::{Collector, Style};
use crate::terminal::{self, count, mask_line};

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
struct File {
    path: String,
    /// Why it does not compile, a line for each error.
    errors: Vec<String>,
    cases: Vec<Case>,
    filtered_out: usize,
    coverage: Coverage,
}

/// What came of one test.
struct Case {
    tested: Tested,
    /// Why it failed, with colour codes.
    text: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Tally {
    passed: usize,
    failed: usize,
    filtered_out: usize,
    /// Files that do not compile.
    #[serde(skip)]
    broken: usize,
}

/// The report for programs.
#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    #[serde(flatten)]
    tally: &'a Tally,
    tests: Vec<&'a Tested>,
    diagnostics: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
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
        let entries = self.root.entries(&self.paths, Sought::Source, "test")?;
        let collector = Collector::new(style);
        let files = parallel::map(&entries, &parallel::fresh, |entry, compiler| {
            self.test_file(entry, compiler, &collector)
        });
        let problems = collector.finish();
        let tally = Tally::of(&files);
        if tally.passed + tally.failed + tally.broken == 0 {
            return Err(self.nothing_to_run(files.len(), tally.filtered_out).into());
        }
        let coverage = self.coverage.then(|| Coverage::merge(files.iter().map(|file| file.coverage.clone())));
        if style != Style::Json {
            problems.print(Default::default)?;
        }
        match style {
            Style::Json => {
                let tests = files.iter().flat_map(|file| &file.cases).map(|case| &case.tested).collect();
                let (ok, diagnostics) = (tally.failed + tally.broken == 0, problems.rendered());
                terminal::print_report(&Report { ok, tally: &tally, tests, diagnostics, coverage })?;
            }
            Style::Junit => terminal::print_text(&junit::report(&files))?,
            _ => text::print(&files, &tally, coverage.as_ref())?,
        }
        Ok(Exit::answer(tally.failed == 0 && problems.count(Severity::Error) == 0))
    }

    fn test_file(&self, entry: &Entry, compiler: &Compiler, collector: &Collector) -> File {
        let path = entry.path().display().to_string();
        let found = match program::compile(entry, compiler, entry.settings().dialect) {
            Ok(found) => found,
            Err(mut refused) => {
                refused.diagnostics.retain(|found| found.is_error());
                collector.add(&refused);
                let errors = refused.diagnostics.iter().map(|found| refused.line(found)).collect();
                return File { path, errors, ..File::default() };
            }
        };
        let (findings, program) = match &found {
            Found::Program(program) => (program.compiled().map(|(findings, _)| findings), Some(program)),
            Found::Declarations(findings) => (Some(findings), None),
        };
        let (mut filtered_out, mut receipts) = (0, Vec::new());
        let chosen = |title: &str| {
            let is_selected = self.selects(title);
            filtered_out += usize::from(!is_selected);
            is_selected
        };
        let case = |mut tested: Tested| {
            let text = findings.map(|findings| complaints(&tested, findings, compiler));
            receipts.extend(tested.receipt.take().filter(|_| self.coverage));
            Case { tested, text: text.unwrap_or_default() }
        };
        let tests = findings
            .map(|findings| algal::testing::tests(findings, program.and_then(|it| it.compilation()), chosen));
        let cases = tests.into_iter().flatten().map(case).collect();
        let coverage = program
            .filter(|_| self.coverage)
            .map(|program| Coverage::of(program, &receipts))
            .unwrap_or_default();
        File { path, errors: Vec::new(), cases, filtered_out, coverage }
    }

    fn selects(&self, title: &str) -> bool {
        self.filter.as_ref().is_none_or(|text| if self.exact { title == text } else { title.contains(text) })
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

/// Why a test failed, with colour codes.
fn complaints(tested: &Tested, findings: &Findings, compiler: &Compiler) -> String {
    let mut text = String::new();
    for complaint in &tested.failures {
        text += &format!("  {}\n", mask_line(&complaint.to_string()));
        text.extend(complaint.lines.iter().map(|line| format!("    {}\n", mask_line(line))));
        if let Some(receipt) = tested.receipt.as_ref().filter(|_| complaint.diagnosis.is_some())
            && let Ok(diagnosis) = compiler.diagnose(&findings.entry, receipt)
        {
            text += &format!("\n{}", Drawing { findings, values: Values::Shown }.styled(&diagnosis));
        }
    }
    text
}

impl Tally {
    fn of(files: &[File]) -> Tally {
        let cases = || files.iter().flat_map(|file| &file.cases);
        Tally {
            passed: cases().filter(|case| case.tested.passed).count(),
            failed: cases().filter(|case| !case.tested.passed).count(),
            filtered_out: files.iter().map(|file| file.filtered_out).sum(),
            broken: files.iter().filter(|file| !file.errors.is_empty()).count(),
        }
    }
}
