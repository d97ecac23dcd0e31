//! One process, and where it stands. Nothing here calls a model or a tool, or writes.

use std::fmt;
use std::path::Path;

use algal_contract::{Error, ErrorCode, Manifest, Reason, Receipt, Result, Value};
use algal_process::{
    Claim, Interruption, Moved, ProcessEvent, Question, Snapshot, Standing, Status, Verified,
};
use algal_runtime::Spending;

use super::notes::Notes;
use super::settings;
use crate::host::{Host, Remedy};
use crate::program::Program;
use crate::run::Run;

/// A process, as of one of its records.
#[derive(Clone)]
pub struct Process {
    head: Snapshot,
    standing: Standing,
    was_idle: bool,
    spent: Spending,
    program: Program,
    notes: Notes,
    stored: algal_process::Processes,
    host: Host,
}

impl Process {
    pub(super) fn new(claim: &Claim, notes: Notes, program: &Program, host: &Host) -> Result<Process> {
        let (head, standing, stored) =
            (claim.head().clone(), claim.standing(), algal_process::Processes::new(host.store()?));
        Ok(Process {
            head,
            standing,
            was_idle: false,
            spent: Spending::default(),
            program: program.clone(),
            notes,
            stored,
            host: host.clone(),
        })
    }

    /// `project` is where someone says that its folder has gone.
    pub(super) fn read(
        standing: Standing,
        head: Snapshot,
        manifest: Manifest,
        host: &Host,
        project: Option<&Path>,
    ) -> Result<Process> {
        let (store, stored) = (host.store()?, algal_process::Processes::new(host.store()?));
        // Naming its project is the way past damaged notes.
        let kept = stored.notes(&standing).or_else(|damage| project.map(|_| None).ok_or(damage))?;
        let notes = Notes::read(kept.as_ref(), store.root(), project);
        let (program, mut remembered) = (notes.program(manifest, standing.notes, host), notes.overrides());
        // An override would hide what Rust has given this host.
        let (has_executors, has_tools) = host.was_given();
        if has_executors {
            (remembered.executor, remembered.responses, remembered.executors) = Default::default();
        }
        remembered.tools.take_if(|_| has_tools);
        let host = host.under(settings::merged(host.overrides(), &remembered));
        Ok(Process {
            head,
            standing,
            was_idle: false,
            spent: Spending::default(),
            program,
            notes,
            stored,
            host,
        })
    }

    pub(super) fn moved(self, Moved { head, standing, is_idle }: Moved, spent: Spending) -> Process {
        Process { head, standing, was_idle: is_idle, spent, ..self }
    }

    pub(super) fn with_notes(self, notes: Notes) -> Process {
        Process { notes, ..self }
    }

    pub(super) fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Whether it stopped at a write whose fate is unknown, and goes on only when someone settles that.
    pub fn needs_settling(&self) -> bool {
        self.interruption()
            .is_ok_and(|found| found.and_then(|it| it.open).is_some_and(|call| !call.is_repeatable))
    }

