//! `algal digest`.

use std::path::PathBuf;

use algal_contract::value;

use super::succeed;
use crate::exit::Result;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Children play no part in a digest, but scripts pass the same flags to every command.
    #[arg(long, hide = true)]
    modules: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        succeed(&value!({ "digest": self.program.load()?.digest() }))
    }
}
