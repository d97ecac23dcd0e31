//! `algalc lsp`: the language server.

use algal_application::{FILE_NAME, check, is_definition};
use algal_contract::{Error, ErrorCode};
use algal_lsp::{ApplicationRules, Ending};

use crate::exit::{Exit, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Has no effect; many editors pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        let ending = algal_lsp::serve(ApplicationRules { file_name: FILE_NAME, is_definition, check })
            .map_err(|error| Error::new(ErrorCode::IoFailed, format!("cannot start the server: {error}")))?;
        Ok(Exit::answer(ending == Ending::Orderly))
    }
}
