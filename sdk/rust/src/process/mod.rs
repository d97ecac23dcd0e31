//! Durable processes: runs that wait for days, survive a kill, and leave evidence that verifies anywhere.

mod dispatch;
mod error;
mod notes;
mod standing;
mod start;

use algal_contract::{Result, Text};
pub use algal_process::evidence::{CONTRACT as EVIDENCE_CONTRACT, Evidence};
pub use algal_process::{
    Decision, Interruption, Mailbox, Mailboxes, Question, Record, Snapshot, Status, Verified,
};
pub use algal_runtime::durable::NOBODY;

pub use self::dispatch::Decided;
pub use self::error::ProcessError;
pub use self::standing::Process;
use crate::host::{Host, RunOptions};

/// The processes in a host's store.
#[derive(Clone, Debug)]
pub struct Processes {
    host: Host,
    options: ProcessOptions,
}

/// How processes are created and dispatched.
#[derive(Clone, Debug)]
pub struct ProcessOptions {
    /// How often a new process may be dispatched: once, and once more after each wait.
    pub max_generations: u64,
    /// How often a killed dispatch may be recovered. With `None` it keeps no journal, and cannot be.
    pub recoveries: Option<u64>,
    /// For each dispatch. With a journal, requests go one at a time.
    pub run: RunOptions,
}

impl Default for ProcessOptions {
    fn default() -> ProcessOptions {
        ProcessOptions {
            max_generations: Record::MAX_GENERATIONS,
            recoveries: Some(2),
            run: RunOptions::default(),
        }
    }
}

impl Host {
    /// The processes in its store. Without a store, all that is asked of them fails.
    pub fn processes(&self) -> Processes {
        Processes { host: self.clone(), options: ProcessOptions::default() }
    }
}

impl Processes {
    /// The same processes, handled in another way.
    #[must_use]
    pub fn with(self, options: ProcessOptions) -> Processes {
        Processes { options, ..self }
    }

    /// Reads one, and checks its records.
    pub fn open(&self, name: &str) -> Result<Process> {
        self.at(self.stored()?.inspect(name)?)
    }

    /// The newest record of each that has not been abandoned, or of `all`. A damaged one hides no other.
    pub fn list(&self, all: bool) -> Result<impl Iterator<Item = Result<Snapshot, ProcessError>> + use<>> {
        let stored = self.stored()?;
        Ok(stored.names()?.into_iter().filter_map(move |name: Text| {
            let read = || match stored.head(&name)? {
                Some(head) if all || !stored.is_abandoned(&name)? => Ok(Some(head)),
                _ => Ok(None),
            };
            read().map_err(ProcessError::of(&name)).transpose()
        }))
    }

    /// Each that waits for a person and could go on, with its question.
    pub fn pending(&self) -> Result<impl Iterator<Item = Result<(Process, Question), ProcessError>>> {
        let stored = self.stored()?;
        self.each(move |head| {
            let question = stored.question(&head.record)?;
            let question = question.filter(|_| head.record.generation < head.record.max_generations);
            Ok(question.map(|question| self.at(head).map(|process| (process, question))).transpose()?)
        })
    }

    /// Retires one: it is never dispatched again, and keeps its records.
    pub fn abandon(&self, name: &str) -> Result<Snapshot> {
        let claim = self.stored()?.claim(name)?;
        claim.abandon().map(|()| claim.head().clone())
    }

    /// What `visit` makes of each process that has not been abandoned, where it makes anything.
    fn each<T>(
        &self,
        mut visit: impl FnMut(Snapshot) -> Result<Option<T>, ProcessError>,
    ) -> Result<impl Iterator<Item = Result<T, ProcessError>>> {
        Ok(self.list(false)?.filter_map(move |head| {
            let named = head.and_then(|head| {
                let name = head.record.name.clone();
                visit(head).map_err(|error| ProcessError { name, ..error })
            });
            named.transpose()
        }))
    }

    fn at(&self, head: Snapshot) -> Result<Process> {
        Process::at(head, self.stored()?, self.host.clone())
    }

    fn stored(&self) -> Result<algal_process::Processes> {
        self.host.store().map(algal_process::Processes::new)
    }
}
