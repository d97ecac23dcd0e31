//! `algal run`, and the ending that `resume` shares with it.

use std::io::{self, IsTerminal};

use algal_contract::receipt::Outcome;
use algal_runtime::DiskStore;

use super::keep;
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags, Ran, Start};
use crate::memory;
use crate::program::{Program, ProgramArgs};
use crate::report;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, mut store: DiskStore) -> Result {
        let mut program = self.program.load_for_running()?;
        let args = self.arguments.read(&program)?;
        self.ending.prepare(&store)?;
        let ran = self.host.run(&mut program, Start::Fresh(&args), &self.executors, &mut store)?;
        let ended = self.ending.finish(&ran, &program, &mut store);
        memory::leave((ran, program));
        ended
    }
}

// What becomes of a new receipt.
#[derive(clap::Args)]
pub(super) struct Ending {
    /// json prints the receipt, text the result
    #[arg(long, default_value = "json")]
    format: Format,
    /// Keep the program and the receipt in the store
    #[arg(long)]
    write: bool,
}

impl Ending {
    pub(super) fn prepare(&self, store: &DiskStore) -> algal_contract::Result<()> {
        if self.write { keep::check(store) } else { Ok(()) }
    }

    pub(super) fn finish(&self, ran: &Ran, program: &Program, store: &mut DiskStore) -> Result {
        let receipt = &ran.receipt;
        let address = self.write.then(|| keep::keep(receipt, program, store));
        if let Some(Ok(address)) = address {
            terminal::note(format_args!(
                "stored manifest {}\nstored receipt {address}",
                receipt.manifest_digest
            ));
        }
        let (is_stored, is_lost) = (matches!(address, Some(Ok(_))), matches!(address, Some(Err(_))));
        let printed = self.print(ran, program);
        let is_unrecorded = printed.is_err() && !is_stored && !receipt.effects.is_empty();
        if is_unrecorded || (is_lost && self.format == Format::Text) {
            report::aftermath::rescue(receipt);
        }
        printed?;
        report::aftermath::tell(receipt, program, &ran.hints);
        Ok(Exit::answer(receipt.outcome == Outcome::Complete && !is_lost))
    }

    fn print(&self, ran: &Ran, program: &Program) -> Result<()> {
        let receipt = &ran.receipt;
        match self.format {
            Format::Json => {
                terminal::print_receipt(receipt)?;
                sign_off(ran);
            }
            Format::Text if receipt.outcome == Outcome::Complete => {
                match report::receipt::result(receipt, &program.manifest) {
                    Some(result) => terminal::print_value(&result)?,
                    None => terminal::warn("the run produced no result"),
                }
                terminal::note(tally(ran));
            }
            Format::Text => terminal::print_text(&report::receipt::summary(receipt))?,
        }
        Ok(())
    }
}

/// Ends with one line for someone at a terminal, whose standard output went elsewhere or was JSON.
pub(super) fn sign_off(ran: &Ran) {
    if io::stderr().is_terminal() {
        terminal::note(tally(ran));
    }
}

fn tally(Ran { receipt, spent, .. }: &Ran) -> String {
    let spent = spent.iter().filter(|_| io::stderr().is_terminal());
    spent.fold(report::receipt::headline(receipt), |line, spent| line + "; " + spent)
}
