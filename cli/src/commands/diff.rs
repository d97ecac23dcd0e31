//! `algal diff`.

use std::path::PathBuf;

use algal_contract::value;
use algal_runtime::DiskStore;

use crate::exit::{Exit, Result};
use crate::terminal::{self, Format};
use crate::{files, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// How to write the differences
    #[arg(long, default_value = "json")]
    format: Format,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let (a, b) = (files::receipt(&self.a, &store)?, files::receipt(&self.b, &store)?);
        let mismatches = algal_runtime::diff(&a, &b);
        let same = mismatches.is_empty();
        match self.format {
            Format::Json => terminal::print_json(
                &value!({ "same": same, "a": a.digest, "b": b.digest, "mismatches": mismatches }),
            ),
            Format::Text if a == b => terminal::print_text("same: the receipts are identical"),
            Format::Text if same => {
                terminal::print_text("same: the receipts differ only in what diff does not compare")
            }
            Format::Text => terminal::print_text(&report::receipt::mismatches("different:", &mismatches)),
        }?;
        Ok(Exit::answer(same))
    }
}
