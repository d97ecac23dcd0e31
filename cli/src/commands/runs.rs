//! `algal runs`.

use algal::store::{Database, Shelf};
use algal_contract::value;

use super::{listing, succeed};
use crate::exit::Result;

pub(crate) fn run(store: Database) -> Result {
    let runs = listing(&store, Shelf::Runs, |store, address| {
        Ok(store.receipt(address)?.map(|receipt| {
            value!({
                "digest": address,
                "manifestKey": receipt.manifest_key,
                "manifestDigest": receipt.manifest_digest,
                "outcome": receipt.outcome.as_str(),
                "effects": receipt.effects.len(),
            })
        }))
    })?;
    succeed(&value!({ "runs": runs }))
}
