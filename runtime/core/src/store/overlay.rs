//! A scratch layer over a store that must not change.

use algal_contract::{Digest, Result, Text, Value};

use super::{MemoryStore, Shelf, Store};

/// A store that reads through to another and keeps its own writes in memory.
pub struct Overlay<'a> {
    base: &'a dyn Store,
    scratch: MemoryStore,
}

impl<'a> Overlay<'a> {
    /// An empty layer over `base`.
    pub fn new(base: &'a dyn Store) -> Overlay<'a> {
        Overlay { base, scratch: MemoryStore::new() }
    }
}

impl Store for Overlay<'_> {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        match self.scratch.get(shelf, digest)? {
            None => self.base.get(shelf, digest),
            found => Ok(found),
        }
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        self.scratch.put(shelf, object)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        Ok(union(self.base.list(shelf)?, self.scratch.list(shelf)?))
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        match self.scratch.slot(name)? {
            None => self.base.slot(name),
            found => Ok(found),
        }
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        self.scratch.set_slot(name, value)
    }

    fn slots(&self) -> Result<Vec<Text>> {
        Ok(union(self.base.slots()?, self.scratch.slots()?))
    }
}

fn union<T: Ord>(mut all: Vec<T>, more: Vec<T>) -> Vec<T> {
    all.extend(more);
    all.sort();
    all.dedup();
    all
}
