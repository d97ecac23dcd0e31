//! `algal call`.

use algal::store::Database;
use algal_contract::receipt::Outcome;
use algal_contract::{Map, Receipt, Value, value};

use super::run::{keep, sign_off, tell};
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags};
use crate::program::ProgramArgs;
use crate::report;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Take --args as {NAME: value} and name the outputs alike, as the interface does
    #[arg(long)]
    interface: bool,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load_for_running()?;
        let args = if self.interface {
            self.arguments.read_by_interface(&program, &store)
        } else {
            self.arguments.read(&program, &store)
        }?;
        let live = self.host.interactive(&self.executors, &store)?.suspendable();
        live.host.check_can_keep()?;
        let run = live.host.run(&program, args, &live.options)?;
        let (receipt, stored) = (run.receipt(), keep(&run, &live));
        let outputs: Map = if self.interface {
            run.interface_outputs().into_iter().collect()
        } else {
            receipt
                .cells
                .iter()
                .filter_map(|(path, cell)| Some((path.clone(), cell.outputs.as_ref()?)))
                .collect()
        };
        let complete = receipt.outcome == Outcome::Complete;
        terminal::print_json(&Value::of_present([
            ("ok", Some(complete.into())),
            ("outputs", Some(outputs.into())),
            ("receiptDigest", Some(stored.clone().unwrap_or_else(|_| receipt.address()).into())),
            ("manifestDigest", Some(receipt.manifest_digest.into())),
            ("error", (!complete).then(|| error(receipt))),
            ("uncertain", receipt.uncertain_write().map(|_| true.into())),
            ("handled", report::aftermath::handled(receipt)),
            ("receipt", stored.is_err().then(|| receipt.to_value())),
        ]))?;
        sign_off(&run, &live);
        tell(&run, &live, Format::Json);
        Ok(if live.interrupted(&run) { Exit::Interrupted } else { Exit::answer(complete && stored.is_ok()) })
    }
}

fn error(receipt: &Receipt) -> Value {
    match &receipt.failure {
        Some(failure) => failure.error.to_value(),
        None => value!({ "code": "FAILED", "message": receipt.outcome.as_str() }),
    }
}
