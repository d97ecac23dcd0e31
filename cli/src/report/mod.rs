//! Errors, diagnostics and receipts, each as text for people and as JSON for programs.

pub(crate) mod aftermath;
pub(crate) mod columns;
pub(crate) mod diagnosis;
pub(crate) mod divergence;
mod excerpt;
mod github;
pub(crate) mod json;
mod problems;
pub(crate) mod receipt;
mod sarif;
mod source_error;
pub(crate) mod spot;
pub(crate) mod text;
mod window;

use std::sync::Arc;

use algal_compiler::{Compiler, Diagnostic, Location, Span};
use algal_contract::value;
use algal_project::Root;

pub(crate) use self::problems::{Collector, Style};
use crate::exit::{Exit, Failure};
use crate::terminal::{self, Format};

/// The diagnostics of one compilation, with the files that they point into.
pub(crate) struct Findings {
    pub(crate) root: Root,
    /// The key of the file that was compiled.
    pub(crate) entry: String,
    /// Absent if the entry could not even be placed under the root.
    pub(crate) compiler: Option<Compiler>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Findings {
    /// False if there was nothing to compile, as opposed to something wrong.
    pub(crate) fn entry_was_found(&self) -> bool {
        self.compiler.is_some() && self.root.path(&self.entry).is_file()
    }

    /// A file's path from the working directory.
    pub(crate) fn path(&self, key: &str) -> String {
        self.root.path(key).display().to_string()
    }

    pub(crate) fn text(&self, key: &str) -> Option<Arc<str>> {
        self.compiler.as_ref()?.text(key)
    }

    pub(crate) fn span(&self, location: &Location) -> Span {
        Span::of(&self.text(&location.source).unwrap_or_default(), location.range)
    }

    /// `PATH:LINE:COLUMN`.
    pub(crate) fn place(&self, location: &Location) -> String {
        let start = self.span(location).start;
        format!("{}:{}:{}", self.path(&location.source), start.line, start.column)
    }
}

/// Says on standard error why a command could not go on.
pub(crate) fn failure(failure: &Failure, format: Format) {
    match (failure, format) {
        (Failure::Error(error), Format::Text) => text::error(error),
        (Failure::Source(findings), Format::Text) => text::diagnostics(findings),
        (Failure::Error(error), Format::Json) => {
            terminal::eprint_json(&value!({ "error": error.code.as_str(), "message": &error.message }));
        }
        (Failure::Source(findings), Format::Json) => terminal::eprint_json(&source_error::refusal(findings)),
    }
}

/// Prints the help or the version that was asked for. Clap would ignore a failure to do so.
pub(crate) fn help(asked: &clap::Error, format: Format) -> Exit {
    let printed = terminal::printed(asked.print()).inspect_err(|error| failure(error, format));
    printed.map_or(Exit::CouldNotRun, |()| Exit::Success)
}
