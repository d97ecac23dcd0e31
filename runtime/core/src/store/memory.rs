//! The store that lives and dies with the program.

use std::collections::BTreeMap;

use algal_contract::{Digest, Result, Text, Value};

use super::{Shelf, Store, check_slot_name};

/// A store in memory. It shares the values that it is given and copies none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryStore {
    objects: BTreeMap<(Shelf, Digest), Value>,
    slots: BTreeMap<Text, Value>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> MemoryStore {
        MemoryStore::default()
    }
}

impl Store for MemoryStore {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        Ok(self.objects.get(&(shelf, digest)).cloned())
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        let digest = object.digest();
        self.objects.insert((shelf, digest), object.clone());
        Ok(digest)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        Ok(self.objects.keys().filter(|key| key.0 == shelf).map(|key| key.1).collect())
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        check_slot_name(name)?;
        Ok(self.slots.get(name).cloned())
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        check_slot_name(name)?;
        self.slots.insert(name.into(), value.clone());
        Ok(())
    }

    fn slots(&self) -> Result<Vec<Text>> {
        Ok(self.slots.keys().cloned().collect())
    }
}
