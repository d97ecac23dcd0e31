//! What a report's check takes from the store: its manifests, and its runs replayed.

use algal::store::Store;
use algal::{Digest, Error, ErrorCode, Host, Program, Receipt, Result, Verifier};

use crate::sealed::Checked;

pub(crate) fn program(host: &Host, digest: Digest) -> Result<Program> {
    let absent = || Error::new(ErrorCode::StoreMiss, format!("manifest {digest} is not in the store"));
    Ok(host.store()?.manifest(digest)?.ok_or_else(absent)?.into())
}

pub(crate) fn receipt(host: &Host, address: Digest) -> Result<Receipt> {
    host.store()?.receipt(address)?.ok_or_else(|| mismatch(address, "is not in the store"))
}

/// It counts among the `checked` receipts whether or not it replays.
pub(crate) fn replay(
    verifier: &Verifier,
    address: Digest,
    receipt: &Receipt,
    checked: &mut Checked,
) -> Result<()> {
    let found = verifier.verify(receipt)?;
    checked.checked_receipts += 1;
    if !found.is_ok() {
        return Err(mismatch(address, &format!("does not replay: {}", found.mismatches.join("; "))));
    }
    Ok(())
}

pub(crate) fn mismatch(address: Digest, why: &str) -> Error {
    Error::new(ErrorCode::ReceiptMismatch, format!("receipt {address} {why}"))
}
