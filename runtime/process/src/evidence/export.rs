//! Making evidence: verify the process, and keep whatever that had to read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, ErrorCode, Map, Result, Text, Value, bundle, value};
use algal_runtime::{DiskStore, Shelf, Store};

use super::{CONTRACT, Evidence, offline, read_only};
use crate::chain::Chain;
use crate::processes::Processes;

/// A store that remembers each look-up.
struct Watched<'a> {
    store: &'a DiskStore,
    /// What the run did not find, and so what must not be found now.
    hidden: &'a BTreeSet<Digest>,
    seen: RefCell<BTreeMap<(Shelf, Digest), Option<Value>>>,
}

impl Processes {
    /// The evidence of a process, which has been verified. `tools` are all of the host's.
    pub fn export(&self, name: &str, tools: &BTreeMap<Text, ToolSignature>) -> Result<Value> {
        let chain = self.chain(name)?;
        // What was stored only after a run had missed it is left out, unless a later generation read it.
        let hidden = recorded_misses(&chain);
        let document = self.gather(&chain, tools, &hidden).or_else(|error| match hidden.is_empty() {
            true => Err(error),
            false => self.gather(&chain, tools, &BTreeSet::new()),
        })?;
        Evidence::verify(&document).map(|_| document)
    }

    fn gather(
        &self,
        chain: &Chain,
        tools: &BTreeMap<Text, ToolSignature>,
        hidden: &BTreeSet<Digest>,
    ) -> Result<Value> {
        let watched = Watched { store: &self.store, hidden, seen: RefCell::default() };
        chain.verify(&offline(tools), &watched)?;
        let records: Map = chain
            .0
            .iter()
            .map(|(snapshot, _)| (snapshot.digest.to_string(), snapshot.record.to_value()))
            .collect();
        let receipts = chain.0.iter().filter_map(|(snapshot, ran)| {
            Some((snapshot.record.receipt?.to_string(), ran.as_ref()?.to_value()))
        });
        let seen = watched.seen.into_inner();
        let on = |shelf| {
            seen.iter()
                .filter(move |((own, _), _)| *own == shelf)
                .map(|((_, digest), found)| (digest.to_string(), found))
        };
        let present = |shelf| {
            on(shelf)
                .filter_map(|(digest, found)| Some((digest, found.as_ref()?)))
                .filter(|(digest, _)| !records.contains_key(digest))
                .collect::<Map>()
        };
        let absent = |shelf| {
            on(shelf).filter(|(_, found)| found.is_none()).map(|(digest, _)| digest).collect::<Value>()
        };
        let head = chain.head();
        Ok(value!({
            "contract": CONTRACT,
            "head": head.digest,
            "records": &records,
            "receipts": receipts.collect::<Map>(),
            "program": {
                "contract": bundle::CONTRACT, "root": head.record.manifest_digest,
                "manifests": present(Shelf::Manifests), "values": present(Shelf::Values),
            },
            "tools": tools.iter().map(|(name, signature)| (name.clone(), signature.to_value())).collect::<Map>(),
            "missing": { "manifests": absent(Shelf::Manifests), "values": absent(Shelf::Values) },
        }))
    }
}

fn recorded_misses(chain: &Chain) -> BTreeSet<Digest> {
    let cells = chain.0.iter().flat_map(|(_, receipt)| receipt).flat_map(|receipt| receipt.cells.values());
    let misses = cells
        .flat_map(|cell| &cell.failure)
        .filter(|failure| matches!(failure.code, ErrorCode::InputMissing | ErrorCode::StoreMiss));
    misses.filter_map(|miss| miss.message.split(' ').find_map(Digest::parse)).collect()
}

impl Store for Watched<'_> {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        let found = if self.hidden.contains(&digest) { None } else { self.store.get(shelf, digest)? };
        self.seen.borrow_mut().insert((shelf, digest), found.clone());
        Ok(found)
    }

    fn put(&mut self, _: Shelf, _: &Value) -> Result<Digest> {
        Err(read_only())
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        self.store.list(shelf)
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        self.store.slot(name)
    }

    fn set_slot(&mut self, _: &str, _: &Value) -> Result<()> {
        Err(read_only())
    }

    fn slots(&self) -> Result<Vec<Text>> {
        self.store.slots()
    }
}
