//! Moving on a process that someone names.

use algal_contract::{Digest, Error, ErrorCode, Result};
use algal_process::{Attributed, Claim, Decision, Dispatch, Moved, Settlement, Status, Stopped};
use algal_runtime::Runtime;

use super::{Process, ProcessError, Processes};
use crate::host::Remedy;
use crate::program::Arguments;

/// What came of a decision.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decided {
    /// The process as it now stands.
    pub process: Process,
    /// False if the same decision had been made and used before, so that nothing has changed.
    pub is_new: bool,
}

impl Processes {
    /// Answers the question that `proposal` stands for, and runs the process until it ends or waits again. `decision`
    /// is a [`Decision`], or an [`Attributed`] one.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` for a proposal that it does not wait at, or the opposite of an earlier decision. A decision
    /// that this host could not act on is not recorded.
    pub fn decide(
        &self,
        name: &str,
        proposal: Digest,
        decision: impl Into<Attributed<Decision>>,
    ) -> Result<Decided, ProcessError> {
        let (mut claim, decision) = (self.stored()?.claim(name)?, decision.into());
        if !claim.awaits(proposal, decision.what)? {
            return Ok(Decided { process: self.claimed(&claim)?, is_new: false });
        }
        claim.decide(proposal, &decision);
        Ok(Decided { process: self.dispatch(claim)?, is_new: true })
    }

    /// Runs a process that is ready or suspended, until it ends or waits. If it finds nothing new, it stays as it is.
    pub fn tick(&self, name: &str) -> Result<Process, ProcessError> {
        self.dispatch(self.stored()?.claim(name)?)
    }

    /// Moves a process on as far as it can go with nobody's help: it is recovered or ticked, unless it has ended, is
    /// running, or waits for a person.
    pub fn carry_on(&self, process: Process) -> Result<Process, ProcessError> {
        let is_asking = process.question()?.is_some_and(|it| it.decision.is_none() && !it.has_expired());
        match process.status() {
            _ if process.has_ended() || process.is_running() || is_asking || process.needs_settling() => {
                Ok(process)
            }
            Status::Uncertain => self.recover(process.name(), process.head().digest),
            _ => self.tick(process.name()),
        }
    }

    /// Finishes a dispatch that was killed. `intent` is the digest of the uncertain head. No call that its journal
    /// shows as completed is repeated, and a write whose fate is unknown blocks it until that is [settled](Self::settle).
    pub fn recover(&self, name: &str, intent: Digest) -> Result<Process, ProcessError> {
        let claim = self.stored()?.claim(name)?;
        claim.check_can_recover(intent)?;
        let (process, runtime) = self.connect(&claim, true)?;
        self.move_on(process, claim, runtime, |claim, runtime| claim.recover(runtime, &self.how()))
    }

    /// Records what became of the call that left a process uncertain, and runs it until it ends or waits. With a `key`,
    /// it must be the call with that idempotency key. `settlement` is a [`Settlement`], or an [`Attributed`] one.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` if there is no such call, and `TYPE_MISMATCH` for an answer that the program would refuse.
    /// Nothing is recorded then, nor if this host could not go on.
    pub fn settle(
        &self,
        name: &str,
        key: Option<Digest>,
        settlement: impl Into<Attributed<Settlement>>,
    ) -> Result<Process, ProcessError> {
        let (mut claim, settlement) = (self.stored()?.claim(name)?, settlement.into());
        if claim.is_unrecorded()? {
            let intent = claim.head().digest;
            drop(claim);
            // This stops before the first call that could need settling. Only a key shows that it is the one meant.
            match self.recover(name, intent) {
                Err(stopped)
                    if key.is_some() && stopped.process.as_ref().is_some_and(|it| it.needs_settling()) => {}
                ended => return ended,
            }
            claim = self.stored()?.claim(name)?;
        }
        let (process, runtime) = self.connect(&claim, true)?;
        let tools = process.host().tool_signatures(process.program())?;
        runtime.admit(claim.manifest(), &self.host.store()?).map_err(|it| process.explain(it.into()))?;
        claim.settle(&settlement, key, &tools, &runtime)?;
        self.move_on(process, claim, runtime, |claim, runtime| claim.recover(runtime, &self.how()))
    }

    pub(super) fn dispatch(&self, claim: Claim) -> Result<Process, ProcessError> {
        claim.check_is_due()?;
        let (process, runtime) = self.connect(&claim, true)?;
        self.move_on(process, claim, runtime, |claim, runtime| claim.dispatch(runtime, &self.how()))
    }

    /// The process, and a runtime with its own project's models and tools. If `is_named`, the host's overrides are meant
    /// for this process alone, and it remembers them.
    pub(super) fn connect(&self, claim: &Claim, is_named: bool) -> Result<(Process, Runtime)> {
        let process = self.claimed(claim)?;
        let (host, program, notes) = (process.host(), process.program(), process.notes());
        if let Some((own, its)) =
            self.host.sole_project().zip(notes.project()).filter(|(own, its)| own != its)
        {
            let message = format!(
                "the process `{}` belongs to the project in {}, and this host has the tools of {}",
                process.name(),
                its.display(),
                own.display()
            );
            return Err(self.host.advise(Error::new(ErrorCode::CapabilityDenied, message), Remedy::Project));
        }
        // With such arguments, source would skip a part of itself.
        if process.status() == Status::Ready && program.has_source() {
            let advised = |error: Error| {
                Error::new(error.code, format!("{}; abandon the process, and start another", error.message))
            };
            Arguments::by_cell((&process.head().record.args).into())?
                .check_complete(program)
                .map_err(advised)?;
        }
        let script = host.script(program, claim.receipt())?;
        let runtime =
            host.live(program, &self.options.run, script).map_err(|error| process.explain(error))?;
        let mut notes = if is_named { notes.remembering(program, host)? } else { notes.clone() };
        notes.limit = claim.renew(notes.limit, self.given_limit())?;
        let runtime = claim.hold_to(notes.limit, runtime)?;
        let kept = notes.to_value()?;
        if notes.lost_at().is_none() && claim.standing().notes != Some(kept.digest()) {
            claim.leave_notes(kept);
        }
        Ok((process.with_notes(notes), runtime))
    }

    pub(super) fn how(&self) -> Dispatch {
        Dispatch { max_recoveries: self.options.max_recoveries, ..Dispatch::default() }
    }

    /// Has `run` move the process on. If that stops half-way, the error says where it stands.
    pub(super) fn move_on(
        &self,
        process: Process,
        claim: Claim,
        runtime: Runtime,
        run: impl FnOnce(&Claim, Runtime) -> Result<Moved, Stopped>,
    ) -> Result<Process, ProcessError> {
        let (before, made) = (claim.standing(), claim.receipt().map(|checkpoint| checkpoint.work));
        let (ran, spent) =
            self.host.announce(process.program(), made, &self.options.run, runtime, |it| run(&claim, it));
        let has_changed = claim.standing() != before;
        drop(claim);
        match ran {
            Ok(moved) => Ok(process.moved(moved, spent)),
            Err(Stopped { error, unstored }) => Err(ProcessError {
                name: process.name().into(),
                error: process.explain(error),
                process: has_changed.then(|| self.open(process.name()).ok()).flatten().map(Box::new),
                unstored,
            }),
        }
    }

    fn claimed(&self, claim: &Claim) -> Result<Process> {
        let (head, manifest) = (claim.head().clone(), claim.manifest().clone());
        Process::read(claim.standing(), head, manifest, &self.host, self.options.project.as_deref())
    }
}
