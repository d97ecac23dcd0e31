//! `algalc lsp`: the language server.

use algal_contract::{Error, ErrorCode};
use algal_lsp::Ending;

use crate::exit::{Exit, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Has no effect; many editors pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        let ending = algal_lsp::serve()
            .map_err(|error| Error::new(ErrorCode::IoFailed, format!("cannot start the server: {error}")))?;
        Ok(Exit::answer(ending == Ending::Orderly))
    }
}
