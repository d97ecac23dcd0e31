//! A durable process as the commands see it: its head, its program, and how to speak of it.

mod notes;
mod state;

use algal_contract::Result;
use algal_process::{Processes, Snapshot};
use algal_runtime::DiskStore;

pub(crate) use notes::Notes;
pub(crate) use state::question_value;

use crate::program::Program;

/// The folder that `--dir` defaults to.
pub(crate) const DEFAULT_STORE: &str = ".algal";

pub(crate) struct Process {
    pub(crate) processes: Processes,
    pub(crate) store: DiskStore,
    pub(crate) head: Snapshot,
    /// With the source that it was started from, even if that file has since changed.
    pub(crate) program: Program,
    notes: Notes,
}

impl Process {
    /// Reads one, and checks its chain.
    pub(crate) fn named(name: &str, store: &DiskStore) -> Result<Process> {
        Process::at(Processes::new(store.clone()).inspect(name)?, store)
    }

    pub(crate) fn at(head: Snapshot, store: &DiskStore) -> Result<Process> {
        let processes = Processes::new(store.clone());
        let notes = Notes::read(processes.notes(&head.record.name)?.as_ref());
        let program = notes.program(processes.manifest(&head.record)?, &head.record.name);
        Ok(Process { processes, store: store.clone(), head, program, notes })
    }

    pub(crate) fn name(&self) -> &str {
        &self.head.record.name
    }

    /// The words of `algal process VERB NAME …`, with the flags that it was started with if it dispatches.
    fn command(&self, verb: &str, more: &[&str]) -> Vec<String> {
        let mut words = Vec::from_iter(
            ["algal", "process", verb, self.name()].iter().chain(more).map(|word| word.to_string()),
        );
        let takes_flag = |flag: &&String| *flag != "--no-journal" || ["approve", "deny"].contains(&verb);
        words.extend(self.notes.flags.iter().filter(|_| verb != "abandon").filter(takes_flag).cloned());
        if self.store.root() != DEFAULT_STORE {
            words.extend(["--dir".into(), self.store.root().to_string_lossy().into_owned()]);
        }
        words
    }
}

/// The processes that have not been abandoned, or `all`. One that is damaged is reported, and hides no other.
pub(crate) fn each(
    store: &DiskStore,
    all: bool,
    mut visit: impl FnMut(Snapshot) -> Result<()>,
) -> Result<bool> {
    let processes = Processes::new(store.clone());
    let mut is_whole = true;
    for name in processes.names()? {
        let mut read = || match processes.head(&name)? {
            Some(head) if all || !processes.is_abandoned(&name)? => visit(head),
            _ => Ok(()),
        };
        if let Err(error) = read() {
            crate::terminal::warn(format_args!("passed over `{name}`: {error}"));
            is_whole = false;
        }
    }
    Ok(is_whole)
}
