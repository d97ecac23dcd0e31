//! Errors, diagnostics, receipts and the library's reports, as text for people and in the formats of CI servers.

pub(crate) mod aftermath;
pub(crate) mod columns;
pub(crate) mod dependencies;
pub(crate) mod diagnosis;
pub(crate) mod divergence;
pub(crate) mod envelope;
pub(crate) mod explanation;
mod github;
pub(crate) mod outline;
pub(crate) mod page;
mod problems;
pub(crate) mod receipt;
pub(crate) mod request;
mod sarif;
pub(crate) mod spending;
pub(crate) mod spot;
pub(crate) mod text;
mod window;

use algal::report::{Refusal, document};
use algal_contract::value;

pub(crate) use self::problems::{Collector, Style};
use crate::exit::{Exit, Failure};
use crate::terminal::{self, Format};

/// Says on standard error why a command could not go on.
pub(crate) fn failure(failure: &Failure, format: Format) {
    match (failure, format) {
        (Failure::Other(error), Format::Text) => text::error(error),
        (Failure::Source(findings), Format::Text) => text::diagnostics(findings),
        (Failure::Other(error), Format::Json) => {
            terminal::eprint_json(&value!({ "error": error.code.as_str(), "message": &error.message }));
        }
        (Failure::Source(findings), Format::Json) => terminal::eprint_json(&document(&Refusal::of(findings))),
    }
}

/// Prints the help or the version that was asked for. Clap would ignore a failure to do so.
pub(crate) fn help(asked: &clap::Error, format: Format) -> Exit {
    let printed = terminal::printed(asked.print()).inspect_err(|error| failure(error, format));
    printed.map_or(Exit::CouldNotRun, |()| Exit::Success)
}
