//! The options that a program runs under, and the connections that have been made for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_contract::{Error, Result};
use algal_options::{Mistake, Options, OptionsError};
use algal_project::{Config, Locator};
use algal_runtime::Executor;

use super::Host;
use super::providers::Server;
use crate::program::Program;

pub(super) struct Project {
    pub(super) config: Arc<Config>,
    pub(super) endpoints: Mutex<BTreeMap<EndpointKey, Arc<dyn Executor>>>,
    pub(super) servers: Mutex<BTreeMap<ServerKey, Arc<dyn Server>>>,
}

/// An endpoint's name or, for an overriding one, which has none, its settings.
type EndpointKey = Result<String, String>;
/// A server's name, and the variables that it was not given.
type ServerKey = (String, Vec<String>);

impl Project {
    pub(super) fn new(config: Arc<Config>) -> Arc<Project> {
        Arc::new(Project { config, endpoints: Mutex::default(), servers: Mutex::default() })
    }

    pub(super) fn options(&self) -> &Options {
        self.config.options()
    }

    /// Where its commands run, and its paths start.
    pub(super) fn folder(&self) -> &Path {
        self.config.folder()
    }

    /// Puts the place of an entry in front of an error's message.
    pub(super) fn blame<'a>(&'a self, table: &'a str, name: &'a str) -> impl Fn(Error) -> Error {
        move |Error { code, message }| {
            Error::new(code, self.options().locate(Mistake::in_key(&[table, name], message)).to_string())
        }
    }
}

impl Host {
    /// The folder of the `algal.toml` that a program runs under.
    pub(crate) fn project_folder(&self, program: &Program) -> Result<Option<PathBuf>> {
        Ok(self.project(program)?.options().folder().map(PathBuf::from))
    }

    /// The same for a host that runs every program under one.
    pub(crate) fn sole_project(&self) -> Option<&Path> {
        self.options().folder().filter(|_| self.shared.others.is_none())
    }

    pub(super) fn project(&self, program: &Program) -> Result<Arc<Project>> {
        let Some(others) = self.shared.others.as_ref().filter(|_| !program.has_no_project) else {
            return Ok(self.shared.own.clone());
        };
        let config = match program.source.as_ref().and_then(|source| source.config.clone()) {
            Some(known) => Some(known),
            None => nearest(&program.path)?,
        };
        let Some(config) = config else { return Ok(self.shared.own.clone()) };
        let mut others = locked(others);
        let known = others.entry(config.folder().into()).or_insert_with(|| Project::new(config.clone()));
        // The file may have been edited since.
        if known.config != config {
            *known = Project::new(config);
        }
        Ok(known.clone())
    }
}

fn nearest(file: &Path) -> Result<Option<Arc<Config>>, OptionsError> {
    Locator::new(None).nearest_config(file.parent().unwrap_or(file))
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
