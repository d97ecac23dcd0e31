//! Compiling one text into a function, with each refusal at its place.

use algal::{Findings, Function, Host, LoadError, Options, Program, Span, TextRange};

use crate::fault::{Code, Fault, Place, Result};

/// The compiler's name for the text, whatever the file was called.
const KEY: &str = "policy.algal";

pub(crate) struct Source<'a> {
    /// What refusals call it.
    pub(crate) file: &'a str,
    pub(crate) text: &'a str,
}

impl Source<'_> {
    pub(crate) fn refuse(&self, range: TextRange, message: impl Into<String>) -> Fault {
        let start = Span::of(self.text, range).start;
        let place = Place { file: self.file.into(), line: start.line, column: start.column };
        Fault { place: Some(place), ..Code::InvalidSource.fault(message) }
    }

    pub(crate) fn compile(&self) -> Result<(Program, Function)> {
        let whole = |error: algal::Error| self.refuse(TextRange::default(), error.message);
        let host = Host::builder(Options::default()).build().map_err(|error| whole(error.into()))?;
        let program = host.compile(KEY, vec![(KEY, self.text.to_owned())]).map_err(|error| match error {
            LoadError::Source(findings) => self.first_of(&findings),
            LoadError::Other(error) => whole(error),
        })?;
        if let Some(objections) = program.objections() {
            return Err(self.first_of(&objections));
        }
        let function = program.function().map_err(whole)?;
        Ok((program, function))
    }

    pub(crate) fn run_tests(&self, program: &Program) -> Result<()> {
        let Some(failed) = program.test(|_| true).find(|test| !test.passed) else { return Ok(()) };
        let place =
            Place { file: self.file.into(), line: failed.span.start.line, column: failed.span.start.column };
        let message = format!("its test {:?} fails; `algalc test` says why", failed.title.as_str());
        Err(Fault { place: Some(place), ..Code::InvalidSource.fault(message) })
    }

    fn first_of(&self, findings: &Findings) -> Fault {
        let first = &findings.diagnostics[0];
        let help = first.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        self.refuse(first.location.range, format!("{}{help} [{}]", first.message, first.code))
    }
}
