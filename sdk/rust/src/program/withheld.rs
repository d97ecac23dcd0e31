//! What is known of the models and tools that a process was given, and cannot remember.

use serde::{Deserialize, Serialize};

/// An override that may hold a secret. Until it is given again, nothing that it had replaced answers in its place.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Withheld {
    /// Their names, as the commands spell them.
    pub(crate) flags: Vec<String>,
    /// Whether it was an endpoint, which also takes the route `default`.
    pub(crate) is_endpoint: bool,
    /// Whether the project had an executor then. One that came later was passed over by nobody.
    pub(crate) replaces_project: bool,
    /// The same for named commands.
    pub(crate) replaces_commands: bool,
}

/// The names of an application's own functions, where the project's models or tools would otherwise take their calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Supplied {
    pub(crate) models: Vec<String>,
    pub(crate) tools: Vec<String>,
}

impl Supplied {
    pub(crate) fn is_empty(&self) -> bool {
        self.models.is_empty() && self.tools.is_empty()
    }
}
