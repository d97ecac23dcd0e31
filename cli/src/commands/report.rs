//! `algal report`.

use std::path::PathBuf;

use algal_compiler::{Dialect, Values};
use algal_contract::Receipt;
use algal_diagram::{Remarks, Replay, View};
use algal_runtime::{DiskStore, Overlay};

use super::diagram::{deliver, subject};
use crate::exit::Result;
use crate::files;
use crate::host::HostFlags;
use crate::program::{Program, RootFlag};
use crate::report::diagnosis::Drawing;
use crate::report::receipt::summary;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    receipt: PathBuf,
    /// The .algal file that was run, or its manifest or bundle [default: the stored manifest]
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Write the page here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let receipt = files::receipt(&self.receipt, &store)?;
        let mut program = match &self.source {
            Some(path) => Program::load(path, &self.root, Dialect::Extended)?,
            None => Program::stored(&receipt, &self.receipt, &store)?,
        };
        let runtime = self.host.offline(&mut program)?;
        let subject = subject(&program, &program, Some((&receipt, &self.receipt)))?;
        let mut store = Overlay::new(&store);
        program.put_values(&mut store)?;
        let replay = match runtime.verify(&receipt, &program.manifest, &store) {
            Ok(found) if found.is_ok() => Replay::Same,
            Ok(found) => {
                terminal::warn("the receipt does not verify; the page says how its replay differs");
                Replay::Different(found.mismatches)
            }
            Err(error) => {
                let reason = crate::host::explain_unknown_tool(&program, error).message;
                terminal::warn(format_args!("the run could not be replayed: {reason}"));
                Replay::Impossible(reason)
            }
        };
        let remarks = Remarks { replay: Some(replay), explanation: explanation(&program, &receipt) };
        let view = if program.source.is_some() { View::Source } else { View::Exact };
        let page = subject.page(view, None, &remarks).map_err(files::about(self.receipt.display()))?;
        deliver(page, self.out.as_deref(), &[program.files(), vec![self.receipt.clone()]].concat())
    }
}

/// What `diagnose` says, unless there is nothing to explain.
fn explanation(program: &Program, receipt: &Receipt) -> Option<String> {
    let is_clean = receipt.outcome == algal_contract::receipt::Outcome::Complete
        && algal_compiler::handled_failures(receipt).is_empty();
    let diagnosed = || {
        let (findings, compiler) = program.compiled()?;
        let diagnosis = compiler.diagnose(&findings.entry, receipt).ok()?;
        Some(Drawing { findings, values: Values::Shown }.plain(&diagnosis, receipt.work))
    };
    (!is_clean).then(|| diagnosed().unwrap_or_else(|| summary(receipt)))
}
