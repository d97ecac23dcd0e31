//! `algal manifest`.

use algal::store::{Database, Store};
use algal_contract::{Digest, Error, ErrorCode};

use super::{parse_digest, succeed};
use crate::exit::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The manifest's digest
    #[arg(value_parser = parse_digest)]
    digest: Digest,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let missing =
            || Error::new(ErrorCode::StoreMiss, format!("manifest {} is not in the store", self.digest));
        succeed(&store.manifest(self.digest)?.ok_or_else(missing)?.to_value())
    }
}