    /// Words an error of its dispatch for the person who must mend it.
    pub(super) fn explain(&self, error: Error) -> Error {
        let (Some(Reason::UnknownTool { tool, .. }), Some(folder)) =
            (Reason::of(&error), self.lost_project())
        else {
            return self.host.explain(&self.program, error);
        };
        let message = format!(
            "the process `{}` needs the tool \"{tool}\", and its project has been moved or copied from {}",
            self.name(),
            folder.display()
        );
        self.host.advise(Error::new(error.code, message), Remedy::Project)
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

    /// Where its project was, if it can no longer be found. It then runs under no `algal.toml`.
    pub fn lost_project(&self) -> Option<&Path> {
        self.notes.lost_at()
    }

    /// The commands' flags for an overriding model that it does not remember, since that may hold a secret. Its
    /// requests wait until a host has such an override again.
    pub fn withheld_flags(&self) -> &[String] {
        self.notes.withheld_flags()
    }

    /// Whether it remembers a limit on cost or calls, and waits because a request had no room.
    pub fn is_at_its_limit(&self) -> bool {
        !self.notes.limit.is_none() && self.standing.reason == Some(Reason::AllowanceSpent.to_string())
    }

    /// What it waits for, why and since when, as of the moment when it was read.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// Whether it comes from a dispatch that found nothing new, and so left it as it was.
    pub fn was_idle(&self) -> bool {
        self.was_idle
    }

    /// What the dispatch that it comes from spent on live model calls. Nothing, if it was only read.
    pub fn spent(&self) -> Spending {
        self.spent
    }

    /// All that has happened to it, oldest first.
    pub fn events(&self) -> Result<Vec<ProcessEvent>> {
        self.stored.events(Some(self.name()), 0, u32::MAX)
    }

    /// Its latest receipt, if it has finished a run.
    pub fn receipt(&self) -> Result<Option<Receipt>> {
        self.stored.receipt(&self.extended()?.as_ref().unwrap_or(&self.head).record)
    }

    fn extended(&self) -> Result<Option<Snapshot>> {
        let is_under_way = self.status() == Status::Uncertain && self.standing.head == self.head.digest;
        if is_under_way { self.stored.extended(&self.head) } else { Ok(None) }
    }

    /// The same as a run, which has its result.
    pub fn run(&self) -> Result<Option<Run>> {
        self.receipt()?
            .map(|receipt| Ok(Run::new(&self.program, receipt)?.having_spent(self.spent)))
            .transpose()
    }

    /// The question that it waits at, if it waits for a person.
    pub fn question(&self) -> Result<Option<Question>> {
        self.stored.question(&self.head.record)
    }

    /// Every record, oldest first.
    pub fn history(&self) -> Result<Vec<Process>> {
        Ok(self
            .stored
            .history(self.name())?
            .into_iter()
            .map(|head| Process { head, ..self.clone() })
            .collect())
    }

    /// Whether it has been retired.
    pub fn is_abandoned(&self) -> bool {
        self.standing.is_abandoned
    }

    /// Whether it will never be dispatched again: its status is final, or it has been retired.
    pub fn has_ended(&self) -> bool {
        self.is_abandoned() || !matches!(self.status(), Status::Ready | Status::Uncertain | Status::SUSPENDED)
    }

    /// Whether someone is dispatching it just now.
    pub fn is_running(&self) -> bool {
        self.stored.is_claimed(self.name())
    }

    /// The same as of when it was read, although that dispatch may have ended since.
    #[doc(hidden)]
    pub fn was_running(&self) -> bool {
        let has_moved = || self.stored.head(self.name()).is_ok_and(|(now, _)| now != self.standing);
        !self.has_ended() && (self.is_running() || (self.status() == Status::Uncertain && has_moved()))
    }

    /// Where it stopped, if it is uncertain.
    pub fn interruption(&self) -> Result<Option<Interruption>> {
        // Only the place is lost if this host cannot replay it.
        let find =
            || self.stored.interruption(&self.head, &self.host.offline(&self.program).unwrap_or_default());
        (self.status() == Status::Uncertain).then(find).transpose()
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
    ///
    /// # Errors
    ///
    /// While its last generation is being extended, unless it is abandoned: the evidence would lack finished work.
    pub fn export(&self) -> Result<Value> {
        let evidence = self.stored.export(self.name(), &self.host.tool_signatures(&self.program)?)?;
        // The head may have moved since this was read.
        let (standing, head) = self.stored.inspect(self.name())?;
        let is_extending = head.record.status == Status::Uncertain && self.stored.extended(&head)?.is_some();
        let has_moved = evidence.get("head") != Some(&head.digest.into());
        let is_last = head.record.generation == head.record.max_generations;
        if !standing.is_abandoned && (is_extending || (is_last && has_moved)) {
            let message = format!(
                "the process `{}` is in the middle of a dispatch, so its evidence could lack finished work; export it once that has ended",
                self.name()
            );
            return Err(Error::new(ErrorCode::IoFailed, message));
        }
        Ok(evidence)
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Process").field("head", &self.head).finish_non_exhaustive()
    }
}
