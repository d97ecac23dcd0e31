//! A run to explain: a receipt, a process by its name, or a file of evidence.

use std::path::{Path, PathBuf};

use algal::Program;
use algal::process::{EVIDENCE_CONTRACT, Evidence, Process, Status};
use algal::store::Database;
use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Receipt, Value};

use crate::exit::Result;
use crate::host::HostFlags;
use crate::program::RootFlag;
use crate::{files, process};

#[derive(clap::Args)]
pub(crate) struct RunArgs {
    /// A receipt file, a stored receipt's address, the name of a process, or a file of its evidence
    #[arg(value_name = "RECEIPT")]
    pub(crate) run: PathBuf,
    /// The .algal file that was run [default: what a process was started from]
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
}

pub(crate) struct Recorded {
    pub(crate) receipt: Receipt,
    pub(crate) program: Program,
    /// It has replayed already, as part of evidence.
    pub(crate) is_verified: bool,
    /// What a process that is uncertain did after this receipt, with colour codes.
    pub(crate) uncertainty: Option<String>,
}

impl RunArgs {
    pub(crate) fn new(run: &Path, source: &Path, root: &RootFlag) -> RunArgs {
        RunArgs { run: run.into(), source: Some(source.into()), root: root.clone() }
    }

    /// The process that is meant, if one is. A file of the same name comes first.
    pub(crate) fn process(&self, store: &Database) -> Result<Option<Process>> {
        let name = self.run.to_str().filter(|name| is_id(name) && !self.run.is_file());
        let found = name.map(|name| HostFlags::default().offline(store)?.processes().open(name)).transpose();
        Ok(found.map_err(|error| match error.code {
            ErrorCode::StoreMiss => Error::new(
                ErrorCode::ParseFailed,
                format!("{}: no such file, and {}", self.run.display(), error.message),
            ),
            _ => error,
        })?)
    }

    pub(crate) fn has_source_flag(&self) -> bool {
        self.source.is_some()
    }

    pub(crate) fn load(&self, store: &Database) -> Result<Recorded> {
        let name = self.run.to_str().unwrap_or_default();
        let (receipt, own, is_verified, uncertainty) = if let Some(process) = self.process(store)? {
            let uncertainty = (process.status() == Status::Uncertain)
                .then(|| process::uncertainty(&process))
                .transpose()?;
            (process.receipt()?, Some(process.program().clone()), false, uncertainty)
        } else if Digest::parse(name).is_some() {
            (Some(files::receipt(&self.run, store)?), None, false, None)
        } else {
            let (receipt, own) = files::read_record(&self.run, |document| from_file(&document, &self.run))?;
            let is_verified = own.is_some();
            (receipt, own, is_verified, None)
        };
        let Some(receipt) = receipt else {
            uncertainty.iter().for_each(|text| crate::terminal::eprint_styled(text));
            let message =
                format!("{}: the process has not finished a run, so it has no receipt", self.run.display());
            return Err(Error::new(ErrorCode::StoreMiss, message).into());
        };
        let program = match (self.source.as_ref().map(|path| self.root.load(path)).transpose()?, own) {
            (Some(given), Some(own)) => given.with_tools_recorded_in(&own),
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => Program::stored(&receipt, store)?.at(&self.run),
        };
        Ok(Recorded { receipt, program, is_verified, uncertainty })
    }
}

/// A receipt; or the latest receipt of evidence, and its program.
fn from_file(document: &Value, path: &Path) -> algal_contract::Result<(Option<Receipt>, Option<Program>)> {
    if document.get("contract").and_then(Value::as_str) != Some(EVIDENCE_CONTRACT) {
        return Ok((Some(Receipt::parse(document)?), None));
    }
    let evidence = Evidence::verify(document)?;
    let program = Program::from(&evidence).at(path);
    Ok((evidence.receipt, Some(program)))
}
