//! Keeping a store small and sound.

use std::time::Duration;

use algal_contract::{Error, Result, Text};
use algal_process::{Ended, Time};
use algal_store::Freed;

use super::Processes;

/// A process that has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prunable {
    /// Its name.
    pub name: Text,
    /// How it ended.
    pub ended: Ended,
    /// When.
    pub since: Time,
}

/// What a check of a store found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// How many processes it has.
    pub processes: usize,
    /// All that is wrong with it.
    pub problems: Vec<Error>,
}

impl Processes {
    /// Those that ended in one of these ways at least `age` ago, by name. It changes nothing.
    ///
    /// One whose result an application has yet to read is not among them.
    pub fn prunable(&self, ways: &[Ended], age: Duration) -> Result<Vec<Prunable>> {
        let (mut found, awaited) = (self.stored()?.ended(ways, age)?, self.host.store()?.awaited()?);
        found.retain(|(name, ..)| awaited.iter().all(|it| it != name));
        Ok(found.into_iter().map(|(name, ended, since)| Prunable { name, ended, since }).collect())
    }

    /// Removes these for good, with their evidence, and frees their space. Their names are never used again.
    pub fn prune(&self, ended: &[Prunable]) -> Result<Freed> {
        self.stored()?.prune(&Vec::from_iter(ended.iter().map(|it| it.name.clone())))?;
        self.host.store()?.collect(false)
    }

    /// Reads the whole store, and checks its structure, every digest and every process's records. It replays nothing.
    ///
    /// # Errors
    ///
    /// Only if there is no store. One that cannot be read is a problem like any other.
    pub fn check(&self) -> Result<Checked> {
        let store = self.host.store()?;
        if store.exists() == Ok(false) {
            return Err(store.absent());
        }
        let (processes, problems) = self.stored()?.check().unwrap_or_else(|fault| (0, vec![fault]));
        Ok(Checked { processes, problems })
    }
}
