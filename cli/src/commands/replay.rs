//! `algal replay`.

use std::path::PathBuf;

use algal::Run;
use algal::report::{Comparison, Verdict};
use algal::store::Database;
use algal_contract::Receipt;
use anstream::adapter::strip_str;

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::files;
use crate::host::HostFlags;
use crate::program::RootFlag;
use crate::report::columns::paragraphs;
use crate::report::divergence;
use crate::terminal::{count, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    receipt: PathBuf,
    #[command(flatten)]
    revision: Revision,
}

#[derive(clap::Args)]
pub(crate) struct Revision {
    /// The changed program
    #[arg(long, value_name = "PROGRAM")]
    with: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        self.revision.compare(&files::receipt(&self.receipt, &store)?, vec![self.receipt], &store)
    }
}

impl Revision {
    pub(crate) fn compare(&self, recorded: &Receipt, inputs: Vec<PathBuf>, store: &Database) -> Result {
        let (program, host) = (self.root.load(&self.with)?, self.host.offline(store)?);
        let replayed = host.replay(&program, recorded)?;
        let comparison = Comparison::of(recorded, &replayed);
        let inputs = [inputs, program.files(), host.input_files()].concat();
        self.destination.send(&comparison, || text(&comparison, recorded, &replayed), &inputs)?;
        Ok(Exit::answer(comparison.verdict == Verdict::Same))
    }
}

fn text(comparison: &Comparison, recorded: &Receipt, replayed: &Run) -> String {
    let reused =
        format!("{} of {} used", comparison.reused, count(recorded.effects.len(), "recorded answer"));
    let headline = match (comparison.verdict, comparison.unanswered.first()) {
        (Verdict::Same, _) => return format!("same: the changed program gives the same result ({reused})\n"),
        (_, Some(path)) => format!(
            "unanswered: {} asks something that the receipt cannot answer ({reused})\n\
             help: `algal run --responses-from` pays only for the new requests\n",
            mask_line(path)
        ),
        _ => format!("different: the changed program ends otherwise ({reused})\n"),
    };
    let parting = divergence::draw(recorded, replayed.receipt(), Some((replayed.program(), 1)));
    paragraphs([strip_str(&parting).to_string(), headline])
}
