//! The store that evidence is replayed on.

use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value};
use algal_runtime::{Shelf, Store};

/// Finds objects by digest, and does nothing else: evidence holds no slots.
pub(super) struct Lookup<'a>(pub(super) &'a dyn Fn(Shelf, Digest) -> Result<Option<Value>>);

impl Store for Lookup<'_> {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        (self.0)(shelf, digest)
    }

    fn put(&mut self, _: Shelf, _: &Value) -> Result<Digest> {
        Err(unsupported("writes to"))
    }

    fn list(&self, _: Shelf) -> Result<Vec<Digest>> {
        Err(unsupported("lists"))
    }

    fn slot(&self, _: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    fn set_slot(&mut self, _: &str, _: &Value) -> Result<()> {
        Err(unsupported("writes to"))
    }

    fn slots(&self) -> Result<Vec<Text>> {
        Ok(Vec::new())
    }
}

fn unsupported(verb: &str) -> Error {
    Error::new(ErrorCode::Internal, format!("a replay never {verb} its store"))
}
