//! What a caller sets on top of `algal.toml`.

use std::path::PathBuf;

use crate::host::Executor;

/// Settings for one host, which win over the file's. Their paths and commands start from the working directory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overrides {
    /// Answers the requests that have no route, if it has a `model` or a `command`.
    pub executor: Executor,
    /// A JSON map from an effect's name or a cell's id to an answer or a queue of answers. With it,
    /// the file's executors are not used.
    pub responses: Option<PathBuf>,
    /// A JSON map from route name to shell command.
    pub executors: Option<PathBuf>,
    /// Where those commands run, if not in the working directory.
    pub executors_folder: Option<PathBuf>,
    /// A JSON registry of tools. Each hides one of the same name in the file.
    pub tools: Option<PathBuf>,
    /// A folder of child manifests, each named `*.algal.json`.
    pub modules: Option<PathBuf>,
    /// A JSON map from transport name to a folder of bundles.
    pub transports: Option<PathBuf>,
}
