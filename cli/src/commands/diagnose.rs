//! `algal diagnose`, and the same report shown unasked after a run.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use algal_compiler::{Compiler, Dialect, Values};
use algal_contract::Receipt;
use algal_runtime::DiskStore;

use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::program::{Program, RootFlag};
use crate::report::Findings;
use crate::report::diagnosis::Drawing;
use crate::{files, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    receipt: PathBuf,
    /// The .algal file that was run
    #[arg(long, value_name = "FILE")]
    source: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Show no value that the run recorded
    #[arg(long)]
    no_values: bool,
    #[command(flatten)]
    root: RootFlag,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let receipt = files::receipt(&self.receipt, &store)?;
        let program = Program::load(&self.source, &self.root, Dialect::Extended)?;
        let not_source =
            || usage(format_args!("--source needs a .algal file, not {}", self.source.display()));
        let (findings, compiler) = source(&program).ok_or_else(not_source)?;
        let diagnosis =
            compiler.diagnose(&findings.entry, &receipt).map_err(files::about(self.receipt.display()))?;
        let values = if self.no_values { Values::Hidden } else { Values::Shown };
        self.destination.send(
            || diagnosis.to_value(compiler, values),
            || Drawing { findings, values }.plain(&diagnosis, receipt.work),
            &[program.files(), vec![self.receipt.clone()]].concat(),
        )?;
        Ok(Exit::Success)
    }
}

/// Tells someone at a terminal why their run did not finish. Scripts get nothing more than the receipt.
pub(super) fn volunteer(receipt: &Receipt, program: &Program) {
    if io::stderr().is_terminal()
        && let Some((findings, compiler)) = source(program)
        && let Ok(diagnosis) = compiler.diagnose(&findings.entry, receipt)
    {
        terminal::eprint_styled(&format!(
            "\n{}",
            Drawing { findings, values: Values::Shown }.styled(&diagnosis)
        ));
    }
}

fn source(program: &Program) -> Option<(&Findings, &Compiler)> {
    let findings = &program.source.as_ref()?.warnings;
    Some((findings, findings.compiler.as_ref()?))
}
