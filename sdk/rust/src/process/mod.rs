//! Durable processes: runs that wait for months, survive a kill, and leave evidence that verifies anywhere.

mod ahead;
mod dispatch;
mod error;
mod home;
mod listing;
mod notes;
mod one;
mod settings;
mod start;
mod unattended;
mod upkeep;

use std::path::PathBuf;

use algal_contract::Result;
pub use algal_contract::duration::parse_duration;
use algal_contract::money::Money;
use algal_process::Limit;
pub use algal_process::evidence::{CONTRACT as EVIDENCE_CONTRACT, Evidence};
pub use algal_process::{
    Attributed, Decision, Ended, Interruption, Mailbox, Mailboxes, OpenCall, ProcessEvent, Question, Record,
    Settlement, Snapshot, Standing, Status, Time, Verified, Wait,
};
pub use algal_runtime::durable::NOBODY;

pub use self::ahead::{Step, StepKind};
pub use self::dispatch::Decided;
pub use self::error::ProcessError;
pub use self::one::Process;
pub use self::upkeep::{Checked, Prunable};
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
    /// How many generations a new process's records count up to: one, and one more after each wait. When they are
    /// used up, the last is extended.
    pub max_generations: u64,
    /// Have a new process wait for ever instead, once it has waited so often for a person, a message or a timer.
    pub stops_at_max_generations: bool,
    /// How often in a row a dispatch may be recovered with no call completing, from 1 to 8. By default there is no
    /// limit, and a worker only slows down.
    pub max_recoveries: Option<u64>,
    /// Where the project of a process that is named has gone, if it cannot be found. The process remembers it.
    pub project: Option<PathBuf>,
    /// What a process that is made or named may spend from now on, in all its dispatches and on any host. The process
    /// remembers it, and waits at a request that has no room. An allowance in `run` holds too, and is not remembered.
    pub max_cost: Option<Money>,
    /// The same in model calls.
    pub max_calls: Option<u64>,
    /// For each dispatch.
    pub run: RunOptions,
}

impl Default for ProcessOptions {
    fn default() -> ProcessOptions {
        ProcessOptions {
            max_generations: Record::MAX_GENERATIONS,
            stops_at_max_generations: false,
            max_recoveries: None,
            project: None,
            max_cost: None,
            max_calls: None,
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
        let (standing, head) = self.stored()?.inspect(name)?;
        self.at(standing, head)
    }

    /// Retires one, even a damaged one: it is never dispatched again, and keeps its records. Gives the newest of them,
    /// if that can be read.
    pub fn abandon(&self, name: &str) -> Result<Option<Snapshot>> {
        let stored = self.stored()?;
        stored.abandon(name).map(|()| stored.head(name).ok().map(|(_, head)| head))
    }

    fn at(&self, standing: Standing, head: Snapshot) -> Result<Process> {
        let manifest = self.stored()?.manifest(&head.record)?;
        Process::read(standing, head, manifest, &self.host, self.options.project.as_deref())
    }

    fn given_limit(&self) -> Limit {
        Limit { max_cost: self.options.max_cost, max_calls: self.options.max_calls }
    }

    fn stored(&self) -> Result<algal_process::Processes> {
        self.host.store().map(algal_process::Processes::new)
    }
}
