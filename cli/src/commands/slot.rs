//! `algal slot`.

use std::path::PathBuf;

use algal::store::{Database, Store};
use algal_contract::{Error, ErrorCode, value};

use super::store::loadable;
use super::{example, succeed};
use crate::exit::Result;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a slot's value
    #[command(after_help = example!("algal slot get counter"))]
    Get {
        /// The slot's name
        name: String,
    },
    /// Overwrite a slot
    #[command(after_help = example!("algal slot set counter value.json"))]
    Set {
        /// The slot's name
        name: String,
        /// A JSON file; - is standard input
        file: PathBuf,
    },
}

impl Args {
    pub(crate) fn run(self, mut store: Database) -> Result {
        succeed(&match self.action {
            Action::Get { name } => store
                .slot(&name)?
                .ok_or_else(|| Error::new(ErrorCode::InputMissing, format!("slot `{name}` is empty")))?,
            Action::Set { name, file } => {
                store.set_slot(&name, &files::read_exact(&file, files::LARGE, loadable)?)?;
                value!({ "name": name, "set": true })
            }
        })
    }
}
