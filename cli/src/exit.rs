//! The ways in which a command ends.

use std::fmt::Display;
use std::process::ExitCode;

/// Why a command gave no answer: source was refused, or anything else.
pub(crate) use algal::LoadError as Failure;
use algal_contract::{Error, ErrorCode};

pub(crate) type Result<T = Exit> = std::result::Result<T, Failure>;

/// The exit status of both binaries.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Success = 0,
    /// The command ran and its answer is no.
    Negative = 1,
    CouldNotRun = 2,
    /// By Ctrl-C.
    Interrupted = 130,
}

impl Exit {
    pub(crate) fn answer(yes: bool) -> Exit {
        if yes { Exit::Success } else { Exit::Negative }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

/// A mistake on the command line.
pub(crate) fn usage(mistake: impl Display) -> Error {
    Error::new(ErrorCode::ParseFailed, format!("usage: {mistake}"))
}
