//! Why a process could not be read or moved on.

use std::fmt;

use algal_contract::{Error, Receipt, Text};

use super::Process;

/// An error, and what must not be lost with it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ProcessError {
    /// The process's name, when it is one of several.
    pub name: Text,
    /// The cause.
    pub error: Error,
    /// The process as it now stands, if the dispatch had begun. It is then usually uncertain.
    pub process: Option<Box<Process>>,
    /// The receipt of a run that ended, if the store could not keep it. There is no other copy.
    pub unstored: Option<Box<Receipt>>,
}

impl ProcessError {
    pub(super) fn of(name: &Text) -> impl Fn(Error) -> ProcessError {
        move |error| ProcessError { name: name.clone(), ..error.into() }
    }
}

impl From<Error> for ProcessError {
    fn from(error: Error) -> ProcessError {
        ProcessError { name: Text::default(), error, process: None, unstored: None }
    }
}

impl From<ProcessError> for Error {
    fn from(stopped: ProcessError) -> Error {
        stopped.error
    }
}

impl fmt::Display for ProcessError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(formatter)
    }
}

impl std::error::Error for ProcessError {}
