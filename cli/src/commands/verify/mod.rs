//! `algal verify`.

mod folder;

use algal_runtime::{DiskStore, Overlay};

use self::folder::Verifier;
use crate::exit::{Exit, Result};
use crate::host::{HostFlags, explain_unknown_tool};
use crate::memory;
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
    pub(crate) fn run(self, store: DiskStore) -> Result {
        if self.recorded.receipt.is_dir() {
            let mut program = self.recorded.named_program()?;
            let runtime = match &mut program {
                Some(program) => self.host.offline(program)?,
                None => self.host.offline_anywhere()?,
            };
            return Verifier::new(runtime, program.as_ref(), &store).run(&self.recorded.receipt, self.format);
        }
        let (receipt, mut program) = self.recorded.load(&store)?;
        let mut store = Overlay::new(&store);
        program.put_values(&mut store)?;
        let found = self.host.offline(&mut program)?.verify(&receipt, &program.manifest, &store);
        let found = found.map_err(|error| explain_unknown_tool(&program, error))?;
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
        memory::leave((receipt, program));
        Ok(Exit::answer(found.is_ok()))
    }
}
