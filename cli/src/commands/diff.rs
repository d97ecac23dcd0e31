//! `algal diff`.

use std::path::PathBuf;

use algal::Program;
use algal::store::Database;
use algal_contract::{Error, ErrorCode, Receipt, value};

use crate::exit::{Exit, Result};
use crate::program::RootFlag;
use crate::report::columns::paragraphs;
use crate::report::divergence;
use crate::terminal::{self, Format};
use crate::{files, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    a: PathBuf,
    /// The receipt to compare it with
    b: PathBuf,
    /// How to write the differences
    #[arg(long, default_value = "json")]
    format: Format,
    /// The .algal file of either run, so that text can show the line at which they parted
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let (a, b) = (files::receipt(&self.a, &store)?, files::receipt(&self.b, &store)?);
        let program = self.source.as_ref().map(|path| self.root.load(path)).transpose()?;
        let side = program.as_ref().map(|program| side_of(program, [&a, &b])).transpose()?;
        let mismatches = algal::diff(&a, &b);
        let same = mismatches.is_empty();
        match self.format {
            Format::Json => terminal::print_json(
                &value!({ "same": same, "a": a.digest, "b": b.digest, "mismatches": mismatches }),
            ),
            Format::Text if a == b => terminal::print_text("same: the receipts are identical"),
            Format::Text if same => {
                terminal::print_text("same: the receipts differ only in what diff does not compare")
            }
            Format::Text => {
                let parting = divergence::draw(&a, &b, program.as_ref().zip(side));
                let all = terminal::mask(&report::receipt::mismatches("different:", &mismatches)) + "\n";
                terminal::print_styled(&paragraphs([parting, all]))
            }
        }?;
        Ok(Exit::answer(same))
    }
}

/// Which of the receipts is a run of the program.
fn side_of(program: &Program, receipts: [&Receipt; 2]) -> Result<usize> {
    let digest = program.digest();
    let message = || {
        format!("{}: it compiles to {digest}, and neither receipt is a run of that", program.path().display())
    };
    let side = receipts.iter().position(|receipt| receipt.manifest_digest == digest);
    Ok(side.ok_or_else(|| Error::new(ErrorCode::DigestMismatch, message()))?)
}
