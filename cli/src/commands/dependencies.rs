//! `algal dependencies`: a source project's files, modules and call sites.

use std::path::PathBuf;

use algal::report::Dependencies;
use algal::store::Database;
use algal_contract::Bundle;

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::program::ProgramArgs;
use crate::{files, report};

#[derive(clap::Args)]
#[command(mut_arg("program", |program| program.help("The project's entry, a .algal file")))]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Check that this bundle holds the project
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Share out a run's work among the call sites
    #[arg(long)]
    receipt: Option<PathBuf>,
    /// Bound how often each call can run, and what it can spend
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load_source()?;
        let mut found = Dependencies::of(&program)?;
        if let Some(path) = &self.bundle {
            found =
                files::read(path, files::LARGE, |document| found.with_bundle(&Bundle::parse(&document)?))?;
        }
        if let Some(path) = &self.receipt {
            found = found.with_run(&files::receipt(path, &store)?).map_err(files::about(path.display()))?;
        }
        if self.estimate {
            found = found.with_estimate();
        }
        let inputs: Vec<_> = program.files().into_iter().chain(self.bundle).chain(self.receipt).collect();
        self.destination.send(&found, || report::dependencies::text(&found), &inputs)?;
        Ok(Exit::Success)
    }
}
