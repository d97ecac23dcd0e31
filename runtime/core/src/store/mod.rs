//! Where manifests, values and receipts are kept by digest, and slots by name.

mod memory;
mod overlay;

use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Receipt, Result, Text, Value};
pub use memory::MemoryStore;
pub use overlay::Overlay;

/// The kinds of object that a store files by digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Shelf {
    /// Manifests in normal form.
    Manifests,
    /// Receipts, under [`Receipt::address`].
    Runs,
    /// Any JSON value.
    Values,
}

/// A content-addressed store. Implement the first six methods; the typed ones follow from them.
///
/// An absent object is `Ok(None)`. An error means that the store itself is at fault, and ends a run
/// with no receipt.
pub trait Store {
    /// The object with this digest. It must hash to `digest`.
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>>;

    /// Keeps `object`, and returns its digest.
    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest>;

    /// The digests on a shelf, in ascending order.
    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>>;

    /// The current value of a slot.
    fn slot(&self, name: &str) -> Result<Option<Value>>;

    /// Overwrites a slot.
    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()>;

    /// The names of the slots that hold a value, in ascending order.
    fn slots(&self) -> Result<Vec<Text>>;

    /// The manifest with this digest.
    fn manifest(&self, digest: Digest) -> Result<Option<Manifest>> {
        let Some(document) = self.get(Shelf::Manifests, digest)? else { return Ok(None) };
        let manifest = Manifest::parse(&document).map_err(|error| unreadable("manifest", digest, error))?;
        if manifest.digest() != digest {
            let message = format!("stored manifest {digest} is not in normal form");
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        Ok(Some(manifest))
    }

    /// Keeps the normal form of a manifest, and returns its digest.
    fn put_manifest(&mut self, manifest: &Manifest) -> Result<Digest> {
        self.put(Shelf::Manifests, &in_canonical_order(&manifest.to_value()))
    }

    /// The receipt with this [`Receipt::address`].
    fn receipt(&self, address: Digest) -> Result<Option<Receipt>> {
        let read =
            |document| Receipt::parse(&document).map_err(|error| unreadable("receipt", address, error));
        self.get(Shelf::Runs, address)?.map(read).transpose()
    }

    /// Keeps a receipt, and returns its [`Receipt::address`].
    fn put_receipt(&mut self, receipt: &Receipt) -> Result<Digest> {
        self.put(Shelf::Runs, &receipt.to_value())
    }
}

/// Where model answers are kept from one run to the next.
pub trait Cache: Send + Sync {
    /// The entry under this key. One that is damaged or cannot be read is a miss, and the next answer replaces it.
    fn answer(&self, key: Digest) -> Option<Value>;

    /// Keeps an entry, in place of any other under its key.
    fn keep_answer(&self, key: Digest, entry: &Value) -> Result<()>;
}

/// The value as it would come back from a store. The written order of a manifest can change a run, and
/// where a manifest was kept must not.
pub fn in_canonical_order(value: &Value) -> Value {
    match value {
        Value::List(list) => list.iter().map(in_canonical_order).collect(),
        Value::Map(map) => {
            Value::Map(map.iter().map(|(key, member)| (key.clone(), in_canonical_order(member))).collect())
        }
        scalar => scalar.clone(),
    }
}

fn unreadable(kind: &str, digest: Digest, error: Error) -> Error {
    Error::new(error.code, format!("stored {kind} {digest}: {}", error.message))
}

/// Every store holds a slot's name to the shape of an id.
pub fn check_slot_name(name: &str) -> Result<()> {
    if is_id(name) {
        return Ok(());
    }
    Err(Error::new(ErrorCode::ParseFailed, format!("slot name {name:?} must be a lowercase kebab-case id")))
}
