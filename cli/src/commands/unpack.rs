//! `algal unpack`.

use std::path::PathBuf;

use algal::store::Database;
use algal_contract::{Bundle, value};

use super::succeed;
use crate::exit::Result;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A bundle file
    bundle: PathBuf,
}

impl Args {
    pub(crate) fn run(self, mut store: Database) -> Result {
        let bundle = files::read(&self.bundle, files::LARGE, |document| Bundle::parse(&document))?;
        algal::store::unpack(&bundle, &mut store)?;
        let (manifests, values) = (bundle.manifests().len(), bundle.values().len());
        succeed(
            &value!({ "ok": true, "root": bundle.root().digest(), "manifests": manifests, "values": values }),
        )
    }
}
