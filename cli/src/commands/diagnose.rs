//! `algal diagnose`, and the same report shown unasked after a run.

use std::io::{self, IsTerminal};

use algal_compiler::{Values, handled_failures};
use algal_contract::Receipt;
use algal_contract::receipt::Outcome;
use algal_runtime::DiskStore;

use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::program::Program;
use crate::recorded::{Recorded, RunArgs};
use crate::report::diagnosis::Drawing;
use crate::terminal::{count, mask_line};
use crate::{files, terminal};

const LISTED_HANDLED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RunArgs,
    #[command(flatten)]
    destination: Destination,
    /// Show no value that the run recorded
    #[arg(long)]
    no_values: bool,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let Recorded { receipt, program, uncertainty, .. } = self.recorded.load(&store)?;
        uncertainty.iter().for_each(|text| terminal::eprint_styled(text));
        let not_source = || {
            usage(format_args!("--source needs a .algal file, and {} has no source", program.path.display()))
        };
        let (findings, compiler) = program.compiled().ok_or_else(not_source)?;
        let diagnosis = compiler
            .diagnose(&findings.entry, &receipt)
            .map_err(files::about(self.recorded.run.display()))?;
        let values = if self.no_values { Values::Hidden } else { Values::Shown };
        self.destination.send(
            || diagnosis.to_value(compiler, values),
            || Drawing { findings, values }.plain(&diagnosis, receipt.work),
            &[program.files(), vec![self.recorded.run.clone()]].concat(),
        )?;
        Ok(Exit::Success)
    }
}

/// Tells someone at a terminal why their run did not finish, and anyone which failures it went on from: with no
/// model at all, a run can complete on its fallbacks.
pub(super) fn volunteer(receipt: &Receipt, program: &Program) {
    let explains = receipt.outcome != Outcome::Complete && io::stderr().is_terminal();
    let handled = handled_failures(receipt);
    if !explains && handled.is_empty() {
        return;
    }
    let diagnosed = program.compiled().and_then(|(findings, compiler)| {
        Some((Drawing { findings, values: Values::Shown }, compiler.diagnose(&findings.entry, receipt).ok()?))
    });
    match diagnosed {
        Some((drawing, diagnosis)) if explains => {
            terminal::eprint_styled(&format!("\n{}", drawing.styled(&diagnosis)))
        }
        Some((drawing, diagnosis)) => list(diagnosis.handled.iter().map(|issue| drawing.one_line(issue))),
        None => {
            list(handled.iter().map(|(path, error)| {
                mask_line(&format!("handled[{}]: {} ({path})", error.code, error.message))
            }))
        }
    }
}

fn list(handled: impl ExactSizeIterator<Item = String>) {
    let total = handled.len();
    if total > 0 {
        terminal::warn(format_args!("the run went on after {}", count(total, "failure")));
    }
    handled.take(LISTED_HANDLED).for_each(terminal::note);
    if total > LISTED_HANDLED {
        terminal::note(format_args!("and {} more, which the receipt records", total - LISTED_HANDLED));
    }
}
