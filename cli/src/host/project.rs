//! The `algal.toml` that a program runs under.

use std::path::Path;
use std::sync::Arc;

use algal_contract::{Error, ErrorCode, Result};
use algal_project::host::Key;
use algal_project::{Config, Locator};

pub(crate) struct Project(Arc<Config>);

impl Project {
    /// The nearest at or above the folder of `file`.
    pub(crate) fn around(file: &Path) -> Result<Option<Project>> {
        let found = Locator::new(None).nearest_config(file.parent().unwrap_or(file));
        Ok(found.map_err(|mistake| Error::new(ErrorCode::ParseFailed, mistake.to_string()))?.map(Project))
    }

    pub(super) fn host(&self) -> &algal_project::host::Host {
        self.0.host()
    }

    /// Where its commands run, and its paths start.
    pub(super) fn folder(&self) -> &Path {
        self.0.folder()
    }

    /// Puts the place of an entry in front of an error's message.
    pub(super) fn blame(&self, key: &Key) -> impl Fn(Error) -> Error {
        move |error| Error::new(error.code, self.0.mistake_at(key, error.message).to_string())
    }
}
