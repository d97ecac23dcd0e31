//! Keeping a run in the store, for `run --write`, `resume --write` and `call`.

use algal_contract::{Digest, Error, Receipt, Result};
use algal_runtime::{DiskStore, Store};

use crate::program::Program;
use crate::terminal::{self, mask_line};

/// Finds a store that cannot be written, before the first effect.
pub(super) fn check(store: &DiskStore) -> Result<()> {
    store.check_writable(&["manifests", "runs"])
}

/// The receipt's address. The effects have happened by now, so a failure is only reported, and the caller prints the
/// receipt.
pub(super) fn keep(receipt: &Receipt, program: &Program, store: &mut DiskStore) -> Result<Digest> {
    let report = |error: &Error| {
        terminal::note(mask_line(&format!("error: the run was made, but not stored: {}", error.message)));
    };
    program.put(store).and_then(|()| store.put_receipt(receipt)).inspect_err(report)
}
