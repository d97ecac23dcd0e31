//! `process verify`, `export`, `verify-evidence` and `replay`. None calls a model or a tool.

use std::path::{Path, PathBuf};

use algal::process::{Evidence, Process, Verified};
use algal::store::Database;
use algal_contract::{Error, ErrorCode, Value, value};

use super::Output;
use crate::commands::replay::Revision;
use crate::exit::{Exit, Result};
use crate::host::HostFlags;
use crate::terminal::{self, Format, count};
use crate::{files, process};

#[derive(clap::Args)]
pub(super) struct Check {
    /// The process's name
    name: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    check: Check,
    /// Write the evidence here. With --format text, a summary is printed in its place
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct Replay {
    /// The process's name
    name: String,
    #[command(flatten)]
    revision: Revision,
}

fn verdict(Verified { head, receipts }: &Verified) -> String {
    let record = &head.record;
    let (generations, receipts) = (count(record.generation, "generation"), count(receipts, "receipt"));
    format!(
        "verified: {} is {} after {generations}, with {receipts} replayed, at {}\n",
        record.name, record.status, head.digest
    )
}

/// The verdict, and each call whose ending rests on a person's word.
fn account(evidence: &Evidence) -> String {
    evidence
        .settlements
        .iter()
        .map(process::settlement_line)
        .fold(verdict(&evidence.verified), |text, line| text + &line)
}

impl Check {
    pub(super) fn run(self, store: &Database) -> Result {
        let process = self.host.offline(store)?.processes().open(&self.name)?;
        print_verified(&process, self.output.format.unwrap_or(Format::Json))
    }
}

/// Replays every receipt, and says so.
pub(crate) fn print_verified(process: &Process, format: Format) -> Result {
    let verified = process.verify()?;
    let Verified { head, receipts } = &verified;
    let json = value!({ "ok": true, "generations": head.record.generation, "receipts": *receipts, "digest": head.digest });
    format.print(&json, &verdict(&verified)).map(|()| Exit::Success)
}

impl Export {
    pub(crate) fn run(self, store: &Database) -> Result {
        let Check { name, output, host } = self.check;
        let process = host.offline(store)?.processes().open(&name)?;
        let inputs = [process.host().input_files(), process.program().files()].concat();
        hand_over(&process.export()?, self.out.as_deref(), output.is_text(), &inputs)
    }
}

/// Writes or prints evidence.
pub(crate) fn hand_over(document: &Value, out: Option<&Path>, is_text: bool, inputs: &[PathBuf]) -> Result {
    // With no final newline, the file's own SHA-256 is the evidence's digest.
    match out {
        Some(path) => files::write_all(&[(path, document.canonical())], inputs)?,
        None if !is_text => terminal::print_json_text(&document.canonical())?,
        None => terminal::note("add --out FILE to keep the evidence itself"),
    }
    if is_text {
        let summary = account(&Evidence::verify(document)?);
        terminal::print_text(&format!("{summary}evidence {}, {} bytes", document.digest(), document.size()))?;
    }
    Ok(Exit::Success)
}

pub(crate) fn verify_file(path: &Path, format: Format) -> Result {
    let evidence = files::read_or_stdin(path, files::LARGE, |document| Evidence::verify(&document))?;
    Output { format: Some(format) }.print(&evidence.report(), || Ok(account(&evidence)))?;
    Ok(Exit::Success)
}

impl Replay {
    pub(super) fn run(self, store: &Database) -> Result {
        let process = super::stored(store)?.open(&self.name)?;
        let message = || format!("the process `{}` has not finished a run, so it has no receipt", self.name);
        let receipt = process.receipt()?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?;
        self.revision.compare(&receipt, Vec::new(), store)
    }
}
