//! `algal run`, and the ending that `resume` shares with it.

use algal_contract::Receipt;
use algal_contract::receipt::Outcome;
use algal_runtime::{DiskStore, Store};

use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags};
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
        let mut program = self.program.load()?;
        let args = self.arguments.read(&program)?;
        let receipt =
            self.host.run(&mut program, &self.executors, &mut store, |runtime, manifest, store| {
                runtime.run(manifest, &args, store)
            })?;
        self.ending.finish(&receipt, &program, &mut store)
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
    pub(super) fn finish(&self, receipt: &Receipt, program: &Program, store: &mut DiskStore) -> Result {
        if self.write {
            program.put(store)?;
            let address = store.put_receipt(receipt)?;
            terminal::note(format_args!(
                "stored manifest {}\nstored receipt {address}",
                receipt.manifest_digest
            ));
        }
        let complete = receipt.outcome == Outcome::Complete;
        match self.format {
            Format::Json => terminal::print_json(&receipt.to_value())?,
            Format::Text if complete => {
                match report::receipt::result(receipt, &program.manifest) {
                    Some(result) => terminal::print_text(&result)?,
                    None => terminal::warn("the run produced no result"),
                }
                terminal::note(report::receipt::summary(receipt));
            }
            Format::Text => terminal::print_text(&report::receipt::summary(receipt))?,
        }
        super::diagnose::volunteer(receipt, program);
        Ok(Exit::answer(complete))
    }
}
