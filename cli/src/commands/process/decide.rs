//! `process pending`, `approve` and `deny`.

use algal::process::{Decided, Decision};
use algal::store::DiskStore;
use algal_contract::{Digest, Value, value};

use super::Output;
use super::dispatch::{Connection, DefaultJournal, conclude};
use crate::commands::parse_digest;
use crate::exit::{Exit, Result};
use crate::report::columns::paragraphs;
use crate::{process, terminal};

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
    journal: DefaultJournal,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Pending {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let (output, processes) = (self.output.for_people(), super::stored(store)?);
        let (pending, is_whole) = process::sound(processes.pending()?, usize::MAX);
        let pending = pending.iter();
        if !output.is_text() {
            let questions: Value =
                pending.map(|(process, question)| process::question_value(process, question)).collect();
            terminal::print_json(&value!({ "pending": questions }))?;
        } else if pending.len() == 0 {
            terminal::print_styled(&super::nothing("nothing waits for a person", store))?;
        } else {
            terminal::print_styled(&paragraphs(
                pending.map(|(process, question)| process::ask(process, question)),
            ))?;
        }
        Ok(Exit::answer(is_whole))
    }
}

impl Decide {
    pub(super) fn run(self, decision: Decision, store: &DiskStore) -> Result {
        let processes = self.connection.dispatcher(self.journal.recoveries(), store)?;
        let Decided { process, is_new, .. } =
            processes.decide(&self.name, self.proposal, decision).map_err(process::stopped)?;
        if !is_new {
            terminal::note("this decision was made before, and nothing has changed");
        }
        conclude(&process, &self.output.for_people(), true)
    }
}
