//! Which of the host's credentials a child gets.

use std::env;
use std::path::Path;

use algal_contract::receipt::{Outcome, RUNTIME_VERSION};
use algal_contract::{Digest, Receipt, Result};
use algal_options::Options;
use algal_providers::{Launch, Secrets};

use super::{Host, Project};
use crate::program::Program;

/// As many as `runtime.version` has room for beside a run's id.
const MOST_MARKS: usize = 3;

impl Host {
    /// Every variable that may hold a credential while this program runs.
    pub(super) fn credential_variables(&self, project: &Project, program: &Program) -> Vec<String> {
        let configured = [project.options(), self.options()].map(Options::credential_variables).concat();
        let overriding = self.overrides().executor.credential_variables();
        [configured, overriding, program.recorded_credentials.clone(), program.barred_variables.clone()]
            .concat()
    }

    /// Has a suspended receipt say which variables the overrides call credentials, since no `algal.toml` will.
    pub(super) fn mark_credentials(&self, program: &Program, mut receipt: Receipt) -> Result<Receipt> {
        if receipt.outcome != Outcome::Suspended {
            return Ok(receipt);
        }
        let mut variables = self.overrides().executor.credential_variables();
        variables.extend(program.recorded_credentials.iter().cloned());
        variables.sort();
        variables.dedup();
        if !variables.is_empty() {
            let marks: String = variables.iter().take(MOST_MARKS).map(|it| mark(it)).collect();
            let run_id = receipt.runtime_version.trim_start_matches(RUNTIME_VERSION);
            receipt.runtime_version = format!("{RUNTIME_VERSION}{marks}{run_id}").into();
            receipt.seal()?;
        }
        Ok(receipt)
    }
}

/// The variables of the environment that [`Host::mark_credentials`] has marked.
pub(super) fn marked_in(checkpoint: &Receipt) -> impl Iterator<Item = String> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| checkpoint.runtime_version.contains(&mark(name)))
}

/// Not the name itself, which may be a key that was pasted in its place.
fn mark(variable: &str) -> String {
    format!("+key.{}", &Digest::of_bytes(variable.as_bytes()).hex()[..8])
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
