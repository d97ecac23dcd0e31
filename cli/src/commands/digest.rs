//! `algal digest`.

use algal_contract::value;

use super::succeed;
use crate::exit::Result;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        succeed(&value!({ "digest": self.program.load()?.manifest.digest() }))
    }
}
