//! `algal verify`.

mod folder;

use algal::store::Database;

use crate::exit::{Exit, Result};
use crate::host::HostFlags;
use crate::program::RecordedArgs;
use crate::report::receipt::mismatches;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RecordedArgs,
    /// How to write the verdict
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let host = self.host.offline(&store)?;
        if self.recorded.receipt.is_dir() {
            let verifier = host.verifier(self.recorded.named_program()?.as_ref())?;
            return folder::run(&verifier, &self.recorded.receipt, self.format);
        }
        let (receipt, program) = self.recorded.load(&store)?;
        let found = host.verify(&program, &receipt)?;
        match self.format {
            Format::Json => terminal::print_json(&found.to_value()),
            Format::Text if found.is_ok() => terminal::print_text(&format!(
                "verified: replay gives the same {} run, {}",
                found.outcome, found.digest
            )),
            Format::Text => {
                terminal::print_text(&mismatches("not verified (recorded vs replayed):", &found.mismatches))
            }
        }?;
        Ok(Exit::answer(found.is_ok()))
    }
}
