//! The tests that source files declare. They run offline, on their own answers.

mod complaint;
mod coverage;

use algal_compiler::Span;
use algal_contract::{Receipt, Text};
pub use algal_testing::Irreproducible;
use algal_testing::{Subject, Verdict};
use serde::Serialize;

pub use self::complaint::{Complaint, Details, Reading};
pub use self::coverage::{Coverage, Share, Spot};
use crate::findings::Findings;
use crate::host::Host;
use crate::program::Program;

/// What came of one test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// As the source has it.
    pub title: Text,
    /// The file, from the working directory.
    pub source: String,
    /// The place in it.
    pub span: Span,
    /// Whether it passed.
    #[serde(rename = "ok")]
    pub passed: bool,
    /// Why it did not.
    pub failures: Vec<Complaint>,
    /// The last receipt, unless the run could not start.
    #[serde(skip)]
    pub receipt: Option<Receipt>,
}

impl Host {
    /// Runs every test in the program's entry file. None reaches the host's models or tools.
    pub fn test(&self, program: &Program) -> Vec<Tested> {
        program.test(|_| true).collect()
    }
}

/// Runs the `chosen` tests of a file that has no error. Without a `program`, they are of its functions.
#[doc(hidden)]
pub fn tests(
    files: &Findings,
    program: Option<&algal_compiler::Program>,
    mut chosen: impl FnMut(&str) -> bool,
) -> impl Iterator<Item = Tested> {
    files.compiler().into_iter().flat_map(move |compiler| {
        let tests: Vec<_> = compiler.tests(&files.entry).into_iter().filter(|it| chosen(&it.title)).collect();
        tests.into_iter().map(move |test| {
            let subject =
                program.map(|program| Subject { compiler: &compiler, entry: &files.entry, program });
            let verdict = subject.map_or_else(|| Verdict::of_functions(&test), |subject| subject.run(&test));
            Tested {
                source: files.path(&files.entry),
                span: files.span(&test.location),
                passed: verdict.passed(),
                failures: complaint::complaints(files, &compiler, &test, &verdict),
                title: test.title,
                receipt: verdict.receipt,
            }
        })
    })
}

impl Program {
    /// Runs the tests whose titles are `chosen`, one for each item that is taken. Without source there are none.
    pub fn test(&self, chosen: impl FnMut(&str) -> bool) -> impl Iterator<Item = Tested> {
        let files = self.source.as_deref().map(|source| &source.files);
        let tests = files.map(|files| tests(files, self.compilation(), chosen));
        tests.into_iter().flatten()
    }

    /// The source of a test that reproduces a run, to be appended to the entry file. `None` without source.
    pub fn reproduce(&self, receipt: &Receipt) -> Option<Result<String, Irreproducible>> {
        let ((files, compiler), program) = self.compiled().zip(self.compilation())?;
        let line_end = algal_fmt::LineEnd::of(&compiler.text(&files.entry).unwrap_or_default());
        let written = Subject { compiler: &compiler, entry: &files.entry, program }.reproduce(receipt);
        Some(written.map(|test| line_end.apply(&test)))
    }
}
