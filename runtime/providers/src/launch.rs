//! The settings of a child process.

use std::path::PathBuf;

use crate::Secrets;

/// A shell command, and where and with what it runs.
#[derive(Clone)]
pub struct Launch {
    /// The text for the system's shell.
    pub script: String,
    /// Without one, it runs in the caller's folder.
    pub folder: Option<PathBuf>,
    /// The environment variables that must be set.
    pub required: Vec<String>,
    /// Those that it does not inherit.
    pub withheld: Vec<String>,
    /// What must not pass from it to a receipt or to the person.
    pub secrets: Secrets,
}
