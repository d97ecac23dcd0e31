//! `process pending`, `approve` and `deny`.

use algal_contract::{Digest, value};
use algal_process::{Decision, Dispatch, Processes};
use algal_runtime::DiskStore;

use super::Output;
use super::dispatch::{Connection, EverydayJournal, conclude, watch};
use crate::commands::parse_digest;
use crate::exit::{Exit, Result};
use crate::host::explain_unknown_tool;
use crate::process::{self, Process, question_value};
use crate::report::columns::paragraphs;
use crate::terminal;

#[derive(clap::Args)]
pub(super) struct Pending {
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Decide {
    /// The process's name
    name: String,
    /// The digest that `pending` prints. It stands for one question, and for exactly what that shows
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    proposal: Digest,
    #[command(flatten)]
    journal: EverydayJournal,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Pending {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let (output, processes) = (self.output.for_people(), Processes::new(store.clone()));
        let (mut values, mut texts) = (Vec::new(), Vec::new());
        let is_whole = process::each(store, false, |head| {
            let question = processes
                .question(&head.record)?
                .filter(|_| head.record.generation < head.record.max_generations);
            let Some(question) = question else { return Ok(()) };
            let process = Process::at(head, store)?;
            if output.is_text() {
                texts.push(process.ask(&question))
            } else {
                values.push(question_value(&process, &question))
            }
            Ok(())
        })?;
        let text = || {
            Ok(if texts.is_empty() {
                super::nothing("nothing waits for a person", store)
            } else {
                paragraphs(texts)
            })
        };
        output.print(&value!({ "pending": values }), text)?;
        Ok(Exit::answer(is_whole))
    }
}

impl Decide {
    pub(super) fn run(self, decision: Decision, store: &DiskStore) -> Result {
        let how = Dispatch { recoveries: self.journal.recoveries(&self.connection)?, woken_by: None };
        let claim = Processes::new(store.clone()).claim(&self.name)?;
        let head = claim.head().clone();
        if !claim.awaits(self.proposal, decision)? {
            drop(claim);
            terminal::note("this decision was made before, and nothing has changed");
            return conclude(head, &self.output.for_people(), true, store);
        }
        claim.check_is_due()?;
        let mut program = Process::at(head, store)?.program;
        let live = self.connection.connect(&mut program, store)?;
        // A decision that could not be acted on is not recorded.
        claim
            .check_can_dispatch(&live.runtime, how)
            .map_err(|error| explain_unknown_tool(&program, error))?;
        claim.decide(self.proposal, decision)?;
        let head = watch(live, claim, &program, |claim, runtime| claim.dispatch(runtime, how), store)?;
        conclude(head, &self.output.for_people(), true, store)
    }
}
