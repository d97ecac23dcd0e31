//! The ways in which a command ends.

use std::fmt::Display;
use std::process::ExitCode;

use algal_contract::{Error, ErrorCode};
use algal_process::Stopped;

use crate::report::{Findings, aftermath};

pub(crate) type Result<T = Exit> = std::result::Result<T, Failure>;

/// The exit status of both binaries.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Success = 0,
    /// The command ran and its answer is no.
    Negative = 1,
    CouldNotRun = 2,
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

/// Why a command gave no answer.
pub(crate) enum Failure {
    Error(Error),
    /// `.algal` source was refused. The first diagnostic is an error.
    Source(Box<Findings>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Error(error)
    }
}

impl From<Stopped> for Failure {
    fn from(stopped: Stopped) -> Failure {
        aftermath::rescue_from(stopped).into()
    }
}

/// A mistake on the command line.
pub(crate) fn usage(mistake: impl Display) -> Error {
    Error::new(ErrorCode::ParseFailed, format!("usage: {mistake}"))
}
