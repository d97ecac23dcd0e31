//! Where one process stands. Nothing here calls a model or a tool, or writes.

use std::fmt;

use algal_contract::{Receipt, Result, Value};
use algal_options::Overrides;
use algal_process::{Interruption, Question, Snapshot, Status, Verified};

use super::notes::Notes;
use crate::host::Host;
use crate::program::Program;
use crate::run::Run;

/// A process, as of one of its records.
#[derive(Clone)]
pub struct Process {
    head: Snapshot,
    program: Program,
    notes: Notes,
    stored: algal_process::Processes,
    host: Host,
}

impl Process {
    pub(super) fn at(head: Snapshot, stored: algal_process::Processes, host: Host) -> Result<Process> {
        let notes = Notes::read(stored.notes(&head.record.name)?.as_ref());
        let program = notes.program(stored.manifest(&head.record)?, &head.record.name);
        Ok(Process { head, program, notes, stored, host })
    }

    /// The same process at a later record.
    pub(super) fn moved_to(self, head: Snapshot) -> Process {
        Process { head, ..self }
    }

    /// Its name, which its store never uses twice.
    pub fn name(&self) -> &str {
        &self.head.record.name
    }

    /// The record, and its digest.
    pub fn head(&self) -> &Snapshot {
        &self.head
    }

    /// Whether it is ready, uncertain, or how its latest run ended.
    pub fn status(&self) -> Status {
        self.head.record.status
    }

    /// Its program, with the source that it was started from, even if that file has since changed.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The host that it was read through.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The overrides that it was started with, less any command, which could hold a secret. They are a reminder:
    /// no later dispatch uses them unasked.
    pub fn started_with(&self) -> &Overrides {
        &self.notes.overrides
    }

    /// Whether it was started with a journal.
    pub fn is_journaled(&self) -> bool {
        !self.notes.no_journal
    }

    /// The same two as the flags of `algal process`.
    #[doc(hidden)]
    pub fn flags(&self) -> Vec<String> {
        super::notes::flags(&self.notes.overrides)
    }

    /// Its latest receipt, if it has finished a run.
    pub fn receipt(&self) -> Result<Option<Receipt>> {
        self.stored.receipt(&self.head.record)
    }

    /// The same as a run, which has its result.
    pub fn run(&self) -> Result<Option<Run>> {
        self.receipt()?.map(|receipt| Run::new(&self.program, receipt)).transpose()
    }

    /// The question that it waits at, if it waits for a person.
    pub fn question(&self) -> Result<Option<Question>> {
        self.stored.question(&self.head.record)
    }

    /// Every record, oldest first.
    pub fn history(&self) -> Result<Vec<Process>> {
        Ok(self.stored.history(self.name())?.into_iter().map(|head| self.clone().moved_to(head)).collect())
    }

    /// Whether it has been retired.
    pub fn is_abandoned(&self) -> Result<bool> {
        self.stored.is_abandoned(self.name())
    }

    /// Whether someone is dispatching it just now.
    pub fn is_running(&self) -> bool {
        self.stored.is_claimed(self.name())
    }

    /// Where it stopped, if it is uncertain and kept a journal.
    pub fn interruption(&self) -> Result<Option<Interruption>> {
        // Only the place is lost if this host cannot replay it.
        self.stored.interruption(&self.head, &self.host.offline(&self.program).unwrap_or_default())
    }

    /// `{header, effects, bytes}` for its latest dispatch.
    pub fn journal(&self) -> Result<Value> {
        self.stored.journal(self.name())
    }

    /// Checks its records, and replays every receipt.
    pub fn verify(&self) -> Result<Verified> {
        self.stored.verify(self.name(), &self.host.offline(&self.program)?)
    }

    /// All of it as one document, which [`Evidence::verify`](super::Evidence::verify) checks with no store.
    pub fn export(&self) -> Result<Value> {
        self.stored.export(self.name(), &self.host.tool_signatures(&self.program)?)
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Process").field("head", &self.head).finish_non_exhaustive()
    }
}
