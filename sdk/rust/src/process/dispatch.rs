//! Moving a process on.

use algal_contract::{Digest, Error, ErrorCode, Receipt, Result};
use algal_process::{Claim, Decision, Dispatch, Snapshot, Status, Stopped};
use algal_runtime::Runtime;

use super::{Process, ProcessError, Processes};
use crate::program::{Arguments, Program};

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
    /// Answers the question that `proposal` stands for, and runs the process until it ends or waits again.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` for a proposal that it does not wait at, or the opposite of an earlier decision. A decision
    /// that this host could not act on is not recorded.
    pub fn decide(&self, name: &str, proposal: Digest, decision: Decision) -> Result<Decided, ProcessError> {
        let (how, claim) = (self.how(None)?, self.stored()?.claim(name)?);
        if !claim.awaits(proposal, decision)? {
            return Ok(Decided { process: self.at(claim.head().clone())?, is_new: false });
        }
        claim.check_is_due()?;
        let process = self.at(claim.head().clone())?;
        let (program, runtime) = (process.program(), self.connect(process.program())?);
        claim.check_can_dispatch(&runtime, how).map_err(|error| self.host.explain(program, error))?;
        claim.decide(proposal, decision)?;
        let head = self.move_on(program, claim, |claim| claim.dispatch(runtime, how))?;
        Ok(Decided { process: process.moved_to(head), is_new: true })
    }

    /// Runs a process that is ready or suspended, for one generation.
    pub fn tick(&self, name: &str) -> Result<Process, ProcessError> {
        let how = self.how(None)?;
        self.dispatch(self.stored()?.claim(name)?, how)
    }

    /// Finishes a dispatch that was killed. `intent` is the digest of the uncertain head. No call that its journal
    /// shows as completed is repeated, and a write whose fate is unknown blocks it.
    pub fn recover(&self, name: &str, intent: Digest) -> Result<Process, ProcessError> {
        self.check_sequential()?;
        let claim = self.stored()?.claim(name)?;
        claim.check_can_recover(intent)?;
        let process = self.at(claim.head().clone())?;
        let runtime = self.connect(process.program())?;
        let head = self.move_on(process.program(), claim, |claim| claim.recover(runtime, intent))?;
        Ok(process.moved_to(head))
    }

    /// Dispatches each process that is new or that a message has woken, one for each item that is taken.
    pub fn schedule(&self) -> Result<impl Iterator<Item = Result<Process, ProcessError>>> {
        self.how(None)?;
        let (stored, mailboxes) = (self.stored()?, self.host.mailboxes()?);
        self.each(move |head| {
            if mailboxes.cause_to_wake(&head.record)?.is_none() {
                return Ok(None);
            }
            let Some(claim) = stored.try_claim(&head.record.name)? else { return Ok(None) };
            // Someone else may have moved it on since.
            let Some(cause) = mailboxes.cause_to_wake(&claim.head().record)? else { return Ok(None) };
            self.dispatch(claim, self.how(Some(&cause))?).map(Some)
        })
    }

    fn dispatch(&self, claim: Claim, how: Dispatch) -> Result<Process, ProcessError> {
        claim.check_is_due()?;
        let process = self.at(claim.head().clone())?;
        let program = process.program();
        // With such arguments, source would skip a part of itself.
        if process.status() == Status::Ready && program.has_source() {
            Arguments::by_cell((&process.head().record.args).into())?.check_complete(program).map_err(
                |error| {
                    Error::new(
                        error.code,
                        format!("{}; abandon the process, and start another", error.message),
                    )
                },
            )?;
        }
        let runtime = self.connect(program)?;
        let head = self.move_on(program, claim, |claim| claim.dispatch(runtime, how))?;
        Ok(process.moved_to(head))
    }

    pub(super) fn connect(&self, program: &Program) -> Result<Runtime> {
        Ok(self.host.live(program, &self.options.run)?.0)
    }

    pub(super) fn how<'a>(&self, woken_by: Option<&'a str>) -> Result<Dispatch<'a>> {
        let recoveries = self.options.recoveries;
        recoveries.map(|_| self.check_sequential()).transpose()?;
        Ok(Dispatch { recoveries, woken_by })
    }

    /// A journal takes calls one at a time: of several under way, a kill would leave each one uncertain.
    fn check_sequential(&self) -> Result<()> {
        let message = "a journaled dispatch sends one request at a time; leave out `jobs`, or the journal";
        if self.options.run.jobs > 1 { Err(Error::new(ErrorCode::ParseFailed, message)) } else { Ok(()) }
    }

    /// Has `run` move the process on. If that stops half-way, the error says where it stands.
    pub(super) fn move_on(
        &self,
        program: &Program,
        claim: Claim,
        run: impl FnOnce(Claim) -> Result<(Snapshot, Receipt), Stopped>,
    ) -> Result<Snapshot, ProcessError> {
        let (before, made) = (claim.head().clone(), claim.receipt().map(|checkpoint| checkpoint.work));
        let ran = self.host.announce(program, made, &self.options.run, || run(claim));
        ran.map(|(head, _)| head).map_err(|Stopped { error, unstored }| {
            let name = before.record.name.clone();
            let process = self.open(&name).ok().filter(|now| *now.head() != before).map(Box::new);
            ProcessError { name, error: self.host.explain(program, error), process, unstored }
        })
    }
}
