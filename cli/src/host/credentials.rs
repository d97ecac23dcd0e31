//! Which of the host's credentials a child gets.

use std::path::Path;

use algal_project::host::Command;
use algal_providers::{Launch, Secrets};

/// The environment variables that any `credential_env` names.
pub(super) struct Credentials {
    variables: Vec<String>,
    secrets: Secrets,
}

impl Credentials {
    pub(super) fn in_variables<'a>(variables: impl Iterator<Item = &'a String>) -> Credentials {
        let variables: Vec<String> = variables.cloned().collect();
        Credentials { secrets: Secrets::in_variables(&variables), variables }
    }

    /// A tool or a server inherits only those that its own table asks for.
    pub(super) fn for_tool(&self, command: &Command, folder: &Path) -> Launch {
        let withheld = self.variables.iter().filter(|variable| !command.credential_env.contains(variable));
        Launch { withheld: withheld.cloned().collect(), ..self.for_executor(command, Some(folder)) }
    }

    /// A command that stands for a model may need a model's key.
    pub(super) fn for_executor(&self, command: &Command, folder: Option<&Path>) -> Launch {
        Launch {
            script: command.command.clone(),
            folder: folder.map(Path::to_owned),
            required: command.credential_env.clone(),
            withheld: Vec::new(),
            secrets: self.secrets.clone(),
        }
    }
}
