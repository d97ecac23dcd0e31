//! Which of the host's credentials a child gets.

use std::path::Path;

use algal_options::Options;
use algal_providers::{Launch, Secrets};

use super::{Host, Project};
use crate::program::Program;

impl Host {
    /// Every variable that may hold a credential while this program runs.
    pub(super) fn credential_variables(&self, project: &Project, program: &Program) -> Vec<String> {
        let configured = [project.options(), self.options()].map(Options::credential_variables).concat();
        let overriding = self.overrides().executor.credential_variables();
        [configured, overriding, program.recorded_credentials.clone(), program.barred_variables.clone()]
            .concat()
    }
}

/// The environment variables that hold a credential.
pub(super) struct Credentials {
    variables: Vec<String>,
    /// Those of them that no model needs.
    barred: Vec<String>,
    secrets: Secrets,
}

impl Credentials {
    pub(super) fn in_variables(mut variables: Vec<String>) -> Credentials {
        variables.sort();
        variables.dedup();
        Credentials { secrets: Secrets::in_variables(&variables), variables, barred: Vec::new() }
    }

    pub(super) fn barring(self, barred: &[String]) -> Credentials {
        Credentials { barred: barred.into(), ..self }
    }

    /// A tool or a server inherits only those that its own table asks for.
    pub(super) fn for_tool(&self, script: &str, asked: &[String], folder: &Path) -> Launch {
        let withheld = self.variables.iter().filter(|variable| !asked.contains(variable));
        Launch { withheld: withheld.cloned().collect(), ..self.for_executor(script, asked, Some(folder)) }
    }

    /// A command that stands for a model may need a model's key.
    pub(super) fn for_executor(&self, script: &str, asked: &[String], folder: Option<&Path>) -> Launch {
        Launch {
            script: script.into(),
            folder: folder.map(Path::to_owned),
            required: asked.into(),
            withheld: self.barred.iter().filter(|it| !asked.contains(it)).cloned().collect(),
            secrets: self.secrets.clone(),
        }
    }
}
