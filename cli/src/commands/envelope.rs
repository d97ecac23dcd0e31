//! `algal envelope`: the most that a program can spend, and all that it can touch.

use algal::store::Database;
use algal_contract::names::is_id;

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::host::HostFlags;
use crate::program::ProgramArgs;
use crate::{report, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Also give a verdict on these capability classes
    #[arg(long, value_name = "CLASS,...", value_delimiter = ',', value_parser = class)]
    capability: Vec<String>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let (program, host) = (self.program.load()?, self.host.offline(&store)?);
        let envelope = host.envelope(&program, &self.capability)?;
        for tool in &envelope.declared_only {
            terminal::warn(format_args!(
                "the tool \"{tool}\" is known only by its declaration, so its cost counts as 0; add --tools FILE for the host's"
            ));
        }
        let inputs = [program.files(), host.input_files()].concat();
        self.destination.send(&envelope, || report::envelope::text(&envelope), &inputs)?;
        Ok(Exit::Success)
    }
}

fn class(text: &str) -> std::result::Result<String, &'static str> {
    if is_id(text) { Ok(text.to_owned()) } else { Err("expected a lower-case id such as mailbox-send") }
}
